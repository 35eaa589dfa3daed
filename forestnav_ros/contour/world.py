"""The paper's world: Perlin terrain with water and steps too steep to take, and a goal ten cells away."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from forestnav_ros.contour.chassis import Chassis
from forestnav_ros.contour.view import LENGTHS, MOVES, REACH
from forestnav_ros.errors import SettingsError
from forestnav_ros.vision.pixels import Array

SIZE, GOAL_DISTANCE, STEPS = 50, 10, 30
OCTAVES = (10.0, 1.0), (5.0, 0.5)
"""The width in cells, and the share of the height, of each layer of noise."""
WATER, STEEP = 0.2, 0.2
"""The share of the cells that are under water, and of the dry slopes that are past the chassis's climb limit."""
EVOLUTION_SEEDS = 10**9
"""Evolution's maps have seeds from here on, which `contour evaluate` cannot be given."""
ATTEMPTS = 200
_OFFSETS = np.indices((2 * GOAL_DISTANCE + 1,) * 2).reshape(2, -1).T - GOAL_DISTANCE
_RING = _OFFSETS[np.hypot(*_OFFSETS.T).round() == GOAL_DISTANCE]


@dataclass(frozen=True)
class Maps:
    """A row of each array for each map. Places are x and y, in cells."""

    heights: Array
    """In cell widths, by y and then x, with a border of `REACH` cells. Water and the border are NaN."""
    starts: Array
    goals: Array
    blocked: Array
    """Whether the straight line cannot be driven."""
    least_energy: Array
    best_paths: list[Array]

    def __len__(self) -> int:
        return len(self.starts)


def make_maps(seeds: Iterable[int], chassis: Chassis) -> Maps:
    *arrays, paths = zip(*(_make_map(seed, chassis) for seed in seeds), strict=True)
    heights, starts, goals, blocked, least_energy = map(np.array, arrays)
    return Maps(heights, starts, goals, blocked, least_energy, list(paths))


def perlin(rng: np.random.Generator, size: int, width: float) -> Array:
    """Gradient noise: a random direction at every `width` cells, and a smooth blend of the ramps that they give."""
    angles = rng.uniform(0, 2 * np.pi, (int(size / width) + 3,) * 2)
    places = np.arange(size)[:, None] / width + rng.random(2)
    offsets = places[:, None] - np.arange(len(angles))[:, None]
    near = np.maximum(1 - np.abs(offsets), 0)
    (wx, wy), (dx, dy) = np.moveaxis(near**3 * (near * (6 * near - 15) + 10), 2, 0), np.moveaxis(offsets, 2, 0)
    return np.asarray(wy @ np.cos(angles) @ (wx * dx).T + (wy * dy) @ np.sin(angles) @ wx.T)


def toward(offsets: Array) -> Array:
    """The move that points most nearly along each offset."""
    return np.asarray(np.rint(np.arctan2(offsets[..., 1], offsets[..., 0]) * 4 / np.pi).astype(int) % len(MOVES))


def _make_map(seed: int, chassis: Chassis) -> tuple[Array, Array, Array, bool, float, Array]:
    """The best path fits in the steps allowed. An even seed's straight line is blocked; an odd one's is as it falls."""
    rng = np.random.default_rng([seed, 8])
    heights = sum(share * perlin(rng, SIZE, width) for width, share in OCTAVES)
    heights = np.pad(np.where(heights < np.quantile(heights, WATER), np.nan, heights), REACH, constant_values=np.nan)
    slopes = _slopes(heights)
    heights = (heights * chassis.climb / np.quantile(slopes[slopes > 0], 1 - STEEP)).astype(np.float32)
    slopes = _slopes(heights)
    possible = chassis.can_take(slopes)
    graph = _graph(possible, chassis.energy(slopes, LENGTHS))
    for _ in range(ATTEMPTS):
        start = rng.integers(GOAL_DISTANCE, SIZE - GOAL_DISTANCE, 2)
        if not possible[start[1], start[0]].any():
            continue
        energies, before = dijkstra(graph, indices=start @ (1, SIZE), return_predecessors=True)
        for goal in start + rng.permutation(_RING)[:8]:
            if np.isfinite(energy := energies[goal @ (1, SIZE)]):
                blocked, path = _is_blocked(possible, start, goal), _path(before, goal)
                if len(path) <= STEPS + 1 and (blocked or seed % 2):
                    return heights, start, goal, blocked, energy, path
    raise SettingsError(
        f"this chassis can reach no goal on map {seed}: its drop limit is too far below its climb limit"
    )


def _slopes(heights: Array) -> Array:
    """Of each move from each cell."""
    shifted = [heights[y : y + SIZE, x : x + SIZE] for x, y in MOVES + REACH]
    return np.asarray((np.stack(shifted, axis=-1) - heights[REACH:-REACH, REACH:-REACH, None]) / LENGTHS)


def _graph(possible: Array, energies: Array) -> csr_array:
    cells, moves = np.divmod(np.flatnonzero(possible), len(MOVES))
    ends, pointers = cells + (MOVES @ (1, SIZE))[moves], np.searchsorted(cells, np.arange(SIZE**2 + 1))
    parts = energies[possible].astype(float), ends.astype(np.int32), pointers.astype(np.int32)
    return csr_array(parts, (SIZE**2, SIZE**2))


def _path(before: Array, goal: Array) -> Array:
    cells = [int(goal @ (1, SIZE))]
    while before[cells[-1]] >= 0:
        cells.append(before[cells[-1]])
    return np.column_stack(np.divmod(cells[::-1], SIZE)[::-1])


def _is_blocked(possible: Array, place: Array, goal: Array) -> bool:
    while (place != goal).any():
        move = toward(goal - place)
        if not possible[place[1], place[0], move]:
            return True
        place = place + MOVES[move]
    return False
