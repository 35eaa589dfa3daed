"""One depth image, placed over the ground: where its readings lie, and which ground it should show and does not."""

from functools import lru_cache

import cv2
import numpy as np

from forestnav_ros.vision.camera import Camera, Lens
from forestnav_ros.vision.pixels import Array, Size, size_of

WORKING_WIDTH = 160
READING_RANGE, HOLE_RANGE = 14.0, 7.0
"""In camera heights. Further off, the camera sees the ground at too flat an angle for a gap to mean a drop."""
BLIND_EDGE = 1 / 8
"""The share of the picture, at each side, where a stereo camera has holes whatever is there."""
EMPTY = 0.995
"""The share of pixels with no reading, from a camera that gives none for what is too near, or has failed."""
COVERED_WITHIN = 0.15
"""In metres: when most readings are this near, something lies on the camera."""
FAR_PAST = 1.3
"""A reading this many times as far as the ground should be has passed through it."""
THIN = 0.12
"""In radians: what looks narrower than this, and nearer than both sides, is not ground."""


@lru_cache(maxsize=2)
def _rays(lens: Lens, size: Size, whole: Size) -> Array:
    """Through the pixels that `PlacedDepth` keeps, a column for each."""
    x, y = ((_kept(part, count) + 0.5) / count for part, count in zip(size, whole, strict=True))
    return np.ascontiguousarray(lens.rays(np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)).T, np.float32)


def _kept(part: int, count: int) -> Array:
    return np.asarray((2 * np.arange(part) + 1) * count // (2 * part))


class PlacedDepth:
    """Places are from the base, with z against gravity. `camera` stands in that frame."""

    def __init__(self, metres: Array, camera: Camera, height: float, min_range: float) -> None:
        """`height` is the camera's over the ground. Within `min_range` it reads nothing, whatever is there."""
        self._min_range = min_range
        self._camera, self._height, whole = camera, height, size_of(metres)
        width = min(whole[0], WORKING_WIDTH)
        size = width, max(min(round(whole[1] * width / whole[0]), 2 * WORKING_WIDTH), 1)
        kept: Array = metres[_kept(size[1], whole[1])][:, _kept(size[0], whole[0])].astype(np.float32)
        # A hole is infinitely far, so it is never near. The median drops lone holes and lone readings alike.
        kept = cv2.medianBlur(np.where(kept > 0, kept, np.float32(np.inf)), 3)
        # What can be seen past on both sides, as blades of grass can, is not the ground.
        across = np.ones((1, round(min(THIN * camera.lens.focal[0], 1) * width) | 1), np.uint8)
        self._holes, self._metres = np.isinf(kept), cv2.morphologyEx(kept, cv2.MORPH_CLOSE, across)
        self._rays = _rays(camera.lens, size, whole)
        self.is_covered = bool((kept < COVERED_WITHIN).mean() > 0.5 or self._holes.mean() > EMPTY)

    def points(self) -> Array:
        """Rows of x, y and z."""
        read = np.flatnonzero(self._metres < READING_RANGE * self._height)
        offsets = self._rays.take(read, axis=1) * self._metres.take(read)
        return np.asarray((self._camera.rotation @ offsets).T + self._camera.position)

    def look_for(self, ground: Array) -> tuple[Array, Array, Array]:
        """For places where ground should be: whether each is in view, is a hole, and is seen through."""
        in_view, empty, passed = np.zeros((3, len(ground)), bool)
        rays = (ground - self._camera.position) @ self._camera.rotation
        near = np.flatnonzero(
            (rays[:, 2] > self._min_range) & ((rays**2).sum(axis=1) < (HOLE_RANGE * self._height) ** 2)
        )
        if len(near):
            pixels = self._camera.lens.pixels(rays[near])
            inside = (np.abs(pixels - 0.5) < (0.5 - BLIND_EDGE, 0.5)).all(axis=1)
            (u, v), near = (pixels[inside] * size_of(self._metres)).astype(int).T, near[inside]
            in_view[near], empty[near] = True, self._holes[v, u]
            passed[near] = self._metres[v, u] > FAR_PAST * rays[near, 2]
        return in_view, empty, passed
