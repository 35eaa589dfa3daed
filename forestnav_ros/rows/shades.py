"""Which of a mask's two shades is the crop."""

from collections.abc import Sequence

import cv2
import numpy as np

from forestnav_ros.errors import InputError
from forestnav_ros.vision.pixels import Array

THIN, NARROW, EVEN, WIDE = 0.25, 1 / 3, 0.44, 0.65
"""Shares of a field that one shade covers."""
AT_TIPS, HARDLY, FLUSH, MOSTLY = 0.01, 0.1, 0.6, 0.75
"""Shares of an outline."""
WHOLE = 0.8
"""A stripe with less than this share of its width has been cut."""
RAGGED = 3
"""Pixels."""
CORNERS = np.ix_([0, -1], [0, -1])


def crop_is_lighter(dark: Array, light: Array) -> bool:
    """The ground hangs together, where the crop is many rows. Where that does not decide, their shapes do."""
    areas = [_pieces(part)[1][1:] for part in (dark, light)]
    shares = [each.max(initial=0) / max(each.sum(), 1) for each in areas]
    lighter = bool(shares[0] > shares[1])
    # Rows that touch, or a fence, can cut the ground in pieces too; but then it goes on round the picture's edge.
    if max(shares) > 0.8 and abs(shares[0] - shares[1]) > 0.1 and _on_edge(light if lighter else dark) < MOSTLY:
        choice = _unless_clipped(dark, light, lighter)
    else:
        choice = _by_shape(dark, light)
    if choice is None:
        raise InputError(
            "either of its shades could be the rows, as their stripes are alike in width and shape; "
            "say which with --crop dark or --crop light"
        )
    return choice


def _unless_clipped(dark: Array, light: Array, lighter: bool) -> bool | None:
    """A collar of the crop's shade round a parcel leaves the lanes in pieces: wide ones, cut off along its outline."""
    pieces = light if lighter else dark
    cover, flush = _in_hull(pieces, dark | light)
    if cover < 0.5 or flush < FLUSH:
        return lighter
    sizes = np.array([(*sorted(cv2.minAreaRect(o)[1]), cv2.contourArea(cv2.convexHull(o))) for o in _outlines(pieces)])
    widths, lengths, areas = sizes[(sizes[:, 1] > 3 * sizes[:, 0]) & (sizes[:, 0] > RAGGED)].T
    if (areas < WHOLE * widths * lengths).any() and _on_edge(pieces) < HARDLY:  # Wedges.
        return False if lighter and cover > WIDE and _on_edge(pieces) < AT_TIPS else None
    if lighter and len(widths) and (np.ptp(lengths) > RAGGED or widths.min() < WHOLE * widths.max()):
        return None
    return lighter


def _by_shape(dark: Array, light: Array) -> bool | None:
    """The first sign that holds for just one shade decides. Stripes of like width from edge to edge give none."""
    known = dark | light
    for is_ground in (_goes_round, _widens, _has_margins):
        if (lighter := is_ground(dark, light)) != is_ground(light, dark):
            # Light stripes on a dark surround are just as likely lanes inside a collar, unless they are narrow.
            return None if lighter and _on_edge(dark) > MOSTLY and _in_hull(light, known)[0] > EVEN else lighter
    # Rows are more often dark, and narrower than lanes. So light ones must be the more plainly narrow.
    return False if _in_hull(dark, known)[0] < NARROW else True if _in_hull(light, known)[0] < THIN else None


def _goes_round(ground: Array, crop: Array) -> bool:
    return _on_edge(ground) > MOSTLY and _on_edge(crop) < HARDLY


def _widens(ground: Array, crop: Array) -> bool:
    """As lanes do round the ends of rows."""
    return bool(np.median(_hollows(ground)) > 3 * _hollows(crop).max() + RAGGED**2)


def _has_margins(ground: Array, crop: Array) -> bool:
    """On both sides of the field, and wider than its stripes."""
    labels, areas = _pieces(ground)
    outer = np.unique(labels[CORNERS])
    if not outer.all() or len(outer) > 2:
        return False
    inner = np.delete(areas, [0, *outer])
    return bool(WHOLE * areas[outer].min() > inner.max(initial=0))


def _hollows(part: Array) -> Array:
    """The area that each piece leaves empty in its convex hull. Ragged edges add as much to one shade as the other."""
    return np.array([cv2.contourArea(cv2.convexHull(o)) - cv2.contourArea(o) for o in _outlines(part)])


def _outlines(part: Array) -> Sequence[Array]:
    return cv2.findContours(part.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]


def _pieces(part: Array) -> tuple[Array, Array]:
    """Each pixel's piece, which is 0 outside the part, and each piece's area."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(part.view(np.uint8), connectivity=8)
    return labels, stats[:, cv2.CC_STAT_AREA]


def _on_edge(part: Array) -> float:
    return float(np.concatenate([part[0], part[-1], part[:, 0], part[:, -1]]).mean())


def _in_hull(part: Array, known: Array) -> tuple[float, float]:
    """The shares that it takes of its convex hull, and of the hull's outline."""
    hull, drawn = cv2.convexHull(np.vstack(_outlines(part))), np.zeros(part.shape, np.uint8)
    cv2.polylines(cv2.fillConvexPoly(drawn, hull, (1,)), [hull], True, (2,))
    beside = cv2.dilate(part.view(np.uint8), np.ones((3, 3), np.uint8))
    return float(part.sum() / np.count_nonzero(known & (drawn > 0))), float(beside[drawn == 2].mean())
