"""The share of top speed that the ground ahead, and the classifier's confidence, allow."""

import numpy as np

from forestnav_ros.bounds import clamp
from forestnav_ros.robot import Robot
from forestnav_ros.vision.pixels import Array

UNSURE, SURE, SLOWEST = 0.4, 0.85, 0.2
ON_WORST_GROUND, TIME_TO_BAD_GROUND_S = 0.4, 1.0


def by_confidence(confidence: float) -> float:
    return clamp((confidence - UNSURE) / (SURE - UNSURE), SLOWEST, 1)


def by_ground(costly: Array, resolution: float, robot: Robot) -> float:
    """By the mean cost from under the rover to where it will soon be. `costly` is as the ground grid gives it."""
    (x, y, cost), footprint, within = costly.T, robot.footprint, robot.limits.speed * TIME_TO_BAD_GROUND_S
    under = (x > -footprint.length / 2) & (x < footprint.length / 2 + within) & (np.abs(y) < footprint.width / 2)
    mean = float(cost[under].sum()) * resolution**2 / footprint.width / (footprint.length + within)
    return 1 - (1 - ON_WORST_GROUND) * min(mean, 1)
