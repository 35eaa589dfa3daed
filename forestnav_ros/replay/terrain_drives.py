"""Reads the bags that a terrain model is fitted on."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from forestnav_ros import overlay
from forestnav_ros.errors import InputError
from forestnav_ros.progress import track
from forestnav_ros.replay.bag import is_bag
from forestnav_ros.replay.bag_recording import BagRecording
from forestnav_ros.replay.recording import Choices
from forestnav_ros.replay.report import jpeg_url
from forestnav_ros.replay.terrain_trace import Tracer
from forestnav_ros.replay.trial import conditions_of, robot_of
from forestnav_ros.robot import Robot
from forestnav_ros.terrain.feel.feel import Feel
from forestnav_ros.terrain.feel.model import name_problem
from forestnav_ros.terrain.feel.window import NEEDS, Window

PICTURE_SIDE = 240


@dataclass(frozen=True)
class Drive:
    path: Path
    choices: Choices
    robot: Robot
    windows: list[Window]
    used: list[int]
    """The places of the windows to learn from: those in which it moves, with all its sensors."""
    tracer: Tracer
    has_camera: bool
    notes: list[str]

    def pictures(self, places: Sequence[int]) -> dict[int, str]:
        """What the camera saw as each of these windows began."""
        with closing(BagRecording(self.path, self.choices)) as recording:
            frames = recording.frames_at([self.windows[place].since for place in sorted(places)])
            return {
                place: jpeg_url(overlay.canvas(frame.picture, PICTURE_SIDE))
                for place, frame in zip(sorted(places), frames, strict=False)
                if frame
            }


def read_drive(path: Path, choices: Choices, robot: Robot | None, weight_current: float, show: bool) -> Drive:
    """`show` is whether to show progress."""
    choices = replace(choices, frames=False)
    with closing(BagRecording(path, choices)) as recording:
        if "imu" not in recording.sources:
            raise InputError(f"{path} has no sensor_msgs/Imu, and terrain cannot be felt without one")
        robot = robot or robot_of(conditions_of(recording))
        feel, tracer, windows = Feel(robot, None, weight_current), Tracer(robot), []
        events = (
            track(recording.events(), f"reading {path.name}", recording.event_count) if show else recording.events()
        )
        for time, reading in events:
            tracer.feed(reading, time)
            if (felt := feel.feed(reading, time)) and feel.window:
                tracer.add(feel.window, felt.cost)
                windows.append(feel.window)
    kinds = [(window.sensors.wheels, window.sensors.currents) for window in windows]
    usual = [kind for kind, _ in Counter(kinds).most_common(1)]
    used = [place for place, window in enumerate(windows) if window.moving and kinds[place] in usual]
    notes = [*recording.notes]
    if not used:
        why = "the rover never moves" if windows else f"that takes {NEEDS}"
        notes.append(f"Nothing is learned from it: {why}.")
    return Drive(
        path, choices, robot, windows, used, tracer, "camera" in recording.sources, [f"{path}: {n}" for n in notes]
    )


def labelled_bags(folder: Path) -> dict[Path, str]:
    """Each bag, with the name of the subfolder that it is in."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder; --labelled takes one with a subfolder of bags for each terrain")
    bags: dict[Path, str] = {}
    for terrain in _children(folder):
        found = list(_bags_in(terrain))
        if found and not terrain.is_dir():
            raise InputError(f"{terrain} has no label; move it into a subfolder of {folder} named for its terrain")
        if found and (problem := name_problem(terrain.name)):
            raise InputError(f"{terrain}: {problem}")
        bags |= dict.fromkeys(found, terrain.name)
    if not bags:
        raise InputError(f"{folder} holds no bags; it should have a subfolder of them for each terrain")
    return bags


def _bags_in(path: Path, depth: int = 4) -> Iterator[Path]:
    """Files that lie together with no metadata are separate runs, and not parts of one."""
    if not path.is_dir() or (path / "metadata.yaml").exists():
        yield from [path] if is_bag(path) else []
    elif depth:
        for child in _children(path):
            yield from _bags_in(child, depth - 1)


def _children(folder: Path) -> list[Path]:
    return sorted(child for child in folder.iterdir() if not child.name.startswith("."))
