"""From each patch's cost to a grid on the ground."""

from functools import lru_cache

import numpy as np

from forestnav_ros.road.ground import UNKNOWN, Patch
from forestnav_ros.robot import Footprint
from forestnav_ros.terrain.sight.patches import patch_at
from forestnav_ros.vision.camera import Camera
from forestnav_ros.vision.pixels import Array

REACH = 2.0
"""In the camera's reaches. A patch of ground need not be placed as exactly as a trunk."""
CELLS_IN_REACH = 30


@lru_cache(maxsize=1)
def _grid(resolution: float) -> tuple[Patch, Array]:
    """An unknown patch round the base, and every cell's centre."""
    corner = -CELLS_IN_REACH * resolution
    blank = Patch(np.full((2 * CELLS_IN_REACH,) * 2, UNKNOWN, np.int8), (corner, corner), resolution)
    return blank, blank.centres(blank.cells == UNKNOWN)


def lay_costs(costs: Array, camera: Camera, footprint: Footprint, underfoot: float | None) -> Patch:
    """`costs` has one for each patch, negative if it is unknown. `underfoot` goes to the cells under the rover."""
    blank, centres = _grid(max(round(REACH * camera.reach / CELLS_IN_REACH, 2), 0.01))
    (x, y), cells = centres.T, blank.cells.copy()
    ahead = np.flatnonzero((x * x + y * y < blank.origin[0] ** 2) & (centres @ camera.rotation[:2, 2] > 0))
    percentages = np.append(np.where(costs < 0, UNKNOWN, np.rint(100 * costs)), UNKNOWN)
    if len(ahead):
        cells.flat[ahead] = percentages[patch_at(camera.to_pixels(centres[ahead]))]
    if underfoot is not None:
        under = (np.abs(x) <= footprint.length / 2) & (np.abs(y) <= footprint.width / 2)
        cells.flat[under] = round(100 * underfoot)
    return Patch(cells, blank.origin, blank.resolution)
