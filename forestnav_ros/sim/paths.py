"""The shortest free path, by the true world."""

import math

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from forestnav_ros.sim.obstacles import Obstacles
from forestnav_ros.vision.pixels import Array

CORNERS = 12
_ANGLES = np.arange(CORNERS) * math.tau / CORNERS
_OUTWARD = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
GRAZING = 1e-6


def length_of(path: Array) -> float:
    return float(np.hypot(*np.diff(path, axis=0).T).sum())


def shortest_path(obstacles: Obstacles, start: Array, end: Array, clearance: float) -> Array | None:
    """The corners of the shortest way for a disc of radius `clearance`, or None if there is no way.

    It is found among only those obstacles that an earlier answer ran into, until an answer runs into none.
    """
    ends = np.array([start, end], float)
    room = np.minimum(clearance, obstacles.gaps(ends).min(axis=0))  # A path may begin or end nearer than that.
    path, heeded = ends, np.zeros(len(obstacles), bool)
    while (hit := (obstacles.gaps_along(path[:-1], path[1:]) < room - GRAZING).any(axis=0) & ~heeded).any():
        heeded |= hit
        if (found := _around(obstacles[heeded], room[heeded], ends)) is None:
            return None
        path = found
    return path


def _around(obstacles: Obstacles, room: Array, ends: Array) -> Array | None:
    """Over the lines that touch polygons drawn round the obstacles."""
    is_log = (obstacles.start != obstacles.end).any(axis=1)
    centres = np.vstack([obstacles.start, obstacles.end[is_log]])
    radii = (obstacles.radius + room)[np.r_[: len(obstacles), np.flatnonzero(is_log)]] / math.cos(math.pi / CORNERS)
    corners = (centres[:, None] + radii[:, None, None] * _OUTWARD).reshape(-1, 2)
    points, outward = np.vstack([ends, corners]), np.vstack([0 * ends, np.tile(_OUTWARD, (len(centres), 1))])

    dx, dy = (axis[None] - axis[:, None] for axis in points.T)
    lengths = np.hypot(dx, dy)
    touching = np.abs(dx * outward[:, :1] + dy * outward[:, 1:]) <= lengths * (math.sin(math.pi / CORNERS) + 1e-6)
    a, b = np.nonzero(np.triu(touching & touching.T, 1))
    for number in range(len(obstacles)):
        free = obstacles[number : number + 1].gaps_along(points[a], points[b])[:, 0] >= room[number] - GRAZING
        a, b = a[free], b[free]
    graph = coo_array((lengths[a, b] + 1e-9, (a.astype(np.int32), b.astype(np.int32))), lengths.shape)
    distances, before = dijkstra(graph, directed=False, indices=1, return_predecessors=True)
    if math.isinf(distances[0]):
        return None
    order = [0]
    while order[-1] != 1:
        order.append(before[order[-1]])
    return np.asarray(points[order])
