"""Fits a terrain model on bags."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import groupby
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from forestnav_ros.errors import InputError
from forestnav_ros.progress import track
from forestnav_ros.replay.recording import Choices
from forestnav_ros.replay.terrain_drives import Drive, read_drive
from forestnav_ros.replay.terrain_folder import Evidence, Signature, model_folder, write_model
from forestnav_ros.replay.terrain_trace import NO_CLASS
from forestnav_ros.robot import Robot
from forestnav_ros.terrain.feel.features import spectra
from forestnav_ros.terrain.feel.model import Model, chassis_difference
from forestnav_ros.terrain.feel.window import HOP_S
from forestnav_ros.terrain.fitting.discover import SHORTEST_CLASS_S, STABLE, Candidate, discover
from forestnav_ros.terrain.fitting.learn import DISCOVERED_MARGIN, LABELLED_MARGIN, learn
from forestnav_ros.terrain.fitting.samples import Samples, usual_sensors
from forestnav_ros.vision.pixels import Array

PICTURES = 4
SHORTEST_DRIVE_S = 4 * SHORTEST_CLASS_S


@dataclass(frozen=True)
class Job:
    bags: Sequence[Path]
    labels: Sequence[str] | None
    """One for each bag."""
    robot: Robot | None
    choices: Choices
    weight_current: float


def fit(job: Job, out: Path) -> tuple[Model, list[str]]:
    """Returns the model, and notes for the user."""
    # The fits are many and small. On a busy machine, threads that wait for each other make them five times as slow.
    with model_folder(out) as draft, threadpool_limits(1):
        bags = track(job.bags, "reading bags", len(job.bags)) if len(job.bags) > 1 else job.bags
        drives = [read_drive(bag, job.choices, job.robot, job.weight_current, len(job.bags) == 1) for bag in bags]
        notes = [note for drive in drives for note in drive.notes]
        samples = _samples(drives, notes)
        trials: list[Candidate] = []
        if job.labels:
            names = sorted(set(job.labels))
            labels = np.array([names.index(name) for name in job.labels])[samples.recordings]
            _check_labels(labels, names)
        else:
            labels, trials = discover(samples, lambda counts: track(counts, "trying numbers of classes", len(counts)))
            names = [f"class_{number + 1}" for number in range(labels.max() + 1)]
            if len(names) == 1:
                notes.append("No split into classes is both stable and distinct, so it is all taken for one ground.")
        margin = LABELLED_MARGIN if job.labels else DISCOVERED_MARGIN
        model = learn(samples, labels, names, drives[0].robot, job.weight_current, margin)
        kinds = [_kinds(drive, labels[samples.recordings == number]) for number, drive in enumerate(drives)]
        evidence = Evidence(
            labelled=bool(job.labels),
            curve=[asdict(trial) | {"sound": trial.sound} for trial in trials],
            stable=STABLE,
            signatures=_signatures(samples, labels, drives, kinds),
            traces={str(d.path): d.tracer.trace(own) for d, own in zip(drives, kinds, strict=True) if d.used},
            notes=notes,
        )
        write_model(draft, out, model, evidence)
    return model, notes


def _samples(drives: list[Drive], notes: list[str]) -> Samples:
    used = {number: [drive.windows[place] for place in drive.used] for number, drive in enumerate(drives) if drive.used}
    if (seconds := sum(map(len, used.values())) * HOP_S) < SHORTEST_DRIVE_S:
        raise InputError(f"the rover moves for {seconds:g} s, and a fit takes {SHORTEST_DRIVE_S} s. {' '.join(notes)}")
    first, sensors = drives[min(used)], usual_sensors(used[min(used)])
    for number, windows in used.items():
        drive = drives[number]
        if difference := sensors.difference(usual_sensors(windows)) or chassis_difference(first.robot, drive.robot):
            raise InputError(f"{first.path} and {drive.path} are of different robots: the first has {difference}")
    recordings = np.repeat(list(used), [len(windows) for windows in used.values()])
    return Samples([window for windows in used.values() for window in windows], recordings)


def _check_labels(labels: Array, names: list[str]) -> None:
    for name, count in zip(names, np.bincount(labels, minlength=len(names)), strict=True):
        if count * HOP_S < SHORTEST_CLASS_S:
            raise InputError(
                f"the rover moves on {name} for {count * HOP_S:g} s, and a class takes {SHORTEST_CLASS_S} s"
            )


def _kinds(drive: Drive, labels: Array) -> list[int]:
    kinds = np.full(len(drive.windows), NO_CLASS)
    kinds[drive.used] = labels
    return list(kinds.tolist())


def _signatures(samples: Samples, labels: Array, drives: list[Drive], kinds: list[list[int]]) -> list[Signature]:
    pictures = _pictures(drives, kinds)
    motion = np.array([(window.wheel_rate, window.turning, abs(window.current)) for window in samples.windows])
    return [
        Signature(
            spectra=spectra(samples.features[labels == label].mean(axis=0)).round(2).tolist(),
            motion=motion[labels == label].mean(axis=0).round(3).tolist(),
            pictures=pictures.get(label, []),
        )
        for label in range(labels.max() + 1)
    ]


def _pictures(drives: list[Drive], kinds: list[list[int]]) -> dict[int, list[str]]:
    """From early in each class's longest stretches, since the camera sees the ground that is felt later."""
    stretches: dict[int, list[tuple[int, int, int]]] = {}
    for number, own in enumerate(kinds):
        for label, same in groupby(range(len(own)), own.__getitem__):
            if label != NO_CLASS and drives[number].has_camera:
                places = list(same)
                stretches.setdefault(label, []).append((len(places), number, places[len(places) // 8]))
    chosen = {label: sorted(found, reverse=True)[:PICTURES] for label, found in stretches.items()}
    wanted: dict[int, list[int]] = {}
    for _, number, place in (stretch for found in chosen.values() for stretch in found):
        wanted.setdefault(number, []).append(place)
    taken = {number: drives[number].pictures(places) for number, places in wanted.items()}
    return {label: [taken[n][at] for _, n, at in found if at in taken[n]] for label, found in chosen.items()}
