"""What the report shows of a run, in bounded space however long the run is."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from forestnav_ros import overlay
from forestnav_ros.pilot.readings import State
from forestnav_ros.replay.frame_table import decision_row
from forestnav_ros.replay.recording import Frame
from forestnav_ros.replay.report import jpeg_url
from forestnav_ros.stack import Result

T = TypeVar("T")
PICTURE_SIDE = 448
MAX_PICTURES, MAX_POINTS, DOUBTS = 300, 3000, 8


@dataclass
class Moment:
    number: int
    time: float
    """Since the first frame."""
    frame: Frame
    result: Result
    beside: dict[str, object]
    """The driver's action and a second model's, where there are any."""

    @cached_property
    def point(self) -> dict[str, Any]:
        steering, decision = self.result.steering, self.result.decision
        values = {
            "frame": self.number,
            "time": self.time,
            "file": self.frame.file,
            "action": steering.action,
            "confidence": steering.confidence,
            **self.result.road.measures(),
            **decision_row(decision),
            **self.beside,
        }
        return {name: _rounded(value) for name, value in values.items()}

    @cached_property
    def shown(self) -> dict[str, Any]:
        drawn = overlay.draw_road(overlay.canvas(self.frame.picture, PICTURE_SIDE), self.result.road)
        return {**self.point, "picture": jpeg_url(drawn)}


def _rounded(value: object) -> object:
    return (round(value, 3) if math.isfinite(value) else None) if isinstance(value, float) else value


class Thinned(Generic[T]):
    """One item for each stretch of frames. When there are too many, the stretches double."""

    def __init__(self, most: int, pick: Callable[[list[T]], T], stride: int = 1) -> None:
        self.items: list[T] = []
        self.stride, self._most, self._pick = stride, most, pick

    def starts_stretch(self, number: int) -> bool:
        if number == self._most * self.stride:
            self.items = [self._pick(self.items[at : at + 2]) for at in range(0, self._most, 2)]
            self.stride *= 2
        return number % self.stride == 0


def _most_telling(points: list[dict[str, Any]]) -> dict[str, Any]:
    """Thinning hides no stop and no doubt."""
    return min(points, key=lambda point: (point["state"] not in (State.HOLD, State.FAULT), point["confidence"] or 0))


class Worst:
    """The moments with the lowest scores, at most one from each second."""

    def __init__(self) -> None:
        self._kept: list[tuple[float, int, dict[str, Any]]] = []
        self._pending: tuple[float, Moment] | None = None

    def add(self, score: float, moment: Moment) -> None:
        if self._pending and int(moment.time) != int(self._pending[1].time):
            self._settle()
        if not self._pending or score < self._pending[0]:
            self._pending = score, moment

    def result(self) -> list[dict[str, Any]]:
        self._settle()
        return [shown for *_, shown in self._kept]

    def _settle(self) -> None:
        if self._pending:
            (score, moment), self._pending = self._pending, None
            if len(self._kept) < DOUBTS or score < self._kept[-1][0]:
                self._kept = sorted([*self._kept, (score, moment.number, moment.shown)])[:DOUBTS]


class Highlights:
    def __init__(self, stated_frames: int) -> None:
        """Pictures that would soon be thinned away are not drawn; but a damaged file can state far too many frames."""
        stride = next((stride for stride in (1, 2) if stated_frames <= stride * MAX_PICTURES), 4)
        self.pictures = Thinned[dict[str, Any]](MAX_PICTURES, lambda pair: pair[0], stride)
        self.points = Thinned(MAX_POINTS, _most_telling)
        self.doubts, self.disagreements = Worst(), Worst()

    def add(self, moment: Moment) -> None:
        if self.pictures.starts_stretch(moment.number):
            self.pictures.items.append(moment.shown)
        if self.points.starts_stretch(moment.number):
            self.points.items.append(moment.point)
        else:
            self.points.items[-1] = _most_telling([self.points.items[-1], moment.point])
        self.doubts.add(moment.point["confidence"] or 0, moment)
        if moment.point.get("driver") not in (None, moment.point["action"]):
            self.disagreements.add(-(moment.point["confidence"] or 0), moment)
