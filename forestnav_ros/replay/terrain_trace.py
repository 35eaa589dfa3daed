"""Where and when each ground was felt, and how that is laid out for the macros in templates/terrain.html."""

from array import array
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
from pydantic import BaseModel

from forestnav_ros.field.track import Place, TrackLog, thinned
from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.replay.track_map import Line, Map, Points, draw_map, end_marks
from forestnav_ros.robot import Robot
from forestnav_ros.route.readings import Fix
from forestnav_ros.terrain.feel.window import HOP_S, Window
from forestnav_ros.terrain.felt import UNKNOWN
from forestnav_ros.terrain.sight.hindsight import LEVELS

COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9"),
    *("#7a4fd0", "#c9c22e", "#8c5a2b", "#a01a58", "#7fd18b", "#2f4b9e"),
)
GREY = "#8b949e"
COST_BANDS = dict(zip(LEVELS, ("#009e73", "#e69f00", "#c62f1d"), strict=True))
COST_EDGES = tuple(LEVELS.values())[:-1]
NO_CLASS = -1


class Trace(BaseModel):
    """Evenly spread over a recording, and of bounded length."""

    seconds: float
    kinds: list[int]
    """Places in a list of names, or `NO_CLASS`."""
    costs: list[float]
    points: Points
    """Empty if nothing gives a position."""
    source: str
    north_up: bool


class Tracer:
    def __init__(self, robot: Robot) -> None:
        self._wheels, self._pose = robot.wheels, Odometry(0.0, 0.0, 0.0)
        self._logged, self._reckoned = TrackLog(), TrackLog()
        self._places: list[tuple[Place, Place]] = []
        self.costs = array("d")

    def feed(self, reading: object, time: float) -> None:
        if isinstance(reading, Odometry):
            self._logged.add_pose(time, reading)
        elif isinstance(reading, Fix):
            self._logged.add_fix(time, reading)

    def add(self, window: Window, cost: float) -> None:
        if window.sensors.wheels == "joints" and window.moving and window.speed is None:
            self._pose = self._pose.advanced(self._wheels.motion(*window.rates)[0] * HOP_S, window.yaw_rate * HOP_S)
            self._reckoned.add_pose(len(self.costs) * HOP_S, self._pose)
        self._places.append((self._logged.place, self._reckoned.place))
        self.costs.append(cost)

    def trace(self, kinds: Sequence[int]) -> Trace:
        """`kinds` has one for each window."""
        kept = thinned(np.arange(len(self.costs))).tolist()
        logged, reckoned = zip(*(self._places[number] for number in kept), strict=True)
        located = self._logged.track(list(logged))
        track = located or self._reckoned.track(list(reckoned))
        return Trace(
            seconds=len(self.costs) * HOP_S,
            kinds=[kinds[number] for number in kept],
            costs=[round(self.costs[number], 2) for number in kept],
            points=track.places.round(2).tolist() if track else [],
            source=located.source if located else "the wheels, at the profile's size, and the gyro",
            north_up=bool(track and track.frame),
        )


def colours_of(names: Sequence[str]) -> dict[str, str]:
    return {name: COLOURS[place % len(COLOURS)] for place, name in enumerate(dict.fromkeys(names))} | {UNKNOWN: GREY}


def draw_trace(trace: Trace, names: Sequence[str], no_class: str = UNKNOWN) -> dict[str, Any]:
    """Coloured by class; or with no names, by cost."""
    if names:
        colours = colours_of(names) | {no_class: GREY}
        along = [no_class if kind == NO_CLASS else names[kind] for kind in trace.kinds]
    else:
        colours, along = COST_BANDS, [list(COST_BANDS)[band] for band in np.digitize(trace.costs, COST_EDGES)]
    lengths = [(name, len(list(same))) for name, same in groupby(along)]
    ends = np.cumsum([length for _, length in lengths]).tolist()
    stretches = [(name, end - length, end) for (name, length), end in zip(lengths, ends, strict=True)]
    drawing = None
    if trace.points:
        lines = [
            Line(name=name, points=trace.points[max(start - 1, 0) : end], colour=colours[name])
            for name, start, end in stretches
        ]
        drawing = draw_map(Map(lines=lines, marks=end_marks(trace.points), north_up=trace.north_up))
    return {
        "seconds": trace.seconds,
        "source": trace.source,
        "width": len(along),
        "stretches": stretches,
        "colours": colours,
        "costs": " ".join(f"{place + 0.5:g},{1 - cost:.2f}" for place, cost in enumerate(trace.costs)),
        "map": drawing,
    }
