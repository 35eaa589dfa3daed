"""Tells a page of text from a mask, since its lines lie just as rows do."""

import cv2
import numpy as np
from scipy.spatial import KDTree

from forestnav_ros.rows.hough import row_direction
from forestnav_ros.rows.lines import across
from forestnav_ros.vision.pixels import Array

SMALLEST, LONGEST, FEWEST = 4, 6, 40
"""A letter's width in pixels, the length of letters that touch in their widths, and the letters on a page."""
HOLLOW = 0.72
"""Many letters fill less than this share of their convex hull, where a plant fills nearly all of it."""
TALL = 0.6
"""A letter is at least this share as tall as it is wide, where the scraps of a thin row lie along it."""
OF_THE_INK, ON_THE_LINE = 0.15, 0.45
"""The least shares: of all outline that hollow letters have, and of them that stand level with both neighbours."""


def is_writing(ink: Array) -> bool:
    """A noisy mask has hollow pieces too, but they do not stand on a line as letters do."""
    outlines = cv2.findContours(ink.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    letters = [outline[:, 0] for outline in outlines if len(outline) > 2 * SMALLEST and _is_hollow_letter(outline)]
    if len(letters) < FEWEST or sum(map(len, letters)) < OF_THE_INK * sum(map(len, outlines)):
        return False
    centres = np.array([letter.mean(axis=0) for letter in letters])
    size = float(np.median([np.ptp(letter, axis=0).max() for letter in letters]))
    along = row_direction(centres, size)
    upright = across(along)
    edges = np.array([(heights.min(), heights.max()) for heights in (letter @ upright for letter in letters)])
    if np.median(np.diff(edges)[:, 0] - TALL * np.array([np.ptp(letter @ along) for letter in letters])) < 0:
        return False
    # Distances across the lines count for more, so that a letter's neighbours are those on its own line.
    places = np.column_stack([centres @ along, 10 * centres @ upright])
    neighbours = KDTree(places).query(places, [2, 3])[1]
    level = (np.abs(edges[neighbours] - edges[:, None]) < 0.5 + size / 40).all(axis=1)
    return bool(level.mean(axis=0).max() > ON_THE_LINE)


def _is_hollow_letter(outline: Array) -> bool:
    width, length = sorted(side + 1 for side in cv2.minAreaRect(outline)[1])
    return width >= SMALLEST and length < LONGEST * width and _area(outline) < HOLLOW * _area(cv2.convexHull(outline))


def _area(outline: Array) -> float:
    """With the outer halves of the pixels that it runs through."""
    return cv2.contourArea(outline) + cv2.arcLength(outline, closed=True) / 2 + 1
