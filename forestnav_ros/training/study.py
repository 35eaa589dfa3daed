"""`forestnav train steering`: one model, or the paper's study of networks, resolutions and folds."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import torch

from forestnav_ros.errors import InputError
from forestnav_ros.files import write_whole
from forestnav_ros.training.job import Job
from forestnav_ros.training.networks import STEERING_SIZE
from forestnav_ros.training.results import write_card, write_results
from forestnav_ros.training.simulated import load_simulated
from forestnav_ros.training.splits import split
from forestnav_ros.training.steering import DEFAULT, Parts, Recipe, load_weights, train_steering
from forestnav_ros.training.steering_scores import score_steering
from forestnav_ros.training.views import Example, Examples, load_examples
from forestnav_ros.workers import Workers, in_parallel
from forestnav_ros.workers.fingerprint import content, digest
from forestnav_ros.workers.finished import note_skipped

TEST_SHARE = 0.15


class _Splits:
    """The main one, and then each fold's. A worker makes them again, since photographs are too large to send."""

    def __init__(self, job: Job, folds: int) -> None:
        self.job, self._folds, self.examples = job, folds, load_examples(job.data)
        if job.test:
            test, (validation, train) = load_examples([job.test]), split(self.examples, job.validation)
        else:
            validation, test, train = split(self.examples, job.validation, TEST_SHARE)
        main: Parts = {"train": train, "validation": validation, "test": test}
        self.parts = [main, *_folds(self.examples, folds, job.validation)]
        self.simulated = load_simulated(job.simulated)

    def __reduce__(self) -> tuple[object, ...]:
        return _Splits, (self.job, self._folds)

    @cached_property
    def identity(self) -> str:
        return digest([[(one.name, one.scene) for one in part] for parts in self.parts for part in parts.values()])


@dataclass(frozen=True)
class _Training:
    recipe: Recipe
    fold: int
    """0 for the model that is kept."""

    def model(self, job: Job) -> Path:
        plain = (self.recipe.architecture, self.recipe.size) == (DEFAULT, STEERING_SIZE)
        stem = "steering" if plain else "{}-{}x{}".format(self.recipe.architecture, *self.recipe.size)
        return job.work / f"{stem}-fold{self.fold}.tflite" if self.fold else job.out / f"{stem}.tflite"

    def record(self, job: Job) -> Path:
        return job.work / f"{self.model(job).stem}.json"

    def is_done(self, job: Job) -> bool:
        return self.record(job).exists() and bool(self.fold or self.model(job).exists())


def run_study(job: Job, recipes: list[Recipe], folds: int, jobs: Workers = None) -> dict[str, Any]:
    """Cross-validation is run at each network's first size. Returns the summary."""
    splits = _Splits(job, folds)
    counts = {name: Examples(part).counts for name, part in splits.parts[0].items()}
    for recipe in recipes:
        if recipe.start:
            load_weights(recipe.start, recipe.size)  # A wrong file must not leave a claimed folder behind.
    starts = [recipe.start for recipe in recipes if recipe.start]
    details = {"networks": [str(recipe) for recipe in recipes], "folds": folds, "scenes": splits.identity}
    job.claim(splits.examples, details | {"starting weights": list(map(content, starts))})

    plan = {r: [_Training(r, n) for n in range(len(splits.parts) if r.size == recipes[0].size else 1)] for r in recipes}
    trainings = [training for own in plan.values() for training in own]
    left = [training for training in trainings if not training.is_done(job)]
    note_skipped(len(trainings) - len(left), len(trainings), "trainings")
    work = partial(_train, splits, splits.identity, len(trainings) == 1)
    list(in_parallel(work, left, "trainings", jobs, [*job.folders, *starts], job.work))

    models = {}
    for recipe, own in plan.items():
        model, (result, *by_fold) = own[0].model(job), (json.loads(one.record(job).read_text()) for one in own)
        facts = {
            "Job": "GS, TL, TR or GB from a {}×{} RGB picture, as calibrated logits".format(*recipe.size),
            "Network": f"{recipe.architecture}, {'int8' if recipe.architecture == DEFAULT else 'float32'}",
            "Started from": result["start"],
            "Licence": "Apache-2.0, subject to that of the data",
        }
        write_card(model, job, facts, {name: result[name] for name in ("validation", "test")})
        models[model.stem] = {"start": result["start"], "scores": result["test"], "folds": [f["test"] for f in by_fold]}

    notes = [
        f"Pictures that show each action in the {name} set: "
        + ", ".join(f"{n} {action}" for action, n in found.items())
        for name, found in counts.items()
    ]
    if missing := [action for action, n in counts["train"].items() if not n]:
        notes.append(f"No training picture shows {', '.join(missing)}, so the model will not learn to answer that.")
    summary = write_results(job.out, "train steering", models, notes)
    job.finish()
    return summary


def _folds(examples: Sequence[Example], count: int, validation_share: float) -> list[Parts]:
    tests = split(examples, *[1 / count] * (count - 1)) if count > 1 else []
    folds: list[Parts] = []
    for test in tests:
        validation, train = split([e for other in tests if other is not test for e in other], validation_share)
        folds.append({"train": train, "validation": validation, "test": test})
    return folds


def _train(splits: _Splits, identity: str, alone: bool, training: _Training) -> None:
    """Trains and scores one model. Among several it has one thread, as sums differ with the number of threads."""
    job, parts, model = splits.job, splits.parts[training.fold], training.model(splits.job)
    if splits.identity != identity:
        raise InputError(f"a worker finds other pictures in {job.data[0]} than were there when this command began")
    if training.is_done(job):  # Its worker was killed before it could say so.
        return
    print(f"training {model.stem}", file=sys.stderr)
    threads = torch.get_num_threads()
    torch.set_num_threads(threads if alone else 1)
    try:
        start = train_steering(training.recipe, parts, splits.simulated, job, model)
    finally:
        torch.set_num_threads(threads)
    scores = {name: score_steering(model, Examples(parts[name]).cases()) for name in ("validation", "test")}
    write_whole(training.record(job), json.dumps({"start": start, **scores}))
    for leftover in (f"{model.stem}.checkpoint", model.name):
        (job.work / leftover).unlink(missing_ok=True)
