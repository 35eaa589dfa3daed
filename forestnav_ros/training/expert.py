"""The action for a simulated frame, from the true world. It heeds only what that frame can show."""

import math

import numpy as np

from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.robot import CameraMount
from forestnav_ros.sim.obstacles import Obstacles
from forestnav_ros.steering.actions import Action
from forestnav_ros.vision.pixels import Array

RAYS = 61
EDGE = 4
"""An obstacle that shows only in so many rays at a side may not show at all."""
# In camera heights, since a picture does not show its own scale. At 18 cm they are 22, 95, 125 and 200 cm.
HALF_WAY, BLOCKED, OPEN, FAR = 1.2, 5.3, 7.0, 11.0
LEAST_GAP, NO_GAP = 0.1, 0.04
"""Shares of the view."""


def ranges(obstacles: Obstacles, pose: Odometry, mount: CameraMount) -> tuple[Array, Array]:
    """Bearings across the view from left to right, and the distance from the lens to the first obstacle on each."""
    near = obstacles[obstacles.gaps(np.array([pose.x, pose.y])) < (FAR + 1) * mount.height].circles()
    x, y = (pose.to_base(near[:, :2]) - (mount.forward, mount.left)).T
    bearings = np.linspace(0.5, -0.5, RAYS) * math.radians(mount.fov_deg)
    cos, sin = np.cos(bearings)[:, None], np.sin(bearings)[:, None]
    along, squared = x * cos + y * sin, near[:, 2] ** 2 - (y * cos - x * sin) ** 2
    hits = np.where((squared > 0) & (along > 0), along - np.sqrt(np.abs(squared)), np.inf)
    return bearings, hits.min(axis=1, initial=FAR * mount.height)


def expert_action(obstacles: Obstacles, pose: Odometry, mount: CameraMount) -> Action | None:
    """GS while the way is open, else a turn toward the wider gap, else GB. None for a view between two of these."""
    bearings, distances = ranges(obstacles, pose, mount)
    whole, trimmed = (_action(bearings[rays], distances[rays] / mount.height) for rays in (np.s_[:], np.s_[EDGE:-EDGE]))
    return whole if whole == trimmed else None


def _action(bearings: Array, distances: Array) -> Action | None:
    ahead = np.where(np.abs(distances * np.sin(bearings)) < HALF_WAY, distances, np.inf)
    if ahead.min() > BLOCKED:
        return Action.GS if ahead.min() > OPEN else None
    nearest = int(ahead.argmin())
    openness = np.clip((distances - BLOCKED) / (FAR - BLOCKED), 0, 1) / RAYS
    left, right = openness[:nearest].sum(), openness[nearest:].sum()
    if max(left, right) < LEAST_GAP:
        return Action.GB if max(left, right) < NO_GAP else None
    return Action.TL if left > right else Action.TR
