"""One frame's free ground as a laser scan from the base frame's origin."""

import math
from dataclasses import dataclass

import numpy as np

from forestnav_ros.road.ground import FREE, Patch
from forestnav_ros.vision.pixels import Array

BETWEEN_RAYS = math.radians(1)
BEARINGS = np.arange(-180, 180) * BETWEEN_RAYS
DIRECTIONS = np.column_stack([np.cos(BEARINGS), np.sin(BEARINGS)])
TURN = np.array([[0, 1], [-1, 0]])
ENDS = 3
"""In cells: the near and far edges of the view are not circles round the base, so a ray may miss this much of each."""


@dataclass(frozen=True)
class Scan:
    first_bearing: float
    nearest: float
    furthest: float
    ranges: Array
    """Counter-clockwise. As in REP 117: infinite where all is free, and NaN where the ground was not seen."""


def scan_of(patch: Patch, obstacles: Array) -> Scan | None:
    """`obstacles` are the cells in view that are held to be blocked, as points. None if no ground is in view."""
    if not len(seen := patch.seen):
        return None
    distances, rays = np.hypot(*seen.T), _rays(seen)
    first, last, slack = int(rays.min()), int(rays.max()), ENDS * patch.resolution
    nearest, furthest = max(distances.min() - patch.resolution, 0.0), distances.max() + patch.resolution

    steps = np.arange(nearest + slack, furthest - slack, patch.resolution / 2)
    free = patch.at(DIRECTIONS[first : last + 1, None] * steps[:, None]) == FREE
    ranges = np.where(free.all(axis=1) & bool(len(steps)), np.inf, np.nan)
    along, aside = DIRECTIONS[first : last + 1] @ obstacles.T, DIRECTIONS[first : last + 1] @ (obstacles @ TURN).T
    crossed = (along > 0) & (np.abs(aside) <= patch.resolution * math.sqrt(0.5))
    hits = np.where(crossed, np.hypot(*obstacles.T), np.inf).min(axis=1, initial=np.inf)
    ranges = np.where(np.isfinite(hits), hits, ranges)
    return Scan(float(BEARINGS[first]), float(nearest), float(furthest), ranges.astype(np.float32))


def _rays(points: Array) -> Array:
    """The number of the ray that is nearest each."""
    return np.asarray((np.rint(np.arctan2(points[:, 1], points[:, 0]) / BETWEEN_RAYS).astype(int) + 180) % 360)
