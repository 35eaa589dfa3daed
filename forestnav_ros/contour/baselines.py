"""What the agent is measured against."""

from dataclasses import dataclass

import numpy as np

from forestnav_ros.contour.chassis import Chassis
from forestnav_ros.contour.view import BEARINGS, slopes_in
from forestnav_ros.vision.pixels import Array

LAST_RESORT = 10
"""Taken off the score of turning back, which puts it below every other move."""


def straight(walkers: Array, views: Array, bearings: Array, headings: Array) -> Array:
    return np.asarray(np.cos(BEARINGS - bearings[:, None]))


@dataclass(frozen=True)
class Greedy:
    """Of the moves that the chassis can take, the one most toward the goal. It turns back only from a dead end.

    Unlike the agent, it is told the chassis's limits. The weights are the best of a search by benchmarks/contour.py.
    """

    chassis: Chassis
    for_keeping_on: float = 0.4
    for_energy: float = 0.0

    def __call__(self, walkers: Array, views: Array, bearings: Array, headings: Array) -> Array:
        slopes, onward = slopes_in(views), np.cos(BEARINGS - headings[:, None])
        scores = straight(walkers, views, bearings, headings) + self.for_keeping_on * onward
        scores -= self.for_energy * self.chassis.energy(slopes, np.ones(1)) + LAST_RESORT * (onward < -0.99)
        return np.where(self.chassis.can_take(slopes), scores, -np.inf)
