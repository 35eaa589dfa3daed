"""From a free-ground mask to the cells that one frame shows to be free or blocked."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from forestnav_ros.vision.camera import Camera
from forestnav_ros.vision.pixels import Array, size_of

UNKNOWN, FREE, BLOCKED = -1, 0, 100
FINEST = 0.05
CELLS_IN_REACH = 36
MIN_OBSTACLE_ROWS = 6
"""About 5 cm at 1 m from a camera 18 cm up. A lower speck is a leaf, or grass."""


@dataclass(frozen=True)
class Patch:
    """Laid out as a `nav_msgs/OccupancyGrid`: a row for each y, a column for each x."""

    cells: Array
    origin: tuple[float, float]
    resolution: float

    def centres(self, chosen: Array) -> Array:
        return np.asarray((np.argwhere(chosen)[:, ::-1] + 0.5) * self.resolution + self.origin)


def see_ground(free: Array, camera: Camera) -> Patch:
    """Ground is free up to the foot of the first thing in each column. What lies behind that is unknown."""
    height, width = free.shape
    solid = cv2.erode((~free).view(np.uint8), np.ones((MIN_OBSTACLE_ROWS, 1)), anchor=(0, MIN_OBSTACLE_ROWS - 1))
    foot = np.where(solid.any(axis=0), height - solid[::-1].argmax(axis=0), 0)

    blank, visible, pixels = _view(camera)
    cells = blank.cells.copy()
    u, v = (pixels * size_of(free)).astype(int).T
    cells.flat[visible[v >= foot[u]]] = FREE

    columns = np.flatnonzero(foot)
    if len(columns):
        feet = camera.to_ground(np.stack([(columns + 0.5) / width, foot[columns] / height], axis=1))
        feet = feet[np.hypot(*(feet - camera.position[:2]).T) < camera.reach]
        x, y = ((feet - blank.origin) / blank.resolution).astype(int).T
        cells[y, x] = BLOCKED
    return Patch(cells, blank.origin, blank.resolution)


@lru_cache(maxsize=1)
def _view(camera: Camera) -> tuple[Patch, Array, Array]:
    """An unknown patch around the camera, the numbers of the cells in view, and their pixels."""
    resolution = max(FINEST, round(camera.reach / CELLS_IN_REACH, 2))
    half = int(camera.reach / resolution) + 2
    x, y = ((camera.position[:2] / resolution).round() - half) * resolution
    blank = Patch(np.full((2 * half, 2 * half), UNKNOWN, np.int8), (float(x), float(y)), resolution)
    centres = blank.centres(blank.cells == UNKNOWN)
    offsets = centres - camera.position[:2]
    ahead = np.flatnonzero((np.hypot(*offsets.T) < camera.reach) & (offsets @ camera.rotation[:2, 2] > 0))
    pixels = camera.to_pixels(centres[ahead])
    inside = ((pixels >= 0) & (pixels < 1)).all(axis=1)
    return blank, ahead[inside], pixels[inside]
