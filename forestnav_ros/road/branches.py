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
SIDE_ROAD_DEPTH = 0.1
"""Of the picture's width: a shallower bulge is only a ragged edge."""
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
    width = road.shape[1]
    on_left = [width - divider for divider in _side_road(width - right, width - left, width)]
    forks = _forks(road, free, left, right) or [*on_left, *_side_road(left, right, width)]
    forks.sort(key=lambda divider: divider[np.isfinite(divider)].mean())
    branches, columns = [], np.arange(road.shape[1])
    for place in range(len(forks) + 1 if forks else 0):
        # Nearer than a fork its divider is NaN, which bounds nothing, so the branches share the road there.
        outside = [columns < d[:, None] for d in forks[:place]] + [columns >= d[:, None] for d in forks[place:]]
        parting = min(int((~np.isnan(d)).sum()) for d in forks[max(place - 1, 0) : place + 1])
        branches.append(_trace(*edges(road & ~np.any(outside, axis=0)), parting, road.shape[1], camera))
    if not any(branches):
        branches = [_trace(left, right, len(road), road.shape[1], camera)]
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


def _side_road(left: Array, right: Array, width: int) -> list[Array]:
    """A divider, if a way leaves by the picture's right side and the road's edge shows before and after it."""
    rows = np.flatnonzero(right > left)
    leaving = rows[right[rows] == width]
    if not len(leaving) or leaving[0] < rows[0] + MIN_ROWS:
        return []
    # From the row beyond its mouth to where the edge is furthest in, before it comes to the side again.
    top, last = leaving[0] - 1, leaving[np.diff(leaving, append=len(right) + 1) > 1][0]
    nearer = rows[rows > last]
    if len(nearer) < MIN_ROWS:
        return []
    mouth = np.arange(top, nearer[right[nearer].argmin()] + 1)
    edge = np.linspace(right[mouth[0] - 2], right[mouth[-1]], len(mouth))
    if width - edge.max() < SIDE_ROAD_DEPTH * width or (edge - left[mouth]).min() < SIDE_ROAD_DEPTH * width:
        return []
    divider = np.full(len(right), np.nan)
    opening = np.flatnonzero(right[mouth] - edge > SIDE_ROAD_DEPTH * width / 2)[-1] + 1
    divider[:top], divider[mouth[:opening]] = np.inf, edge[:opening]
    return [divider]


def _trace(left: Array, right: Array, parting: int, width: int, camera: Camera) -> Branch | None:
    """Follows the edges up from the nearest road. Offset and heading come from the rows above `parting`."""
    rows = np.flatnonzero(right > left)[::-1]
    near, far = rows[:-1], rows[1:]
    breaks = np.flatnonzero((near - far > 2) | (left[far] > right[near]) | (right[far] < left[near]))
    rows = rows[: breaks[0] + 1] if len(breaks) else rows
    if len(rows) < MIN_ROWS:
        return None
    v, left, right = (rows + 0.5) / len(left), left[rows] / width, right[rows] / width
    usable = np.hypot(*camera.to_ground(np.column_stack([(left + right) / 2, v])).T) < SIGHT * camera.reach
    v, left, right, shared = v[usable], left[usable], right[usable], int(np.count_nonzero(rows[usable] >= parting))
    if len(v) - shared < MIN_ROWS:
        return None

    u, own = (left + right) / 2, np.s_[shared:]
    lean, straight = _straight_centre(v[own], left[own], right[own], camera)
    # The midpoint is the centre, except toward a side on which the road runs off the picture.
    u[own] = np.clip(straight, np.where(left > 0, u, 0)[own], np.where(right < 1, u, 1)[own])
    if shared:
        u[:shared] += np.linspace(0, u[shared] - u[shared - 1], shared)  # Eases from the shared road into the branch.
    u = cv2.blur(u[:, None], (1, MIN_ROWS), borderType=cv2.BORDER_REPLICATE)[:, 0]

    points = camera.to_ground(np.column_stack([np.append(u, straight[[0, -1]]), np.append(v, v[own][[0, -1]])]))
    if not np.isfinite(points).all():
        return None
    (x0, y0), (x1, y1) = points[-2:].tolist()
    heading = math.atan2(y1 - y0, x1 - x0)
    offset = y0 * math.cos(heading) - x0 * math.sin(heading)
    return Branch(v, left, right, u, points[:-2].astype(np.float32), offset, heading, lean)


def _straight_centre(v: Array, left: Array, right: Array, camera: Camera) -> tuple[float, Array]:
    """The line that best fits the near road's centre: its lean, and its column in each row."""
    u, whole, enough = (left + right) / 2, (left > 0) & (right < 1), max(MIN_ROWS, len(v) // 4)
    if np.count_nonzero(whole) >= max(MIN_ROWS, len(v) // 2):
        return _fit(v[whole], u[whole], v)
    # A low camera sees both edges only far off, if at all. The centre there is joined to the direction of one edge.
    far = whole if whole.any() else np.arange(len(v)) >= len(v) - MIN_ROWS
    anchor, other = np.array([u[far].mean(), v[far].mean()]), np.array([0.5, v[0] + 0.1])
    edge, seen = max((left, left > 0), (right, right < 1), key=lambda side: int(side[1].sum()))
    if np.count_nonzero(seen) >= enough:
        ends = v[seen][[0, -1]]
        start, end, centre = camera.to_ground(
            np.vstack([np.column_stack([_fit(v[seen], edge[seen], ends)[1], ends]), anchor])
        )
        if abs(end[1] - start[1]) < end[0] - start[0]:  # An edge that runs across the view is the road's end.
            other = camera.to_pixels((centre + (end - start) / 10)[None])[0]
    columns, rows = np.column_stack([anchor, other])
    return _fit(rows, columns, v)


def _fit(v: Array, u: Array, at: Array) -> tuple[float, Array]:
    """By least squares, over the nearer two thirds of the points."""
    count = max(MIN_ROWS, 2 * len(v) // 3)
    v, u = v[:count], u[:count]
    apart = v - v.mean()
    lean = float(apart @ u / max(apart @ apart, 1e-12))
    return lean, u.mean() + lean * (at - v.mean())
