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
from forestnav_ros.rows.lines import across, at, length_of, look_up, resampled, smoothed, unit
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
        return unit(np.diff(at(self.line[::-1], [self.widths[-1] + 6, 0]), axis=0)[0])


def find_middles(rows: Array) -> list[Middle]:
    """`rows` is True on their centre lines. Each middle ends level with the end of its shorter row."""
    pixels, middles, banks = _ridge(rows)
    if len(pixels) < FEWEST_PIXELS:
        return []
    found = []
    for chain in _chains(pixels):
        line = smoothed(middles[chain], 3)
        widths = np.hypot(*(banks[chain, 0] - banks[chain, 1]).T)
        kept = slice(_overrun(line, widths, banks[chain]), len(line) - _overrun(*_backward(line, widths, banks[chain])))
        if len(line[kept]) >= FEWEST_PIXELS:
            even = resampled(line[kept], STEP)
            widths = np.interp(np.linspace(0, 1, len(even)), np.linspace(0, 1, len(line[kept])), widths[kept])
            found.append(Middle(smoothed(even, 3), widths + 2 * ROW_CAP))
    return found


def _backward(*arrays: Array) -> list[Array]:
    return [array[::-1] for array in arrays]


def _ridge(rows: Array) -> tuple[Array, Array, Array]:
    """The pixels at which the nearest row changes sides; the exact middle there; and both nearest points."""
    nearest = distance_transform_edt(~rows, return_distances=False, return_indices=True)[::-1]
    parts = []
    for dx, dy in ((1, 0), (0, 1)):
        jump = np.abs(nearest[:, dy:, dx:] - nearest[:, : rows.shape[0] - dy, : rows.shape[1] - dx])
        y, x = np.divmod(np.flatnonzero(np.maximum(*jump) > 1), jump.shape[2])  # Faster than np.nonzero.
        pixels = np.column_stack([x, y])
        parts.append((pixels, pixels + np.array([dx, dy]) / 2, nearest[:, y, x].T, nearest[:, y + dy, x + dx].T))
    pixels, between, one, other = map(np.concatenate, zip(*parts, strict=True))
    opposite = (unit(one - between) * unit(other - between)).sum(axis=1) < OPPOSITE
    opposite &= np.hypot(*(one - other).T) < WIDEST
    pixels, between, banks = pixels[opposite], between[opposite], np.stack([one, other], axis=1)[opposite]
    normal = unit(banks[:, 1] - banks[:, 0])
    near_row, step = cv2.dilate(rows.view(np.uint8), np.ones((3, 3), np.uint8)), ALONGSIDE * across(normal)[:, None]
    beside = (look_up(near_row, banks + step) | look_up(near_row, banks - step)).all(axis=1)
    middles = between + normal * ((banks.mean(axis=1) - between) * normal).sum(axis=1, keepdims=True)
    once = np.flatnonzero(beside)[np.unique(pixels[beside] @ (1, rows.shape[1]), return_index=True)[1]]
    return pixels[once], middles[once], banks[once]


def _chains(pixels: Array) -> list[list[int]]:
    """The longest way through each group of pixels that touch, or nearly."""
    pairs = KDTree(pixels).query_pairs(2.1, output_type="ndarray")
    graph = graph_of(pairs, len(pixels), 0.01 + ((pixels[pairs[:, 0]] - pixels[pairs[:, 1]]) ** 2).sum(axis=1))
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
    return [chain for chain in chains if len(chain) >= FEWEST_PIXELS]


def _overrun(line: Array, widths: Array, banks: Array) -> int:
    """How many of the first points lie out beyond the end of either row."""
    skipped = min(widths[0] / 2, length_of(line) / 3)
    inward = unit(np.diff(at(line, [skipped, skipped + widths[0] + 6]), axis=0)[0])
    level = (banks[0] @ inward).max() + ROW_CAP
    return int((line @ inward > level - 0.5).argmax())
