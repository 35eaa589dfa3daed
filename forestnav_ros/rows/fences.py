"""Tells a fence round a field from the rows inside it, whose scale it would hide."""

import cv2
import numpy as np

from forestnav_ros.rows.lines import look_up
from forestnav_ros.vision.pixels import Array

CELLS, RIM = 64, 3
"""A piece's shape is judged on a grid of so many cells square, in which a fence may be so thick."""
LARGE, ENCLOSED = 0.05, 1 / 3
"""The least shares: that a fence's box has of the crop's, and that it encloses of all the pieces."""
ON_THE_RIM, SHUT = 0.95, 0.6
"""The least shares: of its outline that runs round its yard, as rows do not, and of its hull that is yard."""


def without_fences(crop: Array) -> Array:
    solid = crop.view(np.uint8)
    count, labels, stats, centres = cv2.connectedComponentsWithStats(solid)
    corners, sizes = stats[:, :2], stats[:, 2:4]
    kept, large = np.arange(count) > 0, sizes.prod(axis=1) > LARGE * np.prod(cv2.boundingRect(solid)[2:])
    outlines: dict[int, list[Array]] = {}
    for contour in cv2.findContours(solid, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
        if large[piece := labels[contour[0, 0, 1], contour[0, 0, 0]]]:
            outlines.setdefault(piece, []).append(contour[:, 0])
    for piece, contours in outlines.items():
        scale = min(CELLS, *sizes[piece]) / sizes[piece]
        if (yard := _yard(((np.vstack(contours) - corners[piece]) * scale).astype(int) + 1)) is not None:
            others = np.delete(centres, [0, piece], axis=0)
            kept[piece] = look_up(yard, (others - corners[piece]) * scale + 0.5).sum() <= max(ENCLOSED * len(others), 1)
    return crop if kept[1:].all() else kept[np.asarray(labels, np.int32)]


def _yard(outline: Array) -> Array | None:
    """The cells that have the outline on all four sides, so that it may have a gate. None if it is no fence's."""
    drawn = np.zeros((CELLS + 2, CELLS + 2), np.uint8)
    drawn[outline[:, 1], outline[:, 0]] = 1
    yard = np.ones_like(drawn)
    for turns in range(4):
        yard &= np.rot90(np.maximum.accumulate(np.rot90(drawn, turns)), -turns)
    inner = cv2.erode(yard, np.ones((2 * RIM + 1, 2 * RIM + 1), np.uint8))
    hull = cv2.contourArea(cv2.convexHull(outline.astype(np.int32)))
    is_fence = (drawn > inner).sum() > ON_THE_RIM * drawn.sum() and (yard > drawn).sum() > SHUT * hull
    return inner if is_fence else None
