"""The ground: its height, and where trails run. Metres, with x east and y north."""

from dataclasses import dataclass, replace
from enum import IntEnum

import cv2
import numpy as np

from forestnav_ros.sim.noise import noise
from forestnav_ros.vision.pixels import Array, size_of

GRID, MAP_CELL = 0.5, 0.1
BORDER = 26.0
"""Of land beyond the outermost place of interest."""
VERGE = 2.0
"""How far from a trail's edge its distance is kept."""
HILLS, MOUNDS, BUMPS = (24.0, 0.4), (3.5, 0.035), (0.5, 0.005)
"""The width and height of each kind of unevenness."""


class Ground(IntEnum):
    FLOOR = 0
    """Litter, moss and grass."""
    TRAIL = 1
    STONES = 2
    MUD = 3


@dataclass(frozen=True)
class Trail:
    line: Array
    half_width: Array


@dataclass(frozen=True)
class Land:
    corner: Array
    heights: Array
    """At every `GRID`, a row for each y."""
    slope: Array
    """The mean gradient."""
    off_trail: Array
    """At every `MAP_CELL`: the distance to the nearest trail's edge, negative on it."""
    patches: Array | None = None
    """At every `MAP_CELL`: over 0.5 on stones, and under -0.5 in mud."""
    ponds: Array | None = None
    """Rows of x, y, radius and the water's level. Only hazardous land has any."""

    @property
    def size(self) -> Array:
        return np.asarray((np.array(self.heights.shape[::-1]) - 1) * GRID)

    @property
    def hazardous(self) -> bool:
        """Then the rover carries a depth camera, and the land can end a run."""
        return self.ponds is not None

    def height(self, points: Array) -> Array:
        cells = np.clip((points - self.corner) / GRID, 0, np.array(self.heights.shape[::-1]) - 1.000001)
        (x, y), (u, v) = np.moveaxis(cells.astype(int), -1, 0), np.moveaxis(cells % 1, -1, 0)
        h = self.heights
        return np.asarray(
            (h[y, x] * (1 - u) + h[y, x + 1] * u) * (1 - v) + (h[y + 1, x] * (1 - u) + h[y + 1, x + 1] * u) * v
        )

    def water(self, points: Array) -> Array:
        """The level of the pond that each lies in or beside, or far below the ground."""
        levels = np.full(points.shape[:-1], -np.inf)
        for x, y, radius, level in () if self.ponds is None else self.ponds:
            levels[(points[..., 0] - x) ** 2 + (points[..., 1] - y) ** 2 < radius**2] = level
        return levels

    def cells(self, points: Array) -> tuple[Array, Array]:
        """Their rows and columns in a map."""
        cells = np.clip((points - self.corner) / MAP_CELL, 0, np.array(self.off_trail.shape[::-1]) - 1).astype(int)
        return cells[..., 1], cells[..., 0]

    def from_trail(self, points: Array) -> Array:
        return np.asarray(self.off_trail[self.cells(points)])

    def ground(self, points: Array) -> Array:
        """Each point's `Ground`."""
        cells = self.cells(points)
        plain = np.where(self.off_trail[cells] < 0, Ground.TRAIL, Ground.FLOOR)
        if self.patches is None:
            return plain
        return np.where(
            self.patches[cells] > 0.5, Ground.STONES, np.where(self.patches[cells] < -0.5, Ground.MUD, plain)
        )


def make_land(rng: np.random.Generator, places: Array, slope: Array, trails: list[Trail], hills: float) -> Land:
    """Land around `places`. `hills` scales the largest unevenness."""
    corner = np.floor(places.min(axis=0) - BORDER)
    columns, rows = (np.ceil(places.max(axis=0) + BORDER - corner) / GRID).astype(int) + 1
    off_trail = np.full(
        (round((rows - 1) * GRID / MAP_CELL), round((columns - 1) * GRID / MAP_CELL)), VERGE, np.float32
    )
    for trail in trails:
        _carve(off_trail, (trail.line - corner) / MAP_CELL, trail.half_width)
    rough = np.clip(cv2.resize(off_trail, (columns, rows)) + 0.8, 0.3, 1)
    heights = np.indices((rows, columns))[::-1].T.dot(slope).T * GRID
    for (width, height), share in ((HILLS, hills), (MOUNDS, 1), (BUMPS, rough)):
        heights = heights + share * height * noise(rng, (columns, rows), width / GRID)
    return Land(corner, heights - heights.min(), slope, off_trail)


def with_patches(rng: np.random.Generator, land: Land, centres: Array, radii: Array) -> Land:
    """Ragged discs, of stones and of mud."""
    field = np.zeros_like(land.off_trail)
    for centre, radius in zip((centres - land.corner) / MAP_CELL, radii / MAP_CELL, strict=True):
        cv2.circle(field, centre.astype(int).tolist(), round(radius), [float(rng.choice([-1, 1]))], cv2.FILLED)
    ragged = cv2.GaussianBlur(field, (0, 0), 3) * (1 + 0.2 * noise(rng, size_of(field), 8))
    return replace(land, patches=np.clip(ragged, -1, 1))


def _carve(off_trail: Array, line: Array, half_widths: Array) -> None:
    reach = round((VERGE + half_widths.max()) / MAP_CELL)
    steps = np.arange(-reach, reach + 1) + 0.5
    for (x, y), half_width in zip(line, half_widths, strict=True):
        window = off_trail[int(y) - reach : int(y) + reach + 1, int(x) - reach : int(x) + reach + 1]
        np.minimum(window, np.hypot(steps - x % 1, steps[:, None] - y % 1) * MAP_CELL - half_width, out=window)
