"""From a free-ground mask to the cells that one frame shows to be free or blocked."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import cv2
import numpy as np

from forestnav_ros.vision.camera import Camera
from forestnav_ros.vision.pixels import Array, size_of

UNKNOWN, FREE, BLOCKED = -1, 0, 100
FINEST = 0.05
CELLS_IN_REACH = 36
ROAD_REACH = 2.0
"""In the camera's reaches. The road's edge need not be placed as exactly as a trunk."""
MIN_OBSTACLE_ROWS = 6
"""About 5 cm at 1 m from a camera 18 cm up. A lower speck is a leaf, or grass."""


@dataclass(frozen=True)
class Patch:
    """Laid out as a `nav_msgs/OccupancyGrid`: a row for each y, a column for each x."""

    cells: Array
    origin: tuple[float, float]
    resolution: float

    def centres(self, chosen: Array) -> Array:
        y, x = chosen.nonzero()
        return np.asarray((np.array([x, y]).T + 0.5) * self.resolution + self.origin)

    @cached_property
    def seen(self) -> Array:
        """The centres of the cells that are known."""
        return self.centres(self.cells != UNKNOWN)

    def at(self, points: Array) -> Array:
        """Unknown outside."""
        x, y = np.moveaxis(np.floor((points - self.origin) / self.resolution).astype(int), -1, 0)
        inside = (x >= 0) & (y >= 0) & (x < self.cells.shape[1]) & (y < self.cells.shape[0])
        return np.where(inside, self.cells[y * inside, x * inside], UNKNOWN)


def see_ground(free: Array, camera: Camera) -> Patch:
    """Ground is free up to the foot of the first thing in each column. What lies behind that is unknown."""
    height, width = free.shape
    foot, (blank, visible, pixels) = _foot(free), _view(camera, camera.reach)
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


def see_road(road: Array, free: Array, camera: Camera) -> Patch:
    """0 on the road and 100 beside it, as far as the ground is free. The two masks are of one size."""
    blank, visible, pixels = _view(camera, ROAD_REACH * camera.reach)
    cells, (u, v) = blank.cells.copy(), (pixels * size_of(free)).astype(int).T
    cells.flat[visible] = np.where(v < _foot(free)[u], UNKNOWN, np.where(road[v, u], FREE, BLOCKED))
    return Patch(cells, blank.origin, blank.resolution)


def _foot(free: Array) -> Array:
    """The row below the lowest obstacle in each column; 0 where there is none."""
    solid = cv2.erode((~free).view(np.uint8), np.ones((MIN_OBSTACLE_ROWS, 1)), anchor=(0, MIN_OBSTACLE_ROWS - 1))
    return np.where(solid.any(axis=0), len(free) - solid[::-1].argmax(axis=0), 0)


@lru_cache(maxsize=2)
def _view(camera: Camera, reach: float) -> tuple[Patch, Array, Array]:
    """An unknown patch around the camera, the numbers of the cells in view, and their pixels."""
    blank, near, centres = _surround(*camera.position[:2].tolist(), reach)
    in_front = (centres - camera.position[:2]) @ camera.rotation[:2, 2] > 0
    pixels = camera.to_pixels(centres[in_front])
    inside = ((pixels >= 0) & (pixels < 1)).all(axis=1)
    return blank, near[in_front][inside], pixels[inside]


@lru_cache(maxsize=2)
def _surround(x: float, y: float, reach: float) -> tuple[Patch, Array, Array]:
    """What stays as the camera sways: the patch, and the numbers and centres of the cells within reach."""
    resolution = max(FINEST, round(reach / CELLS_IN_REACH, 2))
    half = int(reach / resolution) + 2
    origin = (round(x / resolution) - half) * resolution, (round(y / resolution) - half) * resolution
    blank = Patch(np.full((2 * half, 2 * half), UNKNOWN, np.int8), origin, resolution)
    centres = blank.centres(blank.cells == UNKNOWN)
    near = np.flatnonzero(np.hypot(*(centres - (x, y)).T) < reach)
    return blank, near, centres[near]
