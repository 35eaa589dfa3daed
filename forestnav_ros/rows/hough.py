"""The rows' direction, by the Hough transform."""

import math

import cv2
import numpy as np
from scipy.spatial import KDTree

from forestnav_ros.rows.lines import draw, unit
from forestnav_ros.vision.pixels import Array

ANGLES = np.radians(np.arange(-45, 135, 0.5))
"""Level and upright rows are common, so neither lies where the range wraps round."""
MOST_VOTERS = 1500
IN_LINE, NEIGHBOURS = math.radians(15), 12
EVEN = 0.15
"""On a grid, most trees stand within this share of the usual distance from the next."""


def row_direction(points: Array, pitch: float) -> Array:
    """A unit vector: the angle at which the votes stand in the sharpest peaks. Of a curve, its longest stretch."""
    voters = points[:: len(points) // MOST_VOTERS + 1]
    offsets = np.column_stack([np.sin(ANGLES), np.cos(ANGLES)]) @ (voters - voters.mean(axis=0)).T
    bins = ((offsets - offsets.min()) / (pitch / 4)).astype(int) + 1
    width = bins.max() + 2
    votes = np.bincount((bins + width * np.arange(len(ANGLES))[:, None]).ravel(), minlength=width * len(ANGLES))
    return direction_of(ANGLES[(np.diff(votes.reshape(-1, width)) ** 2).sum(axis=1).argmax()])


def direction_of(angle: float) -> Array:
    """Anticlockwise as the picture is seen, whose y runs down."""
    return np.array([math.cos(angle), -math.sin(angle)])


def joined_trees(crop: Array, pitch: float, direction: Array | None) -> Array | None:
    """Trees on a grid line up several ways, so this draws each row in. None for any other crop."""
    _, _, stats, centres = cv2.connectedComponentsWithStats((crop > 127).view(np.uint8))
    is_tree = stats[1:, cv2.CC_STAT_WIDTH : cv2.CC_STAT_HEIGHT + 1].max(axis=1) < 1.5 * pitch
    trees = centres[1:][is_tree]
    if len(trees) <= NEIGHBOURS or np.average(is_tree, weights=stats[1:, cv2.CC_STAT_AREA]) < 0.3:
        return None
    distances, near = KDTree(trees).query(trees, range(2, NEIGHBOURS + 2))
    along = row_direction(trees, pitch) if direction is None else direction
    ahead = unit(trees[near] - trees[:, None]) @ along > math.cos(IN_LINE)
    ahead &= distances < 2.5 * np.median(distances[:, 0])
    gaps = distances[np.arange(len(trees)), ahead.argmax(axis=1)]
    if np.mean(ahead.any(axis=1) & (np.abs(gaps / np.median(gaps) - 1) < EVEN)) < 0.5:
        return None
    following = near[np.arange(len(trees)), ahead.argmax(axis=1)]
    draw(joined := crop.copy(), list(np.stack([trees, trees[following]], axis=1)[ahead.any(axis=1)]), (255,), 2)
    return joined
