"""The lines that run midway between two rows, however they curve."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from scipy.ndimage import distance_transform_edt
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial import KDTree

from forestnav_ros.rows.clusters import graph_of
from forestnav_ros.rows.lines import across, dot, heading, length_of, look_up, resampled, smoothed, unit
from forestnav_ros.vision.pixels import Array

OPPOSITE = math.cos(math.radians(135))
"""Over 120°, so that no three such lines can meet."""
ALONGSIDE = 4.0
"""A row goes on for this many pixels beside its lane, where a row's end that faces a headland does not."""
FEWEST_PIXELS, STEP, WIDEST = 5, 2.0, 120.0
EVEN = 0.15
"""The share by which a lane's width may vary without any cause."""
ROW_CAP = 0.7
"""How far the network draws a row past its end."""


@dataclass(frozen=True)
class Middle:
    line: Array
    widths: Array
    """From row to row, at each point."""

    def reversed(self) -> "Middle":
        return Middle(self.line[::-1], self.widths[::-1])

    def without_swerve(self) -> "Middle":
        """Without a last stretch of another width, as where it bends round an obstacle or into a gap."""
        tail = self.widths[-min(round(4 * np.median(self.widths) / STEP), len(self.widths)) :]
        even = np.flatnonzero(np.abs(self.widths / np.median(tail) - 1) < EVEN)
        kept = max(even.max(initial=0) + 1, len(self.widths) - len(tail) // 2, 2)
        return Middle(self.line[:kept], self.widths[:kept])

    @cached_property
    def outward(self) -> Array:
        """The direction in which it leaves its last point."""
        return heading(self.line[::-1], self.widths[-1] + 6, 0)


def find_middles(rows: Array) -> list[Middle]:
    """`rows` is True on their centre lines. Each middle ends level with the end of its shorter row."""
    pixels, middles, banks = _ridge(rows)
    if len(pixels) < FEWEST_PIXELS:
        return []
    found = []
    for chain in _chains(pixels):
        line, own = smoothed(middles[chain], 3), banks[chain]
        widths = np.hypot(*(own[:, 0] - own[:, 1]).T)
        kept = slice(_overrun(line, widths, own), len(line) - _overrun(line[::-1], widths[::-1], own[::-1]))
        if len(line[kept]) >= FEWEST_PIXELS:
            even = resampled(line[kept], STEP)
            widths = np.interp(np.linspace(0, 1, len(even)), np.linspace(0, 1, len(line[kept])), widths[kept])
            found.append(Middle(smoothed(even, 3), widths + 2 * ROW_CAP))
    return found


def _ridge(rows: Array) -> tuple[Array, Array, Array]:
    """The pixels at which the nearest row changes sides; the exact middle there; and both nearest points."""
    nearest = distance_transform_edt(~rows, return_distances=False, return_indices=True)
    parts = _changes_of_side(nearest, 1, 0), _changes_of_side(nearest, 0, 1)
    pixels, between, banks = map(np.concatenate, zip(*parts, strict=True))
    normal = unit(banks[:, 1] - banks[:, 0])
    near_row, step = cv2.dilate(rows.view(np.uint8), np.ones((3, 3), np.uint8)), ALONGSIDE * across(normal)[:, None]
    beside = (look_up(near_row, banks + step) | look_up(near_row, banks - step)).all(axis=1)
    middles = between + normal * dot((banks[:, 0] + banks[:, 1]) / 2 - between, normal)[:, None]
    once = np.flatnonzero(beside)[np.unique(pixels[beside] @ (1, rows.shape[1]), return_index=True)[1]]
    return pixels[once], middles[once], banks[once]


def _changes_of_side(nearest: Array, dx: int, dy: int) -> tuple[Array, Array, Array]:
    """Pixels whose nearest row lies opposite to their neighbour's; the points between the two; and both banks."""
    _, height, width = nearest.shape
    jump_y, jump_x = (cv2.absdiff(axis[dy:, dx:], axis[: height - dy, : width - dx]) > 1 for axis in nearest)
    y, x = np.divmod(np.flatnonzero(jump_y | jump_x), width - dx)  # Faster than np.nonzero.
    # These have a row for each point, but lie in memory column by column, which NumPy works through far faster.
    pixels, flat = np.array([x, y]).T, nearest.reshape(2, -1)
    one, other = (flat.take(y * width + x + step, axis=1)[::-1].T for step in (0, dy * width + dx))
    between = pixels + np.array([dx, dy]) / 2
    opposite = (dot(unit(one - between), unit(other - between)) < OPPOSITE) & (np.hypot(*(one - other).T) < WIDEST)
    return pixels[opposite], between[opposite], np.stack([one[opposite], other[opposite]], axis=1)


def _chains(pixels: Array) -> list[Array]:
    """The longest way through each group of pixels that touch, or nearly."""
    pairs = KDTree(pixels).query_pairs(2.1, output_type="ndarray")
    steps = pixels.take(pairs[:, 0], axis=0) - pixels.take(pairs[:, 1], axis=0)
    graph = graph_of(pairs, len(pixels), 0.01 + dot(steps, steps))
    _, groups = connected_components(graph, directed=False)
    _, tips, sizes = np.unique(groups, return_index=True, return_counts=True)
    for _ in range(2):
        distances, before, _ = dijkstra(graph, False, tips, return_predecessors=True, min_only=True)
        tips = np.lexsort((distances, groups))[sizes.cumsum() - 1]
    chains, previous = [], before.tolist()
    for tip in tips[sizes >= FEWEST_PIXELS].tolist():
        chains.append(chain := [tip])
        while previous[chain[-1]] >= 0:
            chain.append(previous[chain[-1]])
    return [np.array(chain) for chain in chains if len(chain) >= FEWEST_PIXELS]


def _overrun(line: Array, widths: Array, banks: Array) -> int:
    """How many of the first points lie out beyond the end of either row."""
    skipped = min(widths[0] / 2, length_of(line) / 3)
    inward = heading(line, skipped, skipped + widths[0] + 6)
    level = (banks[0] @ inward).max() + ROW_CAP
    return int((line @ inward > level - 0.5).argmax())
