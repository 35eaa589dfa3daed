"""Scatters trees, stumps, logs and bushes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from forestnav_ros.sim.land import Land
from forestnav_ros.sim.obstacles import Kind, Obstacles
from forestnav_ros.vision.pixels import Array

Span = tuple[float, float]
TREE_HEIGHT = 7.0
LOG_SHOWING = 1.7
"""A log's height in radii; the rest has sunk in."""


@dataclass(frozen=True)
class Species:
    kind: Kind
    density: float
    """Per square metre."""
    radius: Span
    height: Span = (TREE_HEIGHT, TREE_HEIGHT)
    length: Span = (0, 0)

    def at(self, rng: np.random.Generator, places: Array, heading: float | None = None) -> Obstacles:
        count = len(places)
        radius, height, length = (rng.uniform(*span, count) for span in (self.radius, self.height, self.length))
        half = direction(rng.uniform(0, math.pi, count) if heading is None else heading) * length[:, None] / 2
        height = LOG_SHOWING * radius if self.kind is Kind.LOG else height
        return Obstacles(np.full(count, self.kind), places - half, places + half, radius, height)


def direction(heading: float | Array) -> Array:
    return np.stack([np.cos(heading), np.sin(heading)], axis=-1)


def spread(rng: np.random.Generator, land: Land, density: float) -> Array:
    """A place anywhere in each square of its share of land, so that no part is much easier than another."""
    side = density**-0.5
    squares = np.indices((land.size // side).astype(int)).reshape(2, -1).T
    return np.asarray(land.corner + side * (squares + rng.random(squares.shape)))


def scatter(rng: np.random.Generator, land: Land, stand: Sequence[Species]) -> Obstacles:
    parts = [species.at(rng, spread(rng, land, species.density)) for species in stand]
    return sum(parts[1:], parts[0])
