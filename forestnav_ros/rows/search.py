"""A* over a map of the room at each pixel: its distance from the nearest pixel that cannot be driven on."""

import heapq
import math

import numpy as np

from forestnav_ros.rows.lines import across, look_up, resampled
from forestnav_ros.vision.pixels import Array

MOVES = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]
OFF_MIDDLE, HASTE = 8.0, 1.5
"""The extra cost of a step with no room at all, and the weight of the distance that is left."""
SAMPLING, OFF_LATTICE = 0.7, 0.75
"""A line off the lattice is checked every so many pixels, and needs so much more room for corners that it may clip."""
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
    at = np.ascontiguousarray(room).data
    costs, before, done = {start: 0.0}, dict[Pixel, Pixel](), set[Pixel]()
    frontier = [(0.0, start)]
    while frontier:
        x, y = here = heapq.heappop(frontier)[1]
        if here in done:
            continue
        done.add(here)
        if here == goal:
            way = [goal]
            while way[-1] != start:
                way.append(before[way[-1]])
            return way[::-1]
        spare, so_far = at[y, x] - needed - OFF_LATTICE, costs[here]
        stride = 1 << int(math.log2(max(spare / 2.9, 1)))
        left, top = x - x % stride, y - y % stride
        steps = [(left + dx * stride, top + dy * stride) for dx, dy in MOVES]
        for step in [*steps, goal] if math.dist(here, goal) < spare else steps:
            if step in done or (there := at[step[1], step[0]]) < needed:
                continue
            if spare < 1 and (at[y, step[0]] < needed or at[step[1], x] < needed):  # No squeezing between two corners.
                continue
            cost = so_far + math.dist(here, step) * (1 + OFF_MIDDLE * (1 - there / wanted) if there < wanted else 1)
            if cost < costs.get(step, math.inf):
                costs[step], before[step] = cost, here
                heapq.heappush(frontier, (cost + HASTE * math.dist(step, goal), step))
    return None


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
