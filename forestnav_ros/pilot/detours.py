"""What it costs to reach a point round the obstacles nearby, for each heading that the rover might set off on.

Costs are in metres. Ground counts for more the nearer it lies to an obstacle, and unseen ground counts as open.
"""

import math
from functools import cache

import cv2
import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.pilot.surroundings import Surroundings
from forestnav_ros.robot import Footprint
from forestnav_ros.vision.pixels import Array

HALF = 30
SIDE = 2 * HALF + 1
FINER = 2
"""Clearance is measured on the obstacles' own cells, and ways are found on every second one."""
COMFORT = 0.25
"""Room beyond the margin that is worth a detour."""
TIGHT, BLOCKED = 3.0, 40.0
"""What a metre costs at the margin, and through an obstacle."""
WORST_GROUND = 6.0
"""What the worst ground adds to that."""
STRAIGHTS = np.arange(1, 33)
"""In cells: how far the rover may keep to its first heading."""
FOR_STRAIGHT = 0.05
"""Taken off each metre of that, so that of equal ways the one that is straight for longest wins."""


def is_in_the_way(obstacles: Array, target: Array, footprint: Footprint, margin: float, within: float) -> bool:
    """Whether any lies near enough to the straight line to be worth a detour."""
    along, aside = Odometry(0, 0, math.atan2(target[1], target[0])).to_base(obstacles).T
    ahead = (along > 0) & (along < min(math.hypot(*target), within))
    return bool((np.abs(aside[ahead]) < footprint.width / 2 + margin + COMFORT).any())


def detour_costs(around: Surroundings, target: Array, headings: Array, footprint: Footprint, margin: float) -> Array:
    obstacles, costly, cell = around.solid, around.costly, around.resolution
    # The grid faces the target, so that its own axes favour neither side.
    facing, distance = Odometry(0, 0, math.atan2(target[1], target[0])), math.hypot(*target)
    prices = _prices(facing.to_base(obstacles) / cell, cell, footprint.width / 2 + margin)
    if len(costly):
        under_the_rover = (round(footprint.width / cell) | 1,) * 2
        prices += WORST_GROUND * cv2.blur(
            cv2.dilate(_drawn(facing.to_base(costly[:, :2]) / cell, costly[:, 2]), np.ones((2, 2))), under_the_rover
        )
    to_go = _to_go(prices[::FINER, ::FINER], distance / cell / FINER) * cell * FINER

    turned = (headings - facing.yaw)[:, None]
    x, y = ((FINER * HALF + STRAIGHTS * part(turned)).astype(np.float32) for part in (np.cos, np.sin))
    so_far = (cv2.remap(prices, x, y, cv2.INTER_LINEAR) - FOR_STRAIGHT).cumsum(axis=1) * cell
    totals = so_far + cv2.remap(to_go, x / FINER, y / FINER, cv2.INTER_LINEAR)
    least = min(1.5 * footprint.length, distance, STRAIGHTS[-1] * cell)
    return np.asarray(totals[:, STRAIGHTS * cell >= least].min(axis=1))


def _drawn(points: Array, values: Array) -> Array:
    """On the finer grid."""
    side = FINER * (SIDE - 1) + 1
    cells, picture = (points + side / 2).astype(int), np.zeros((side, side), np.float32)
    inside = ((cells >= 0) & (cells < side)).all(axis=1)
    picture[cells[inside, 1], cells[inside, 0]] = values[inside]
    return picture


def _prices(obstacles: Array, cell: float, least_room: float) -> Array:
    free = (_drawn(obstacles, np.ones(len(obstacles))) == 0).view(np.uint8)
    spare = np.minimum(cv2.distanceTransform(free, cv2.DIST_L2, cv2.DIST_MASK_5), SIDE) * cell - least_room
    prices = (
        1 + (TIGHT - 1) * np.clip(1 - spare / COMFORT, 0, 1) ** 2 + BLOCKED * np.clip(-spare / least_room * 3, 0, 1)
    )
    return np.asarray(prices, np.float32)


def _to_go(prices: Array, distance: float) -> Array:
    """From each cell to a target so many cells along x. From the grid's edge, the way is taken to be straight."""
    starts, ends, lengths, pointers, edge = _graph()
    flat, x, y = prices.ravel().astype(float), ends[len(starts) :] % SIDE - HALF, ends[len(starts) :] // SIDE - HALF
    weights = np.concatenate(
        [lengths * (flat[starts] + flat[ends[: len(starts)]]) / 2, np.hypot(distance - x, y) + 1e-6]
    )
    source = edge if distance >= HALF else HALF * SIDE + HALF + round(distance)
    found = dijkstra(csr_array((weights, ends, pointers), (edge + 1, edge + 1)), indices=source)[:edge]
    return np.asarray(found.reshape(SIDE, SIDE) - found[HALF * SIDE + HALF], np.float32)


@cache
def _graph() -> tuple[Array, Array, Array, Array, int]:
    """Each cell is joined to 16 others. One more node is joined to every cell on the edge."""
    steps = np.array([(x, y) for x in range(-2, 3) for y in range(-2, 3) if math.gcd(x, y) == 1])
    cells = np.indices((SIDE, SIDE)).reshape(2, -1).T
    reached = cells[:, None] + steps
    starts, step = np.nonzero(((reached >= 0) & (reached < SIDE)).all(axis=2))
    on_edge = np.flatnonzero(np.abs(cells - HALF).max(axis=1) == HALF)
    ends = np.concatenate([reached[starts, step] @ (SIDE, 1), on_edge]).astype(np.int32)
    pointers = np.cumsum([0, *np.bincount(starts), len(on_edge)]).astype(np.int32)
    return starts, ends, np.hypot(*steps[step].T), pointers, SIDE**2
