"""The waypoint network, run over a mask of any size in tiles."""

from dataclasses import dataclass
from itertools import product
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial import KDTree

from forestnav_ros.vision.network import Network
from forestnav_ros.vision.pixels import Array

CELL = 4
OUTPUTS = 3 + CELL**2
"""For each cell: a waypoint's confidence and its offsets in x and y, then whether a row runs through each pixel."""
REACH = 6.0
"""Pixels from a cell's centre, at an offset of 1."""
PITCHES = (11.0, 18.0)
"""A mask is scaled until it has from so few to so many pixels from row to row."""
TILE, HALO = 384, 40
THRESHOLD, SUPPRESSED_WITHIN = 0.2, 4.0


@dataclass(frozen=True)
class Prediction:
    """What the network makes of a mask."""

    waypoints: Array
    confidences: Array
    rows: Array
    """For each pixel, how likely a row's centre line runs through it. The line goes on through gaps."""


class WaypointNetwork:
    def __init__(self, path: Path) -> None:
        self._network = network = Network(path)
        width, height = network.size
        if network.output_shapes != [(1, height // CELL, width // CELL, OUTPUTS)] or not 4 * HALO < width == height:
            raise network.wrong_outputs("rows", f"(1, {TILE // CELL}, {TILE // CELL}, {OUTPUTS})")

    def __call__(self, crop: Array) -> Prediction:
        """`crop` has a byte for each pixel: 255 where plants cover it."""
        cells = self._cells(crop)
        y, x = np.nonzero(cells[..., 0] > np.log(THRESHOLD / (1 - THRESHOLD)))
        points = cell_centres(x, y) + REACH * np.tanh(cells[y, x, 1:3])
        confidences = _sigmoid(cells[y, x, 0])
        kept = suppress(points, confidences)
        high, wide, _ = cells.shape
        rows = cells[..., 3:].reshape(high, wide, CELL, CELL).swapaxes(1, 2).reshape(high * CELL, wide * CELL)
        return Prediction(points[kept], confidences[kept], _sigmoid(rows[: crop.shape[0], : crop.shape[1]]))

    def _cells(self, crop: Array) -> Array:
        tile = self._network.size[0]
        core, counts = tile - 2 * HALO, -(-np.array(crop.shape) // (tile - 2 * HALO))
        padded = np.pad(crop, [(HALO, HALO + spare) for spare in counts * core - crop.shape])
        cells = np.full((*(counts * core // CELL), OUTPUTS), -20, np.float32)
        inner = slice(HALO // CELL, -HALO // CELL)
        for y, x in product(*(range(0, count * core, core) for count in counts)):
            if (window := padded[y : y + tile, x : x + tile]).any():
                answer = self._network(cv2.cvtColor(window, cv2.COLOR_GRAY2BGR))[0]
                cells[y // CELL : (y + core) // CELL, x // CELL : (x + core) // CELL] = answer[inner, inner]
        return cells


def cell_centres(x: Array, y: Array) -> Array:
    return np.asarray(np.stack([x, y], axis=-1) * CELL + (CELL - 1) / 2)


def suppress(points: Array, confidences: Array) -> list[int]:
    """The indices of the points that have no surer one near them, surest first."""
    near, gone, kept = KDTree(points).query_ball_point(points, SUPPRESSED_WITHIN), np.zeros(len(points), bool), []
    for index in np.argsort(-confidences).tolist():
        if not gone[index]:
            kept.append(index)
            gone[near[index]] = True
    return kept


def _sigmoid(logits: Array) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))
