"""Windows cut from labelled photographs, and the rule that gives each an action."""

import cv2
import numpy as np

from forestnav_ros.labelling.classes import FREE
from forestnav_ros.training.photos import Photo
from forestnav_ros.vision.pixels import Array, Picture

Span = tuple[float, float]


def random_windows(rng: np.random.Generator, photo: Photo, count: int, heights: Span, within: Span = (0, 1)) -> Array:
    """Rows of left, top, width, height: mostly 4:3, one in five as wide as 16:9. Spans are shares of the height."""
    rows, columns = photo.labels.shape
    height = np.minimum(rng.uniform(*heights, count), within[1] - within[0]) * rows
    aspect = np.where(rng.random(count) < 0.2, rng.uniform(1.2, 16 / 9, count), 4 / 3)
    width = np.minimum(height * aspect, columns)
    # The photographs look along a trail, so views of its verges are pushed to their sides.
    left = np.clip(rng.uniform(-0.05, 1.05, count), 0, 1) * (columns - width)
    top = rng.uniform(within[0] * rows, np.maximum(within[1] * rows - height, within[0] * rows))
    return np.array([left, top, width, height], int).T


def cut(photo: Photo, window: Array) -> tuple[Picture, Array]:
    left, top, width, height = window
    area = np.s_[top : top + height, left : left + width]
    return photo.picture[area], photo.labels[area]


def meets_rule(photo: Photo, windows: Array) -> Array:
    """For GS, TL, TR and GB in turn, which windows clearly call for it. Many call for none."""
    sums = cv2.integral(np.isin(photo.labels, FREE).astype(np.uint8))
    left, top, width, height = windows.T

    def free(x0: float, x1: float, y0: float, y1: float) -> Array:
        a, b = (left + (width * x).astype(int) for x in (x0, x1))
        c, d = (top + (height * y).astype(int) for y in (y0, y1))
        return np.asarray((sums[d, b] - sums[d, a] - sums[c, b] + sums[c, a]) / ((b - a) * (d - c)))

    on_left, ahead, on_right = (free(third / 3, (third + 1) / 3, 0.55, 0.85) for third in range(3))
    straight = (ahead >= 0.9) & (np.abs(on_left - on_right) <= 0.35)
    turn_left = (on_left >= 0.65) & (ahead <= 0.5) & (on_right <= 0.1)
    turn_right = (on_right >= 0.65) & (ahead <= 0.5) & (on_left <= 0.1)
    return np.stack([straight, turn_left, turn_right, free(0, 1, 0.4, 1) <= 0.03])


def end_windows(photo: Photo) -> Array:
    """The 4:3 windows of full height at the photograph's left and right ends, in which roads lie off centre."""
    rows, columns = photo.labels.shape
    width = min(columns, rows * 4 // 3)
    return np.array([(left, 0, width, rows) for left in sorted({0, columns - width})])
