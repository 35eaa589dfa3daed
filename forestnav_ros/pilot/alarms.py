"""Remembers where the classifier saw what the ground grid did not, so that the rover does not turn back into it."""

from collections import deque

import numpy as np

from forestnav_ros.pilot.surroundings import Surroundings
from forestnav_ros.robot import Footprint
from forestnav_ros.steering.actions import Action
from forestnav_ros.vision.pixels import Array

ACROSS = {Action.TL: (-0.4, -0.1), Action.TR: (0.1, 0.4), Action.GB: (-0.3, 0.3)}
"""The bearings of what each alarm is about."""
SURE_OF_ALARM, SURE_OF_WAY = 0.6, 0.85
KEPT_S, MOST = 15.0, 100


class Alarms:
    def __init__(self, footprint: Footprint) -> None:
        self._footprint, self._time = footprint, 0.0
        self._marks = deque[tuple[float, Array]](maxlen=MOST)

    def update(self, around: Surroundings, step: float, explained: bool) -> Array:
        """The places to keep off, in the base frame. One that the classifier faces and finds open is forgotten."""
        self._time += step
        if not (pose := around.pose):
            return np.zeros((0, 2))
        belief = around.belief
        if belief.action in ACROSS and belief.confidence > SURE_OF_ALARM and not explained:
            bearings = np.linspace(*ACROSS[belief.action], 4)
            places = (around.blind + self._footprint.length / 2) * np.column_stack([np.cos(bearings), np.sin(bearings)])
            self._marks.extend((self._time, place) for place in pose.to_world(places))
        points = pose.to_base(np.array([place for _, place in self._marks]).reshape(-1, 2))
        faced = (np.abs(points[:, 1]) < 0.2 * points[:, 0]) & (belief.of(Action.GS) > SURE_OF_WAY)
        kept = ~faced & (self._time - np.array([time for time, _ in self._marks]) < KEPT_S)
        self._marks = deque((mark for mark, keep in zip(self._marks, kept, strict=True) if keep), MOST)
        return np.asarray(points[kept])
