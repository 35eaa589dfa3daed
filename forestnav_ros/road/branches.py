"""From a road mask to its edges and centre lines. A grass strip or a puddle is part of the road; a fork splits it."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from forestnav_ros.vision.camera import Camera
from forestnav_ros.vision.pixels import Array

LOOK_AHEAD = 0.75
"""Of the picture's height, from the top."""
MIN_AREA = 0.004
"""Of the picture: less road than this in one piece is a speck, and a smaller gap in the road is no fork."""
FORK_OPENING = 0.2
"""A fork's gap takes this much more of the span at its far end. A strip keeps its share, whatever the perspective."""
MIN_ROWS = 5
SIGHT = 4
"""In camera reaches. Past one reach the distance of a point is rough, but its bearing stays right."""


@dataclass(frozen=True)
class Branch:
    """One way on, from near to far. Pixels are shares of the picture's size. Positive is to the left."""

    rows: Array
    left: Array
    right: Array
    centre: Array
    line: Array
    """The centre on the ground, in metres in the base frame."""
    offset: float
    """From the rover to the centre line, in metres."""
    heading: float
    """Of the road from the rover's own, in radians."""
    lean: float
    """How far the centre line moves left in the picture for each share of its height."""


def without_specks(road: Array) -> Array:
    _, labels, stats, _ = cv2.connectedComponentsWithStats(road.view(np.uint8))
    large = stats[:, cv2.CC_STAT_AREA] >= MIN_AREA * road.size
    large[0] = False
    return road if large[1:].all() else large[np.asarray(labels, int)]


def edges(mask: Array) -> tuple[Array, Array]:
    """For each row, its first column and the one past its last. They are equal in an empty row."""
    left = mask.argmax(axis=1)
    return left, np.where(mask.any(axis=1), mask.shape[1] - mask[:, ::-1].argmax(axis=1), left)


def centre_ahead(road: Array) -> float | None:
    (left,), (right,) = edges(road[None, int(LOOK_AHEAD * len(road))])
    return float(left + right) / 2 / road.shape[1] if right > left else None


def find_branches(road: Array, free: Array, camera: Camera) -> list[Branch]:
    """From left to right."""
    left, right = edges(road)
    forks = sorted(_forks(road, free, left, right), key=lambda divider: np.nanmean(divider[np.isfinite(divider)]))
    if not forks:
        branches = [_trace(left, right, len(road), road.shape[1], camera)]
    else:
        branches, columns = [], np.arange(road.shape[1])
        for place in range(len(forks) + 1):
            # Nearer than a fork its divider is NaN, which bounds nothing, so the branches share the road there.
            outside = [columns < d[:, None] for d in forks[:place]] + [columns >= d[:, None] for d in forks[place:]]
            parting = min(int((~np.isnan(d)).sum()) for d in forks[max(place - 1, 0) : place + 1])
            branches.append(_trace(*edges(road & ~np.any(outside, axis=0)), parting, road.shape[1], camera))
    return [branch for branch in branches if branch]


def _forks(road: Array, free: Array, left: Array, right: Array) -> list[Array]:
    """For each gap that parts two ways, the column in each row that divides them."""
    columns = np.arange(road.shape[1])
    gaps = (left[:, None] <= columns) & (columns < right[:, None]) & ~road
    if np.count_nonzero(gaps) < MIN_AREA * road.size:
        return []
    _, labels, stats, _ = cv2.connectedComponentsWithStats(gaps.view(np.uint8), connectivity=4)
    dividers = []
    for label, (_, top, _, height, area) in enumerate(stats[1:].tolist(), 1):
        if area < MIN_AREA * road.size or height < MIN_ROWS:
            continue
        rows, above = slice(top, top + height), max(top - 1, 0)
        gap = labels[rows] == label
        if road[above, gap[0]].all():
            continue  # The road closes again beyond it.
        start, end = edges(gap)
        share, third = (end - start) / (right - left)[rows], height // 3
        if share[:third].mean() - share[-third:].mean() > FORK_OPENING or free[rows][gap].mean() < 0.5:
            divider = np.full(len(road), np.nan)
            divider[rows] = (start + end) / 2
            divider[:top] = np.inf if left[above] + right[above] < start[0] + end[0] else -np.inf
            dividers.append(divider)
    return dividers


def _trace(left: Array, right: Array, parting: int, width: int, camera: Camera) -> Branch | None:
    """Follows the edges up from the nearest road. Offset and heading come from the rows above `parting`."""
    rows = np.flatnonzero(right > left)[::-1]
    near, far = rows[:-1], rows[1:]
    breaks = np.flatnonzero((near - far > 2) | (left[far] >= right[near]) | (right[far] <= left[near]))
    rows = rows[: breaks[0] + 1] if len(breaks) else rows
    if len(rows) < MIN_ROWS:
        return None
    v, u = (rows + 0.5) / len(left), (left[rows] + right[rows]) / (2 * width)
    distance = np.hypot(*camera.to_ground(np.stack([u, v], axis=1)).T)
    usable = distance < SIGHT * camera.reach
    rows, u, v = rows[usable], u[usable], v[usable]
    if len(rows) < MIN_ROWS:
        return None

    # Where the road runs off the side of the picture its midpoint is not its centre, so whole rows speak for those.
    own, whole = rows < parting, (left[rows] > 0) & (right[rows] < width)
    fitted = next(np.flatnonzero(c) for c in (own & whole, own, rows >= 0) if np.count_nonzero(c) >= MIN_ROWS)
    fitted = fitted[: max(MIN_ROWS, 2 * len(fitted) // 3)]
    mean_u, mean_v = u[fitted].mean(), v[fitted].mean()
    lean = float((v[fitted] - mean_v) @ (u[fitted] - mean_u) / np.square(v[fitted] - mean_v).sum())
    straight = mean_u + lean * (v - mean_v)
    if whole[fitted].all():
        # The centre can only lie toward a side on which the road is cut off.
        lowest, highest = np.where(left[rows] > 0, u, -np.inf), np.where(right[rows] < width, u, np.inf)
        u = np.where(own, np.clip(straight, lowest, highest), u)

    ends = fitted[[0, -1]]
    points = camera.to_ground(np.stack([np.append(u, straight[ends]), np.append(v, v[ends])], axis=1))
    if not np.isfinite(points).all():
        return None
    (x0, y0), (x1, y1) = points[-2:].tolist()
    heading = math.atan2(y1 - y0, x1 - x0)
    offset = y0 * math.cos(heading) - x0 * math.sin(heading)
    line = points[:-2].astype(np.float32)
    return Branch(v, left[rows] / width, right[rows] / width, u, line, offset, heading, lean)
