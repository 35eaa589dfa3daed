"""The ground grid: what has been seen around the rover, kept in place by odometry."""

import cv2
import numpy as np

from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.road.ground import BLOCKED, FREE, UNKNOWN, Patch
from forestnav_ros.vision.pixels import Array

CELLS = 120
# A cell long seen free is blocked by its second sighting as blocked, and cleared by four as free.
FOR_FREE, FOR_BLOCKED, LEAST, MOST = -1, 2, -2, 4
BEHIND = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (9, 9))


class GroundGrid:
    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self._evidence = np.zeros((CELLS, CELLS), np.int8)
        self._seen = np.zeros((CELLS, CELLS), bool)
        self._corner, self._resolution = np.zeros(2, int), 1.0

    def add(self, patch: Patch, pose: Odometry) -> None:
        """`pose` is where the rover was when it saw `patch`."""
        if patch.resolution != self._resolution:
            self.clear()
            self._resolution = patch.resolution
        self._centre_on(pose)
        change = np.zeros_like(self._evidence)
        for chosen, amount in ((patch.cells == FREE, FOR_FREE), (patch.cells == BLOCKED, FOR_BLOCKED)):
            cells = np.floor(pose.to_world(patch.centres(chosen)) / self._resolution) - self._corner
            x, y = cells[((cells >= 0) & (cells < CELLS)).all(axis=1)].astype(int).T
            change[y, x] = amount
        self._evidence = np.clip(self._evidence + change, LEAST, MOST)
        self._seen |= change != 0

    def as_patch(self) -> Patch:
        """In the odometry's frame."""
        cells = np.where(self._evidence > 0, BLOCKED, np.where(self._seen, FREE, UNKNOWN)).astype(np.int8)
        x, y = (self._corner * self._resolution).tolist()
        return Patch(cells, (x, y), self._resolution)

    def obstacles(self, pose: Odometry) -> tuple[Array, Array]:
        """In the base frame: the blocked cells, and the rim of the unseen ground that may hide more of them."""
        blocked = (self._evidence > 0).view(np.uint8)
        hidden = (cv2.dilate(blocked, BEHIND) & ~self._seen).astype(np.uint8)
        rim = hidden - cv2.erode(hidden, np.ones((3, 3), np.uint8))
        return self._in_base(blocked, pose), self._in_base(rim, pose)

    def _in_base(self, chosen: Array, pose: Odometry) -> Array:
        y, x = np.divmod(np.flatnonzero(chosen), CELLS)
        return pose.to_base((np.column_stack([x, y]) + self._corner + 0.5) * self._resolution)

    def _centre_on(self, pose: Odometry) -> None:
        corner = np.floor(np.clip(np.divide((pose.x, pose.y), self._resolution), -1e15, 1e15)).astype(int) - CELLS // 2
        dx, dy = np.clip(corner - self._corner, -CELLS, CELLS).tolist()
        self._corner = corner
        if dx or dy:
            kept = np.s_[max(dy, 0) : CELLS + min(dy, 0), max(dx, 0) : CELLS + min(dx, 0)]
            moved = np.s_[max(-dy, 0) : CELLS - max(dy, 0), max(-dx, 0) : CELLS - max(dx, 0)]
            evidence, seen = np.zeros_like(self._evidence), np.zeros_like(self._seen)
            evidence[moved], seen[moved] = self._evidence[kept], self._seen[kept]
            self._evidence, self._seen = evidence, seen
