"""Generated fields as the waypoint network's inputs and targets."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial import KDTree

from forestnav_ros.rows.fields import make_field, make_wood
from forestnav_ros.rows.lines import draw
from forestnav_ros.rows.network import CELL, REACH, cell_centres
from forestnav_ros.vision.pixels import Array

SIZE = 256
PITCHES = (7.0, 26.0)
"""Wider than what the planner scales a mask to, since its estimate is rough and blocks differ."""
NEAR = 4.0
"""Cells whose centre is so many pixels from a waypoint answer for it."""
WITHOUT_ROWS = 0.04


@dataclass(frozen=True)
class Sample:
    layers: Array
    """Bytes, of the crop and of the rows' centre lines."""
    waypoints: Array

    def turned(self, rng: np.random.Generator) -> "Sample":
        """One of its eight turns and mirror images."""
        layers, waypoints = self.layers, self.waypoints
        for _ in range(rng.integers(4)):
            layers, waypoints = np.rot90(layers, axes=(1, 2)), waypoints[:, ::-1] * (1, -1) + (0, SIZE - 1)
        return Sample(layers.swapaxes(1, 2), waypoints[:, ::-1]) if rng.random() < 0.5 else Sample(layers, waypoints)

    def target(self) -> Array:
        """What the network should answer for each cell."""
        cells = SIZE // CELL
        centres = cell_centres(*np.indices((cells, cells))[::-1])
        distances, nearest = KDTree(self.waypoints).query(centres, distance_upper_bound=NEAR)
        offsets = (np.vstack([self.waypoints, [0, 0]])[nearest] - centres) / REACH
        rows = self.layers[1].reshape(cells, CELL, cells, CELL).swapaxes(1, 2).reshape(cells, cells, -1) / 255
        return np.dstack([distances < NEAR, offsets, rows]).astype(np.float32)


def make_sample(rng: np.random.Generator) -> Sample:
    """Some are drawn at another size and rescaled, as a user's mask may be."""
    drawn = round(SIZE * rng.choice([1, 1, 1, rng.uniform(0.55, 1), rng.uniform(1, 2)]))
    pitch = max(math.exp(rng.uniform(*np.log(PITCHES))) * drawn / SIZE, 5)
    field = make_wood(rng, drawn, pitch) if rng.random() < WITHOUT_ROWS else make_field(rng, drawn, pitch=pitch)
    resampling = cv2.INTER_AREA if drawn > SIZE else cv2.INTER_LINEAR
    crop = cv2.resize(field.crop * np.uint8(255), (SIZE, SIZE), interpolation=resampling)
    lines = np.zeros((2 * SIZE, 2 * SIZE), np.uint8)
    draw(lines, [(row + 0.5) * 2 * SIZE / drawn - 0.5 for row in field.rows], (255,), 4)
    rows = cv2.resize(lines, (SIZE, SIZE), interpolation=cv2.INTER_AREA)
    return Sample(np.stack([crop, rows]), (field.lane_ends.reshape(-1, 2) + 0.5) * SIZE / drawn - 0.5)
