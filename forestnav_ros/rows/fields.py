"""Generated masks of row fields, with their truth."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from forestnav_ros.rows.layouts import Planting, lay_out
from forestnav_ros.rows.lines import at, draw, length_of, look_up
from forestnav_ros.vision.pixels import Array

PAPER_ROWS, FEW_ROWS = (20, 50), (2, 8)


@dataclass(frozen=True)
class Field:
    crop: Array
    """True where something stands."""
    blocks: list[Planting]

    @property
    def rows(self) -> list[Array]:
        return [row for block in self.blocks for row in block.rows]

    @property
    def lane_ends(self) -> Array:
        return np.concatenate([np.zeros((0, 2, 2)), *(block.lane_ends() for block in self.blocks)])


def make_field(
    rng: np.random.Generator,
    size: int = 800,
    *,
    rows: int | None = None,
    pitch: float | None = None,
    curved: bool | None = None,
    blocks: int | None = None,
    trees: bool | None = None,
    gaps: bool | None = None,
    clutter: bool | None = None,
) -> Field:
    """Chance decides whatever is not given. `rows` and `blocks` are the most; those that do not fit are left out.

    `trees` draws each plant apart from the next. `clutter` adds sheds, stray plants and specks.
    """

    def either(given: bool | None, share: float) -> bool:
        return rng.random() < share if given is None else given

    laid: list[Planting] = []
    for _ in range(100):
        count = rows or int(rng.integers(*(FEW_ROWS if rng.random() < 0.15 else PAPER_ROWS), endpoint=True))
        apart = pitch or size * rng.uniform(0.55, 0.9) / max(count, 12)
        if laid := lay_out(rng, size, apart, count, either(curved, 0.5), blocks or rng.choice([1, 1, 1, 2, 3])):
            break
    else:
        raise ValueError(f"no rows {pitch} pixels apart fit in {size} pixels")
    crop = np.zeros((size, size), np.uint8)
    for block in laid:
        _plant(rng, crop, block, either(trees, 0.3), either(gaps, 0.5))
    if either(clutter, 0.3):
        _litter(rng, crop, laid)
    return Field(crop > 0, laid)


def make_wood(rng: np.random.Generator, size: int, spacing: float) -> Field:
    """Trees in no order, so that there are no rows."""
    crop, count = np.zeros((size, size), np.uint8), round((size / spacing) ** 2 * rng.uniform(0.2, 2))
    _discs(crop, rng.uniform(0, size, (count, 2)), spacing * rng.uniform(0.1, 0.6) * rng.uniform(0.4, 1, count))
    return Field(crop > 0, [])


def _plant(rng: np.random.Generator, crop: Array, block: Planting, trees: bool, gaps: bool) -> None:
    """A hedge is a chain of discs that overlap."""
    pitch, ragged = block.pitch, rng.choice([0, 0.15, 0.3])
    radius = max(pitch * rng.uniform(0.04, 0.33 if trees or rng.random() < 0.3 else 0.2), 0.6)
    spacing = pitch * rng.uniform(0.25, 0.7) if trees else max(radius * rng.uniform(0.3, 1), 1)
    in_step, holes = rng.random() < 0.5, gaps * rng.uniform(0.01, 0.12)
    for row in block.rows:
        length = length_of(row)
        along = np.linspace(0, length, round(length / spacing) + 2)
        along[1:-1] += rng.normal(0, 0.1 * spacing * (trees and not in_step), len(along) - 2)
        kept = np.ones(len(along), bool)
        for middle in rng.uniform(0, length, rng.poisson(holes * length / pitch)):
            kept &= np.abs(along - middle) > pitch * min(0.1 + rng.exponential(0.3), 1.5)
        along = along[kept | (along < pitch) | (along > length - pitch)]
        radii = radius * rng.uniform(0.9, 1.1) * (1 + ragged * rng.uniform(-1.3, 1, len(along)))
        _discs(crop, at(row, along) + rng.normal(0, 0.4 * ragged * radius, (len(along), 2)), radii)


def _discs(crop: Array, centres: Array, radii: Array) -> None:
    for centre, radius in zip(np.rint(16 * centres).astype(int).tolist(), (16 * radii).tolist(), strict=True):
        cv2.circle(crop, centre, round(radius), (1,), cv2.FILLED, shift=4)


def _litter(rng: np.random.Generator, crop: Array, blocks: list[Planting]) -> None:
    size, pitch = len(crop), blocks[0].pitch
    rows = np.ones_like(crop)
    draw(rows, [row for block in blocks for row in block.rows], (0,))
    from_rows, outside = cv2.distanceTransform(rows, cv2.DIST_L2, 3), np.zeros_like(crop)
    for _ in range(rng.integers(6)):
        box = cv2.boxPoints(
            (rng.uniform(0, size, 2).tolist(), (rng.uniform(1, 6, 2) * pitch).tolist(), rng.uniform(0, 90))
        )
        cv2.fillConvexPoly(outside, box.astype(np.int32), (1,))
    _discs(outside, rng.uniform(0, size, (count := rng.integers(25), 2)), pitch * rng.uniform(0.1, 1, count))
    crop |= outside & (from_rows > 2.2 * pitch)
    weeds = rng.uniform(0, size, (rng.integers(math.ceil((size / pitch) ** 2 / 40)), 2))
    weeds = weeds[look_up(from_rows, weeds) < pitch]
    _discs(crop, weeds, pitch * rng.uniform(0.03, 0.3, len(weeds)))
    if rng.random() < 0.4:
        specks = rng.random(crop.shape) < rng.uniform(0, 0.004)
        crop ^= specks | (crop.astype(bool) & (rng.random(crop.shape) < rng.uniform(0, 0.15)))
