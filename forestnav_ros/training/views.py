"""Steering examples: pictures that come with an action, and windows that the rule gives one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from forestnav_ros.errors import InputError
from forestnav_ros.labelling import dataset
from forestnav_ros.labelling.classes import Label
from forestnav_ros.replay.pictures import list_pictures, read_picture
from forestnav_ros.steering.actions import CLASSES
from forestnav_ros.training.photos import STRETCH, Photo, load_photos, read_scenes
from forestnav_ros.training.simulated import SIMULATED, SimFrame, load_simulated
from forestnav_ros.training.windows import cut, meets_rule, random_windows
from forestnav_ros.vision.pixels import Array, Picture

WINDOW_HEIGHTS, WINDOW_ROWS = (0.44, 0.72), (0.14, 0.9)
"""Below the sky and above the bonnet, a window looks like a low camera's view."""
WINDOWS_PER_EPOCH = 10
STRETCH_M, GUARD_M = 5.0, 0.25
NO_LABELS = np.full((1, 1), Label.UNLABELLED, np.uint8)


@dataclass(frozen=True)
class View:
    name: str
    scene: str
    path: Path
    action: int

    def read(self) -> tuple[Picture, Array]:
        return read_picture(self.path), NO_LABELS


Example = View | Photo | SimFrame


def load_examples(folders: Sequence[Path]) -> list[Example]:
    return [example for folder in folders for example in _load(folder)]


def _load(folder: Path) -> Sequence[Example]:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    if (folder / SIMULATED).is_file():
        return load_simulated([folder])
    if (folder / dataset.LABELS).is_file():
        views = _from_labels(folder)
    elif by_action := {child.name.upper(): child for child in folder.iterdir() if child.name.upper() in CLASSES}:
        views = _from_folders(folder, by_action)
    elif (folder / "images").is_dir():
        return load_photos(folder)
    else:
        raise InputError(f"{folder} has no {dataset.LABELS}, no folders named {', '.join(CLASSES)}, and no images/")
    if missing := [view.path for view in views if not view.path.is_file()]:
        raise InputError(f"{len(missing)} pictures of {folder} are missing, such as {missing[0]}")
    if not views:
        raise InputError(f"{folder} holds no labelled picture")
    return views


def _from_labels(folder: Path) -> list[View]:
    """Leaves out the start of each stretch, which looks like the end of the one before."""
    views = []
    for label in dataset.read_labels(folder):
        stretch, into = divmod(label.path_m, STRETCH_M)
        if into >= GUARD_M or not stretch:
            scene = f"{Path(label.file).parent}#{stretch:.0f}"
            views.append(View(label.file, scene, folder / label.file, CLASSES.index(label.action)))
    return views


def _from_folders(folder: Path, by_action: dict[str, Path]) -> list[View]:
    """Files that begin with the same number come from one photograph, and nearby numbers from one scene."""
    files = [
        (path, n) for n, name in enumerate(CLASSES) if name in by_action for path in list_pictures(by_action[name])
    ]
    sources = {path: (re.findall("[0-9]+", path.stem) or [path.stem])[0] for path, _ in files}
    ordered = sorted(set(sources.values()), key=lambda source: (len(source), source))
    scene_of = read_scenes(folder.parent)
    scenes = {source: scene_of(source, f"#{place // STRETCH}") for place, source in enumerate(ordered)}
    return [View(path.name, scenes[sources[path]], path, action) for path, action in files]


class Examples:
    """Draws evenly over the actions, and then over the pictures and photographs that show each."""

    def __init__(self, examples: Sequence[Example], seed: int = 0) -> None:
        rng = np.random.default_rng(seed)
        self.per_epoch = sum(WINDOWS_PER_EPOCH if isinstance(example, Photo) else 1 for example in examples)
        self._groups: list[list[View | SimFrame | tuple[Photo, Array]]] = [[] for _ in CLASSES]
        for example in examples:
            if not isinstance(example, Photo):
                if example.action is not None:
                    self._groups[example.action].append(example)
                continue
            windows = random_windows(rng, example, 1500, WINDOW_HEIGHTS, WINDOW_ROWS)
            for group, members in zip(self._groups, meets_rule(example, windows), strict=True):
                if members.any():
                    group.append((example, windows[members]))
        self.counts = {str(action): len(group) for action, group in zip(CLASSES, self._groups, strict=True)}
        self._present = [action for action, group in enumerate(self._groups) if group]
        if not self._present:
            raise InputError(f"no window of these {len(examples)} photographs clearly calls for any action")

    def draw(self, rng: np.random.Generator) -> tuple[Picture, Array, int]:
        """A picture, its pixels' labels, and its action's number."""
        action = int(rng.choice(self._present))
        member = self._groups[action][rng.integers(len(self._groups[action]))]
        return *(cut(member[0], rng.choice(member[1])) if isinstance(member, tuple) else member.read()), action

    def cases(self, windows_each: int = 4) -> Iterator[tuple[Picture, int]]:
        """For scoring: every view, and a few windows of each action from each photograph, with the action's number."""
        for action, group in enumerate(self._groups):
            for member in group:
                if isinstance(member, tuple):
                    yield from ((cut(member[0], window)[0], action) for window in member[1][:windows_each])
                else:
                    yield member.read()[0], action
