"""Smooth random fields."""

import math

import cv2
import numpy as np

from forestnav_ros.vision.pixels import Array, Size


def noise(rng: np.random.Generator, size: Size, *grains: float, stretch: float = 1) -> Array:
    """About unit variance, with features of each of these widths in cells, and `stretch` times as tall."""
    total = np.zeros(size[::-1], np.float32)
    for grain in grains:
        shape = math.ceil(size[1] / grain / stretch) + 1, math.ceil(size[0] / grain) + 1
        total += cv2.resize(rng.standard_normal(shape, np.float32), size, interpolation=cv2.INTER_CUBIC)
    return total / math.sqrt(len(grains))
