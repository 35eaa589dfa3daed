"""`forestnav train steering`: one model, or the paper's study of networks, resolutions and folds."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from forestnav_ros.files import write_whole
from forestnav_ros.training.job import Job
from forestnav_ros.training.networks import STEERING_SIZE
from forestnav_ros.training.results import write_card, write_results
from forestnav_ros.training.simulated import load_simulated
from forestnav_ros.training.splits import split
from forestnav_ros.training.steering import DEFAULT, Recipe, load_weights, train_steering
from forestnav_ros.training.steering_scores import score_steering
from forestnav_ros.training.views import Example, Examples, load_examples

TEST_SHARE = 0.15
Parts = dict[str, Sequence[Example]]


def run_study(job: Job, recipes: list[Recipe], folds: int) -> dict[str, Any]:
    """Cross-validation is run at each network's first size. Returns the summary."""
    examples = load_examples(job.data)
    if job.test:
        test, (validation, train) = load_examples([job.test]), split(examples, job.validation)
    else:
        validation, test, train = split(examples, job.validation, TEST_SHARE)
    fold_parts = _folds(examples, folds, job.validation)
    parts: Parts = {"train": train, "validation": validation, "test": test}
    counts = {name: Examples(part).counts for name, part in parts.items()}
    load_simulated(job.simulated)
    for recipe in recipes:
        if recipe.start:
            load_weights(recipe.start, recipe.size)  # A wrong file must not leave a claimed folder behind.
    job.claim(examples, {"networks": [str(recipe) for recipe in recipes], "folds": folds})

    models = {}
    for recipe in recipes:
        plain = (recipe.architecture, recipe.size) == (DEFAULT, STEERING_SIZE)
        model = job.out / ("steering.tflite" if plain else "{}-{}x{}.tflite".format(recipe.architecture, *recipe.size))
        result = _trial(recipe, parts, job, model)
        facts = {
            "Job": "GS, TL, TR or GB from a {}×{} RGB picture, as calibrated logits".format(*recipe.size),
            "Network": f"{recipe.architecture}, {'int8' if recipe.architecture == DEFAULT else 'float32'}",
            "Started from": result["start"],
            "Licence": "Apache-2.0, subject to that of the data",
        }
        write_card(model, job, facts, {name: result[name] for name in ("validation", "test")})
        crossed = enumerate(fold_parts if recipe.size == recipes[0].size else [], 1)
        by_fold = [_trial(recipe, fold, job, job.work / f"{model.stem}-fold{n}.tflite")["test"] for n, fold in crossed]
        models[model.stem] = {"start": result["start"], "scores": result["test"], "folds": by_fold}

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


def _trial(recipe: Recipe, parts: Parts, job: Job, model: Path) -> dict[str, Any]:
    """Trains and scores one model, unless an earlier run already has."""
    record = job.work / f"{model.stem}.json"
    if not record.exists():
        print(f"training {model.stem}", file=sys.stderr)
        start = train_steering(recipe, parts["train"], parts["validation"], job, model)
        scores = {name: score_steering(model, Examples(parts[name]).cases()) for name in ("validation", "test")}
        write_whole(record, json.dumps({"start": start, **scores}))
        for leftover in (f"{model.stem}.checkpoint", model.name):
            (job.work / leftover).unlink(missing_ok=True)
    return dict(json.loads(record.read_text()))
