"""How far the footprint can go: along an arc, straight on after a turn, or round on the spot."""

import numpy as np

from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.robot import Footprint
from forestnav_ros.vision.pixels import Array

SWEEP_STEP = 0.1


def _until_hit(x: Array, along: Array, aside: Array, footprint: Footprint, margin: float) -> Array:
    # What is already beside the rover, within the margin but clear of the chassis, does not stop it from leaving.
    reach = footprint.width / 2 + np.where(x > footprint.length / 2, margin, 0)
    hits = np.where((x > 0) & (np.abs(aside) < reach), along, np.inf)
    return np.asarray(hits.min(axis=-1, initial=np.inf) - footprint.length / 2)


def free_on_arc(curvature: float, obstacles: Array, footprint: Footprint, margin: float) -> float:
    """Until the bumper meets an obstacle; infinite if it meets none."""
    (x, y), k = obstacles.T, curvature if abs(curvature) > 1e-4 else 1e-4
    sine, cosine = k * x, 1 - k * y
    return float(_until_hit(x, np.arctan2(sine, cosine) / k, (np.hypot(sine, cosine) - 1) / k, footprint, margin))


def first_ahead(points: Array, footprint: Footprint, margin: float, within: float) -> Array | None:
    """The nearest of those that the footprint would cover in going so far straight on."""
    (x, y), bumper = points.T, footprint.length / 2
    ahead = points[(x > bumper) & (x < bumper + within) & (np.abs(y) < footprint.width / 2 + margin)]
    return ahead[ahead[:, 0].argmin()] if len(ahead) else None


def free_on_headings(headings: Array, obstacles: Array, footprint: Footprint, margin: float) -> Array:
    (x, y), cos, sin = obstacles.T, np.cos(headings)[:, None], np.sin(headings)[:, None]
    along = x * cos + y * sin
    return _until_hit(along, along, y * cos - x * sin, footprint, margin)


def room_to_turn(angle: float, obstacles: Array, footprint: Footprint) -> bool:
    """Whether the corners sweep no obstacle. One that is already under the chassis is a false mark."""
    corner = np.array([footprint.length, footprint.width]) / 2
    near = obstacles[(np.hypot(*obstacles.T) < np.hypot(*corner)) & (np.abs(obstacles) > corner).any(axis=1)]
    angles = np.linspace(0, angle, 2 + int(abs(angle) / SWEEP_STEP))[1:] if len(near) else ()
    return not any((np.abs(Odometry(0, 0, turned).to_base(near)) < corner).all(axis=1).any() for turned in angles)
