"""A first guess at the distance from row to row, so that any mask can be shown to the network at its own scale."""

import cv2
import numpy as np

from forestnav_ros.vision.pixels import Array

SPECK = 4
"""Pixels."""
SHARP = 0.9
"""How sharply the distance to the crop must peak, of a possible 2, to mark the middle of a lane."""
LEANING = 0.25
"""Wide strips count a little more: enough to outweigh ragged edges, but not for open ground to outweigh the lanes."""


def guess_pitch(crop: Array) -> float | None:
    """In pixels: the usual width of the free strips plus that of the crop. None if there are no strips."""
    crop = ~_without_specks(~_without_specks(crop))
    free = _strip_width(~crop)
    return None if free is None else free + min(_strip_width(crop) or 0.0, 3 * free)


def _weighted_median(values: Array, weights: Array) -> float:
    order = np.argsort(values)
    return float(values[order[np.searchsorted(weights[order].cumsum(), weights.sum() / 2)]])


def _without_specks(crop: Array) -> Array:
    """Unless the specks are much of it, as thin trunks are."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(crop.view(np.uint8))
    areas = stats[1:, cv2.CC_STAT_AREA]
    if not 0 < areas[areas <= SPECK].sum() < areas.sum() / 4:
        return crop
    return np.asarray(np.r_[False, areas > SPECK][labels])


def _strip_width(inside: Array) -> float | None:
    depth = cv2.distanceTransform(inside.view(np.uint8), cv2.DIST_L2, 3)
    ridge = np.zeros(inside.shape, bool)
    for kernel in (np.array([[-1.0, 2, -1]]), np.array([[-1.0], [2], [-1]])):
        ridge |= cv2.filter2D(depth, -1, kernel) > SHARP
    depths = depth[1:-1, 1:-1][ridge[1:-1, 1:-1]]
    return 2 * _weighted_median(depths, depths**LEANING) if len(depths) else None
