"""A first guess at the distance from row to row, so that any mask can be shown to the network at its own scale."""

import cv2
import numpy as np

from forestnav_ros.vision.pixels import Array

SPECK = 4
"""Pixels."""
SHARP = 0.9
"""How sharply the distance to the crop must peak, of a possible 2, to mark the middle of a lane."""
SHARES = (0.04, 0.5)
"""Of the strips' length: that are narrower than a narrow one, and than the usual one."""
LEANING = 0.25
"""Wide strips count a little more: enough to outweigh ragged edges, but not for open ground to outweigh the lanes."""


def guess_pitches(crop: Array) -> tuple[float, float] | None:
    """A narrow pitch and the usual one, in pixels: the width of free strips plus that of the crop."""
    crop = ~_without_specks(~_without_specks(crop))
    if (free := _strip_widths(~crop)) is None:
        return None
    planted = _strip_widths(crop)
    narrow, usual = free + (0 if planted is None else min(planted[1], 3 * free[1]))
    return float(narrow), float(usual)


def _without_specks(crop: Array) -> Array:
    """Unless the specks are much of it, as thin trunks are."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(crop.view(np.uint8))
    areas = stats[1:, cv2.CC_STAT_AREA]
    if not 0 < areas[areas <= SPECK].sum() < areas.sum() / 4:
        return crop
    return np.asarray(np.r_[False, areas > SPECK][labels])


def _strip_widths(inside: Array) -> Array | None:
    """At each of `SHARES`. None if there are no strips."""
    depth = cv2.distanceTransform(inside.view(np.uint8), cv2.DIST_L2, 3)
    ridge = np.zeros(inside.shape, bool)
    for kernel in (np.array([[-1.0, 2, -1]]), np.array([[-1.0], [2], [-1]])):
        ridge |= cv2.filter2D(depth, -1, kernel) > SHARP
    if not len(depths := np.sort(depth[1:-1, 1:-1][ridge[1:-1, 1:-1]])):
        return None
    weights = (depths.astype(float) ** LEANING).cumsum()
    return np.asarray(2 * depths[np.searchsorted(weights, weights[-1] * np.array(SHARES))])
