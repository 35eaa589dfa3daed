"""The shape of the ground round the rover, gathered from depth images and kept in place by odometry.

A depth camera sees a narrow wedge, and the agent looks all round, so the 5×5 view is cut from this.
"""

import math
from functools import partial

import cv2
import numpy as np

from forestnav_ros.contour.placed_depth import PlacedDepth
from forestnav_ros.contour.view import REACH, SIDE, view_of
from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.robot import Footprint
from forestnav_ros.vision.grids import regridded
from forestnav_ros.vision.pixels import Array

TILES_PER_CELL, HALF = 5, 30
"""Tiles along one of the agent's cells, and from the rover to the edge."""
TILES = 2 * HALF + 1
NEIGHBOURS = np.ones((3, 3), np.uint8)
LAYER = 0.5
"""In tile widths: what is higher than this over a tile's lowest reading stands on the ground."""
CREEP = 0.03
"""In tile widths for each image: a tile keeps its lowest reading, but one that was wrong does not stay."""
LEAST, MOST = -2, 3
"""The bounds of a tile's evidence for a hole, which each image moves by one."""
ENOUGH, HOLED = 0.25, 0.1
"""The shares of a cell that must be measured, and that make all of it a hole."""
SPAN = 2
"""Slopes are measured over so many tiles each way."""
_TILES = np.indices((TILES, TILES))[::-1].reshape(2, -1).T


class Relief:
    def __init__(self, cell: float, footprint: Footprint) -> None:
        self._cell, self.tile = cell, cell / TILES_PER_CELL
        self._half_footprint = np.maximum((footprint.length, footprint.width), self.tile) / 2
        self.clear()

    def clear(self) -> None:
        self._lowest: Array = np.full((TILES, TILES), np.inf, np.float32)
        self._evidence: Array = np.zeros((TILES, TILES), np.int16)
        self._corner, self._pose, self._level, self._pitch = np.zeros(2), Odometry(0, 0, 0), 0.0, math.nan
        self._heights = self._lowest

    def add(self, image: PlacedDepth, pose: Odometry, up: Array) -> bool:
        """`up` is in the base frame. Returns whether any near ground lies in the camera's view."""
        self._move(pose, float(up[0]))
        places = pose.to_base((_TILES + self._corner + 0.5) * self.tile)
        plane = self._level + places @ up[:2] / max(up[2], 0.1)
        underfoot = (np.abs(places) <= self._half_footprint).all(axis=1)

        new = self._ground_in(image.points())
        new[underfoot] = plane[underfoot]
        lowest, read = self._lowest.reshape(-1), np.isfinite(new)
        if (both := read & np.isfinite(lowest)).any() and np.median(np.abs(new[both] - lowest[both])) > self.tile:
            lowest[:], self._evidence[:] = np.inf, 0  # It has been carried, or its wheels have spun.
        lowest[read] = np.minimum(lowest[read] + CREEP * self.tile, new[read])
        self._heights = _without_grass(self._lowest)

        # Water gives no reading. A drop gives one from far beyond the place where the ground should have been.
        ground = np.column_stack([places, np.minimum(self._heights.ravel(), plane) - self._level])
        in_view, empty, passed = image.look_for(ground)
        measured = cv2.morphologyEx(np.isfinite(self._lowest).view(np.uint8), cv2.MORPH_CLOSE, NEIGHBOURS).ravel() > 0
        missing = (empty | (passed & ~measured)) & ~underfoot
        change = np.where(missing, 1, -read.astype(int)).reshape(TILES, TILES)
        self._evidence = np.clip(self._evidence + change, LEAST, MOST).astype(np.int16)
        return bool(in_view.any())

    @property
    def holes(self) -> Array:
        return self._evidence > 0

    @property
    def measured(self) -> Array:
        return np.asarray(np.isfinite(self._heights) & ~self.holes)

    def slopes(self) -> Array:
        """The steepest through each tile, or zero where none is measured."""
        heights = np.pad(np.where(self.measured, self._heights, np.nan), SPAN, constant_values=np.nan)
        steepest = np.zeros((TILES, TILES), np.float32)
        for x, y in ((SPAN, 0), (SPAN, SPAN), (0, SPAN), (-SPAN, SPAN)):
            ahead, behind = (heights[SPAN + s * y :, SPAN + s * x :][:TILES, :TILES] for s in (1, -1))
            steepest = np.fmax(steepest, np.abs(ahead - behind) / (2 * math.hypot(x, y) * self.tile))
        return steepest

    def view(self) -> tuple[Array, Array]:
        """The agent's 5×5, each cell the mean over its measured area; and which of its holes are only unseen."""
        layers = np.dstack([self.measured, self.holes, np.where(self.measured, self._heights - self._level, 0)])
        near = self.in_base(layers.astype(np.float32), 2 * TILES_PER_CELL * SIDE, self.tile / 2, 0)
        measured, holed, total = np.moveaxis(cv2.resize(near, (SIDE, SIDE), interpolation=cv2.INTER_AREA), 2, 0)
        heights = np.where((measured >= ENOUGH) & (holed < HOLED), total / np.maximum(measured, ENOUGH), np.nan)
        heights[REACH, REACH] = 0  # The rover stands on it.
        return view_of(heights / self._cell), np.isnan(heights) & (holed < HOLED)

    def in_base(self, tiles: Array, count: int, resolution: float, outside: float) -> Array:
        """A square of `count` cells round the rover, along its own axes."""

        def tile_of(cells: Array) -> Array:
            places = self._pose.to_world((cells - (count - 1) / 2) * resolution)
            return np.asarray(places / self.tile - self._corner - 0.5)

        return regridded(tiles, tile_of, count, outside)

    def _ground_in(self, points: Array) -> Array:
        """For each tile, the mean of its lowest layer of readings, or infinity for none."""
        x, y = np.floor(self._pose.to_world(points[:, :2]) / self.tile).T - self._corner[:, None]
        inside = (x >= 0) & (x < TILES) & (y >= 0) & (y < TILES)
        tiles, heights, floor = (y * TILES + x)[inside].astype(int), points[inside, 2], np.full(TILES**2, np.inf)
        np.minimum.at(floor, tiles, heights)
        low = heights < floor[tiles] + LAYER * self.tile
        counts, totals = (np.bincount(tiles, weights, TILES**2) for weights in (low, low * heights))
        return np.where(counts > 0, totals / np.maximum(counts, 1) + self._level, np.inf)

    def _move(self, pose: Odometry, pitch: float) -> None:
        """The rover's own level follows from how far it has driven at what pitch."""
        corner = np.floor(np.divide((pose.x, pose.y), self.tile)) - HALF
        if not math.isnan(self._pitch):
            self._level += float(self._pose.to_base(np.array([pose.x, pose.y]))[0]) * (pitch + self._pitch) / 2
            moved = partial(np.add, corner - self._corner)
            self._lowest = regridded(self._lowest, moved, TILES, np.inf)
            self._evidence = regridded(self._evidence, moved, TILES, 0)
        self._corner, self._pose, self._pitch = corner, pose, pitch


def _without_grass(lowest: Array) -> Array:
    """Takes off what is narrower than three tiles, and leaves slopes as they are. Trunks are the colour camera's."""
    known = np.isfinite(lowest)
    opened = cv2.dilate(np.where(known, cv2.erode(lowest, NEIGHBOURS), -np.inf), NEIGHBOURS)
    return np.where(known, opened, np.inf).astype(np.float32)
