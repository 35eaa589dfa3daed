"""The shape of the near ground, from a depth image."""

from functools import lru_cache

import cv2
import numpy as np

from forestnav_ros.terrain.sight.patches import COLUMNS, MOSTLY, ROWS, means, middles
from forestnav_ros.vision.camera import Camera, Lens
from forestnav_ros.vision.depth import Depth as Depth
from forestnav_ros.vision.pixels import Array

SHAPE_FEATURES = 4
SIZE = (4 * COLUMNS, 2 * ROWS)


@lru_cache(maxsize=1)
def _rays(lens: Lens) -> Array:
    return lens.rays(middles(SIZE)).reshape(*SIZE[::-1], 3)


def shape_of(depth: Depth, camera: Camera) -> Array:
    """For each patch: a one, its height, the spread of that, and its bumpiness. All zero where it is not measured."""
    metres = cv2.resize(depth.metres.astype(np.float32), SIZE, interpolation=cv2.INTER_NEAREST_EXACT)
    near = (metres > 0) & (metres < camera.reach)
    # In camera heights above the ground under the wheels.
    heights = np.where(near, metres, 0) * (_rays(camera.lens) @ camera.rotation[2]) / camera.position[2] + near
    bumps = np.abs(cv2.Laplacian(heights, -1)) * cv2.erode(near.view(np.uint8), np.ones((3, 3), np.uint8))
    share, *sums = np.moveaxis(means(np.array([near, heights, heights**2, bumps]), ROWS), 2, 0)
    height, square, bumpiness = np.array(sums) / np.maximum(share, MOSTLY)
    spread = np.sqrt(np.maximum(square - height**2, 0))
    shape = np.dstack([np.ones_like(share), np.tanh(4 * height), *np.log(np.array([spread, bumpiness]) / 0.02 + 0.1)])
    return np.asarray(shape * (share > MOSTLY)[..., None], np.float32)


def with_shape(looks: Array, shape: Array | None = None) -> Array:
    """All the features, in a row for each patch."""
    blank = np.zeros((*looks.shape[:2], SHAPE_FEATURES), np.float32)
    return np.dstack([looks, blank if shape is None else shape]).reshape(-1, looks.shape[2] + SHAPE_FEATURES)
