"""A square of cells that keeps to the odometry's frame, and moves with the rover."""

import math

import numpy as np

from forestnav_ros.bounds import clamp
from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.road.ground import UNKNOWN, Patch
from forestnav_ros.vision.grids import regridded
from forestnav_ros.vision.pixels import Array

CELLS = 120


class Window:
    def __init__(self, layers: int, resolution: float = 1.0) -> None:
        self.layers, self.resolution = np.zeros((layers, CELLS, CELLS), np.int8), resolution
        self._corner = np.zeros(2, int)

    def centre_on(self, pose: Odometry) -> None:
        """What moves in is zero."""
        x, y = (math.floor(clamp(place / self.resolution, -1e15, 1e15)) - CELLS // 2 for place in (pose.x, pose.y))
        (was_x, was_y), self._corner = self._corner.tolist(), np.array([x, y])
        dx, dy = int(clamp(x - was_x, -CELLS, CELLS)), int(clamp(y - was_y, -CELLS, CELLS))
        if dx or dy:
            kept = self.layers[:, max(dy, 0) : CELLS + min(dy, 0), max(dx, 0) : CELLS + min(dx, 0)].copy()
            self.layers[:] = 0
            self.layers[:, max(-dy, 0) : CELLS - max(dy, 0), max(-dx, 0) : CELLS - max(dx, 0)] = kept

    def cells(self, points: Array) -> Array:
        """The column and row of each, which may lie outside."""
        return np.asarray(np.clip(np.floor(points / self.resolution) - self._corner, -CELLS, 2 * CELLS), np.int32)

    def in_base(self, chosen: Array, pose: Odometry) -> Array:
        y, x = np.divmod(chosen.astype(bool, copy=False).ravel().nonzero()[0], CELLS)
        return pose.to_base((np.array([x, y]).T + (self._corner + 0.5)) * self.resolution)

    def laid(self, patch: Patch, pose: Odometry) -> Array:
        """At each cell, the value of a patch that was seen from `pose`."""

        def cell_of(cells: Array) -> Array:
            places = pose.to_base((self._corner + 0.5 + cells) * self.resolution)
            return np.asarray((places - patch.origin) / patch.resolution - 0.5)

        return regridded(patch.cells, cell_of, CELLS, UNKNOWN)

    def patch(self, cells: Array) -> Patch:
        """In the odometry's frame."""
        x, y = (self._corner * self.resolution).tolist()
        return Patch(cells.astype(np.int8), (x, y), self.resolution)
