"""A square of cells that keeps to the odometry's frame, and moves with the rover."""

import cv2
import numpy as np

from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.road.ground import UNKNOWN, Patch
from forestnav_ros.vision.pixels import Array

CELLS = 120


class Window:
    def __init__(self, layers: int, resolution: float = 1.0) -> None:
        self.layers, self.resolution = np.zeros((layers, CELLS, CELLS), np.int8), resolution
        self._corner = np.zeros(2, int)

    def centre_on(self, pose: Odometry) -> None:
        """What moves in is zero."""
        corner = np.floor(np.clip(np.divide((pose.x, pose.y), self.resolution), -1e15, 1e15)).astype(int) - CELLS // 2
        dx, dy = np.clip(corner - self._corner, -CELLS, CELLS).tolist()
        self._corner = corner
        if dx or dy:
            kept = self.layers[:, max(dy, 0) : CELLS + min(dy, 0), max(dx, 0) : CELLS + min(dx, 0)].copy()
            self.layers[:] = 0
            self.layers[:, max(-dy, 0) : CELLS - max(dy, 0), max(-dx, 0) : CELLS - max(dx, 0)] = kept

    def cells(self, points: Array) -> Array:
        """The column and row of each, which may lie outside."""
        return np.asarray(np.clip(np.floor(points / self.resolution) - self._corner, -CELLS, 2 * CELLS), np.int32)

    def in_base(self, chosen: Array, pose: Odometry) -> Array:
        y, x = np.divmod(np.flatnonzero(chosen), CELLS)
        return pose.to_base((np.column_stack([x, y]) + self._corner + 0.5) * self.resolution)

    def laid(self, patch: Patch, pose: Odometry) -> Array:
        """At each cell, the value of a patch that was seen from `pose`."""
        steps = (self._corner + 0.5 + np.array([(1, 0), (0, 1), (0, 0)])) * self.resolution
        across, down, first = (pose.to_base(steps) - patch.origin) / patch.resolution - 0.5
        to_patch = np.column_stack([across - first, down - first, first])
        flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(patch.cells, to_patch, (CELLS, CELLS), flags=flags, borderValue=[UNKNOWN])

    def patch(self, cells: Array) -> Patch:
        """In the odometry's frame."""
        x, y = (self._corner * self.resolution).tolist()
        return Patch(cells.astype(np.int8), (x, y), self.resolution)
