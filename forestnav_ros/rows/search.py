"""A* over a map of the room at each pixel: its distance from the nearest pixel that cannot be driven on."""

import math
from functools import lru_cache
from heapq import heappop, heappush

import numpy as np

from forestnav_ros.rows.lines import across, look_up, resampled
from forestnav_ros.vision.pixels import Array

MOVES = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]
OFF_MIDDLE, HASTE = 8.0, 1.5
"""The extra cost of a step with no room at all, and the weight of the distance that is left."""
SAMPLING, OFF_LATTICE = 0.7, 0.75
"""A line off the lattice is checked every so many pixels, and needs so much more room for corners that it may clip."""
STRIDE_ROOM = 2.9
"""A stride needs this many times its length to spare, as a step from off the lattice may be 2√2 strides long."""
SETTLED = -1.0
"""Stands for the cost of a pixel that the search has finished with."""
Pixel = tuple[int, int]


def room_along(room: Array, line: Array) -> float:
    """The least room that the line is sure to have."""
    return float(look_up(room, resampled(line, SAMPLING)).min()) - OFF_LATTICE


def search(room: Array, start: Array, goal: Array, needed: float, wanted: float) -> Array | None:
    """A way that has the `needed` room everywhere, and the `wanted` room where it can. `room` is 0 round its edge."""
    pixels = _a_star(room, _pixel(start), _pixel(goal), needed, wanted)
    if pixels is None:
        return None
    return np.vstack([start, _straightened(room, np.array(pixels, float), needed, wanted), goal])


def _pixel(point: Array) -> Pixel:
    return int(point[0] + 0.5), int(point[1] + 0.5)


def _a_star(room: Array, start: Pixel, goal: Pixel, needed: float, wanted: float) -> list[Pixel] | None:
    """It strides on a coarser lattice where there is room to spare, so that a finer map costs little more."""
    rooms, width, (goal_x, goal_y) = room.ravel().data, room.shape[1], goal
    first, last = (y * width + x for x, y in (start, goal))
    costs, before, frontier = {first: 0.0}, dict[int, int](), [(0.0, *start)]
    cost_of, inf, hypot = costs.get, math.inf, math.hypot  # The loop below is most of the time of a slow plan.
    while frontier:
        _, x, y = heappop(frontier)
        if (so_far := costs[here := y * width + x]) == SETTLED:
            continue
        if here == last:
            way = [last]
            while way[-1] != first:
                way.append(before[way[-1]])
            return [(pixel % width, pixel // width) for pixel in reversed(way)]
        costs[here], spare = SETTLED, rooms[here] - needed - OFF_LATTICE
        stride = 1 << int(math.log2(spare / STRIDE_ROOM)) if spare > STRIDE_ROOM else 1
        moves = _moves(stride, x % stride, y % stride, width)
        if (left := hypot(goal_x - x, goal_y - y)) < spare:
            moves = [*moves, (goal_x - x, goal_y - y, last - here, left)]
        for dx, dy, offset, length in moves:
            if (known := cost_of(step := here + offset, inf)) <= so_far or (there := rooms[step]) < needed:
                continue
            if spare < 1 and (rooms[here + dx] < needed or rooms[step - dx] < needed):  # No squeezing between corners.
                continue
            cost = so_far + (length * (1 + OFF_MIDDLE * (1 - there / wanted)) if there < wanted else length)
            if cost < known:
                costs[step], before[step] = cost, here
                heappush(frontier, (cost + HASTE * hypot(goal_x - x - dx, goal_y - y - dy), x + dx, y + dy))
    return None


@lru_cache(maxsize=4096)
def _moves(stride: int, past_x: int, past_y: int, width: int) -> list[tuple[int, int, int, float]]:
    """From so far past a point of the lattice to the eight round that: x, y, offset in the flat map, and length."""
    steps = ((dx * stride - past_x, dy * stride - past_y) for dx, dy in MOVES)
    return [(dx, dy, dy * width + dx, math.hypot(dx, dy)) for dx, dy in steps]


def _straightened(room: Array, way: Array, needed: float, wanted: float) -> Array:
    """Drops each corner that it can without giving up much room."""
    bends = np.flatnonzero(np.abs(np.diff(way, 2, axis=0)).any(axis=1)) + 1
    rooms, indices = look_up(room, way).tolist(), [0, *bends.tolist(), len(way) - 1]
    corners, kept, spans = way[indices], [0], [(0, len(indices) - 1)]
    while spans:
        first, last = spans.pop()
        passed = rooms[indices[first] : indices[last] + 1]
        enough = max(needed, 0.85 * min(*passed, wanted) - 1)
        has_room = min(passed[0], passed[-1]) - OFF_LATTICE >= enough
        if last - first < 2 or (has_room and room_along(room, corners[[first, last]]) >= enough):
            kept.append(last)
        elif max(passed) - OFF_LATTICE < enough:
            kept += range(first + 1, last + 1)
        else:
            aside = (corners[first + 1 : last] - corners[first]) @ across(corners[last] - corners[first])
            furthest = first + 1 + int(np.abs(aside).argmax())
            spans += [(furthest, last), (first, furthest)]
    return corners[kept]
