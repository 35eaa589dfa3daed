"""What each patch looks like.

Each function takes a frame at `WORKING_SIZE`, or its lowest rows, and gives rows x columns x features. The features
are scaled to spread by about one outdoors, so that no statistics have to be gathered before learning can start.
"""

import math

import cv2
import numpy as np

from forestnav_ros.terrain.sight.patches import COLUMNS, PATCH_HEIGHT, ROWS, WORKING_SIZE, means, with_neighbours
from forestnav_ros.vision.pixels import Array, Picture

BINS = 16
# Outdoor colours crowd round grey, so the bins are narrowest there.
_BIN_OF = (BINS / 2 * (1 + np.tanh((np.arange(256) - 127.5) / 14))).clip(0, BINS - 1).astype(np.uint8)
_PATCH_OF = np.kron(
    np.arange(ROWS * COLUMNS).reshape(ROWS, COLUMNS), np.ones((PATCH_HEIGHT, WORKING_SIZE[0] // COLUMNS), int)
)
_LOG = np.log((np.arange(256, dtype=np.float32) + 8) / 100)
_GABORS = [
    (kernel - kernel.mean()) / np.abs(kernel).sum()
    for turn in range(4)
    for kernel in [cv2.getGaborKernel((7, 7), 1.6, turn * math.pi / 4, 4, 1, 0, cv2.CV_32F)]
]
COLOUR_SCALES = np.array([1.6, 8, 8], np.float32)


def _halved(plane: Array) -> Array:
    return cv2.resize(plane, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def _log_spread(values: Array, usual: float) -> Array:
    return np.asarray(1.5 * np.log(values / usual + 0.1))


def histograms(picture: Picture) -> Array:
    """256 bins of CIELAB's a* and b*. Their square roots make a linear SVM one with the Hellinger kernel."""
    _, a, b = cv2.split(cv2.LUT(cv2.cvtColor(picture, cv2.COLOR_BGR2Lab), _BIN_OF))
    places = _PATCH_OF[: len(picture)] * BINS**2 + (a * np.uint8(BINS) + b)
    counts = np.bincount(places.ravel(), minlength=len(picture) // PATCH_HEIGHT * COLUMNS * BINS**2)
    return cv2.sqrt(with_neighbours(counts.astype(np.float32).reshape(-1, COLUMNS, BINS**2)))


def colour_and_gabors(picture: Picture) -> Array:
    """Mean a* and b*, and the energy of Gabor filters at four angles and two sizes."""
    rows, lab = len(picture) // PATCH_HEIGHT, cv2.cvtColor(picture, cv2.COLOR_BGR2Lab)
    colour = (means(lab.transpose(2, 0, 1)[1:].astype(np.float32), rows) - 128) / 5
    light = cv2.LUT(lab[..., 0], _LOG)
    energies = [
        means(np.abs([cv2.filter2D(plane, -1, kernel) for kernel in _GABORS]), rows)
        for plane in (light, _halved(light))
    ]
    return with_neighbours(np.dstack([colour, _log_spread(np.dstack(energies), 0.015)]))


def moments(picture: Picture) -> Array:
    """The means, spreads and correlations of brightness and two colour ratios, and edges at two sizes.

    All are of logarithms, so a change of light shifts the three means and leaves the rest.
    """
    rows = len(picture) // PATCH_HEIGHT
    blue, green, red = cv2.split(cv2.LUT(picture, _LOG))
    planes = np.empty((9, *green.shape), np.float32)
    planes[0], planes[1], planes[2] = green, red - green, blue - green
    first, second = [0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]
    for plane, one, other in zip(planes[3:], first, second, strict=True):
        np.multiply(planes[one], planes[other], out=plane)
    raw = means(planes, rows)
    covariances = raw[..., 3:] - raw[..., first] * raw[..., second]
    spreads = np.sqrt(np.maximum(covariances[..., :3], 0) + 1e-5)
    correlations = covariances[..., 3:] / (spreads[..., first[3:]] * spreads[..., second[3:]])
    parts = [
        raw[..., :3] * COLOUR_SCALES,
        _log_spread(spreads * np.array([1, 6, 6], np.float32), 0.15),
        2 * correlations,
    ]
    for plane in (green, _halved(green)):
        slopes = [cv2.Sobel(plane, -1, *order, ksize=1) for order in ((1, 0), (0, 1))]
        across, down, spots = np.moveaxis(
            _log_spread(means(np.abs([*slopes, cv2.Laplacian(plane, -1)]), rows), 0.15), 2, 0
        )
        parts += [across, 2 * (down - across), 3 * (spots - (across + down) / 2 - 0.9)]
    return np.dstack(parts)
