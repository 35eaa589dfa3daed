"""The grid of patches that a frame is judged in. They are wide and low, since distance squeezes the ground."""

from functools import cache

import cv2
import numpy as np

from forestnav_ros.vision.pixels import Array, Size

ROWS, COLUMNS = 30, 20
WORKING_SIZE = (160, 120)
PATCH_HEIGHT = WORKING_SIZE[1] // ROWS
MOSTLY = 0.7


@cache
def _averaging(parts: int, length: int) -> Array:
    return np.repeat(np.eye(parts, dtype=np.float32), length // parts, axis=1) * np.float32(parts / length)


def means(planes: Array, rows: int) -> Array:
    """From planes x height x width to rows x `COLUMNS` x planes."""
    _, height, width = planes.shape
    return np.asarray((_averaging(rows, height) @ planes @ _averaging(COLUMNS, width).T).transpose(1, 2, 0))


def with_neighbours(values: Array) -> Array:
    """Each patch's mean with the eight around it."""
    return cv2.blur(np.ascontiguousarray(values), (3, 3))


def covered(mask: Array) -> Array:
    """Whether each patch lies mostly in a mask of the whole frame."""
    fine = cv2.resize(mask.astype(np.float32), (4 * COLUMNS, 2 * ROWS))
    return np.asarray(means(fine[None], ROWS)[..., 0] > MOSTLY)


def middles(size: Size = (COLUMNS, ROWS)) -> Array:
    """Of a grid's cells, row by row, as shares of the frame."""
    return np.asarray((np.indices(size[::-1])[::-1].reshape(2, -1).T + 0.5) / size)


def patch_at(pixels: Array) -> Array:
    """The patches' numbers, row by row, and -1 outside the frame."""
    x, y = np.floor(pixels * (COLUMNS, ROWS)).T
    return np.where((x >= 0) & (x < COLUMNS) & (y >= 0) & (y < ROWS), y * COLUMNS + x, -1).astype(int)
