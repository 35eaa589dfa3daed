"""Lays one grid of cells on another that is shifted, turned or scaled."""

from collections.abc import Callable

import cv2
import numpy as np

from forestnav_ros.vision.pixels import Array

_BASIS = np.array([(1, 0), (0, 1), (0, 0)])


def regridded(cells: Array, source_of: Callable[[Array], Array], count: int, outside: float) -> Array:
    """A square of `count` cells, each with the value of the nearest of `cells`, or with `outside`.

    `source_of` is an affine map from columns and rows of the square to those of `cells`.
    """
    across, down, first = source_of(_BASIS)
    to_source, flags = np.column_stack([across - first, down - first, first]), cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(cells, to_source, (count, count), flags=flags, borderValue=[outside] * 4)
