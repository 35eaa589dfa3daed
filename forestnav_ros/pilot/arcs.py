"""How far the footprint can go along each of a fan of arcs."""

import numpy as np

from forestnav_ros.robot import Footprint
from forestnav_ros.vision.pixels import Array

FAN = np.linspace(-1, 1, 15)
"""Shares of the sharpest curvature."""


def free_lengths(curvatures: Array, obstacles: Array, footprint: Footprint, margin: float) -> Array:
    """Until the bumper meets an obstacle; infinite for an arc that meets none."""
    x, y = obstacles[obstacles[:, 0] > 0].T
    k = np.where(np.abs(curvatures) < 1e-4, 1e-4, curvatures)[:, None]
    sine, cosine = k * x, 1 - k * y
    aside, along = np.abs((np.hypot(sine, cosine) - 1) / k), np.arctan2(sine, cosine) / k
    # What is already beside the rover, within the margin but clear of the chassis, does not stop it from leaving.
    reach = footprint.width / 2 + np.where(x > footprint.length / 2, margin, 0)
    return np.asarray(np.where(aside < reach, along, np.inf).min(axis=1, initial=np.inf) - footprint.length / 2)


def room_to_spin(obstacles: Array, footprint: Footprint) -> bool:
    """Whether the corners sweep no obstacle. One under the chassis is a false mark."""
    corner = np.array([footprint.length, footprint.width]) / 2
    swept = (np.hypot(*obstacles.T) < np.hypot(*corner)) & (np.abs(obstacles) > corner).any(axis=1)
    return not swept.any()
