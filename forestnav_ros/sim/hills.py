"""The `hills` scenario: rolling ground with banks, ditches and ponds, one of each on the straight line."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import cv2
import numpy as np

from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.sim.land import GRID, MAP_CELL, Land, make_land
from forestnav_ros.sim.noise import noise
from forestnav_ros.sim.obstacles import between_segments, to_segments
from forestnav_ros.sim.stands import Species, direction, scatter, spread
from forestnav_ros.sim.world import World
from forestnav_ros.vision.pixels import Array, size_of

LEG, CORRIDOR = 24.0, 10.0
ON_THE_LINE = (5.0, 11.5, 18.0)
ROLLING = 8.0, 0.3
"""The width and height of the hills that can be driven."""
DENSITY, APART = 0.02, 1.5
KINDS = ("bank", "ditch", "pond")
LENGTHS = {"bank": (2.0, 4.0), "ditch": (3.0, 5.0), "pond": (0.0, 0.0)}
RADII = {"bank": (1.2, 1.8), "ditch": (0.8, 1.1), "pond": (1.8, 2.6)}
BANK_HEIGHT, DITCH_DEPTH, POND_DEPTH, SHORE_SLOPE = (0.6, 1.0), (0.4, 0.7), 0.4, (0.08, 0.3)
SHORE = 0.7
"""How far inside a pond's radius its water begins, on average."""
EASY_DEG, STEEP_DEG = 10.0, 15.0
"""The way through is nowhere steeper than the first. Maps show what is steeper than the second."""


@dataclass(frozen=True)
class _Feature:
    kind: str
    start: Array
    end: Array
    radius: float

    def gaps(self, points: Array) -> Array:
        return to_segments(points, self.start, self.end) - self.radius


def hills(rng: np.random.Generator, stand: Sequence[Species], way: float) -> World:
    """There is a way through that is dry, gentle, and `way` wide."""
    while True:
        heading = rng.uniform(-math.pi, math.pi)
        ends = np.outer([0, LEG], direction(heading))
        land = make_land(rng, ends, np.zeros(2), [], hills=1)
        features = _features(rng, land, ends, heading)
        land = _shaped(rng, land, features)
        obstacles = scatter(rng, land, stand)
        obstacles = obstacles[obstacles.gaps(ends).min(axis=0) > APART]
        obstacles = obstacles[np.min([feature.gaps(obstacles.centre) for feature in features], axis=0) > 0]
        start = Odometry(0.0, 0.0, heading + rng.uniform(-0.3, 0.3))
        world = World(land, [], obstacles, start, ends[1], round_trip=False, corridor=CORRIDOR)
        if has_a_way(world, way):
            return world


def has_a_way(world: World, way: float) -> bool:
    land = world.land
    places, slopes, wet = survey(land)
    within = to_segments(places, world.home, world.goal) < world.corridor
    good = (within & ~wet & (slopes <= EASY_DEG)).view(np.uint8)
    for x, y, radius, _ in world.obstacles.circles():
        row, column = land.cells(np.array([x, y]))
        cv2.circle(good, (int(column), int(row)), math.ceil(radius / MAP_CELL), [0], cv2.FILLED)
    roomy = cv2.distanceTransform(good, cv2.DIST_L2, cv2.DIST_MASK_5) * MAP_CELL > way / 2
    first, last = cv2.connectedComponents(roomy.view(np.uint8))[1][land.cells(np.array([world.home, world.goal]))]
    return bool(first and first == last)


def survey(land: Land) -> tuple[Array, Array, Array]:
    """At every `MAP_CELL`: the place, its slope in degrees, and whether it is under water."""
    places = land.corner + (np.indices(land.off_trail.shape)[::-1].T.swapaxes(0, 1) + 0.5) * MAP_CELL
    heights = land.height(places)
    return places, np.degrees(np.arctan(np.hypot(*np.gradient(heights, MAP_CELL)))), land.water(places) > heights


def hazard_outlines(land: Land) -> list[tuple[Literal["steep", "water"], Array]]:
    """Of the steep ground and then of the water, for a map."""
    if not land.hazardous:
        return []
    _, slopes, wet = survey(land)
    masks: dict[Literal["steep", "water"], Array] = {"steep": slopes > STEEP_DEG, "water": wet}
    return [
        (kind, land.corner + (cv2.approxPolyDP(outline, 1, True)[:, 0] + 0.5) * MAP_CELL)
        for kind, mask in masks.items()
        for outline in cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    ]


def _features(rng: np.random.Generator, land: Land, ends: Array, heading: float) -> list[_Feature]:
    def made(kind: str, centre: Array, along: float) -> _Feature:
        half = direction(along) * rng.uniform(*LENGTHS[kind]) / 2
        return _Feature(kind, centre - half, centre + half, rng.uniform(*RADII[kind]))

    across = heading + math.pi / 2
    features = [
        made(
            kind, at * direction(heading) + rng.uniform(-0.8, 0.8) * direction(across), across + rng.uniform(-0.5, 0.5)
        )
        for kind, at in zip(rng.permutation(KINDS), ON_THE_LINE, strict=True)
    ]
    for centre in spread(rng, land, DENSITY):
        new = made(rng.choice(KINDS), centre, rng.uniform(0, math.pi))
        starts, stops, radii = (np.array([getattr(f, name) for f in features]) for name in ("start", "end", "radius"))
        room = (between_segments(new.start, new.end, starts, stops) - radii).min() - new.radius
        if room > APART and new.gaps(ends).min() > 2 * APART:
            features.append(new)
    return features


def _shaped(rng: np.random.Generator, land: Land, features: list[_Feature]) -> Land:
    size, ponds = size_of(land.heights), []
    heights = land.heights + ROLLING[1] * noise(rng, size, ROLLING[0] / GRID)
    places = land.corner + np.indices(heights.shape)[::-1].T.swapaxes(0, 1) * GRID
    ragged = np.clip(0.15 * noise(rng, size, 3), -0.3, 0.3)
    for feature in features:
        outside = feature.gaps(places)
        if feature.kind == "pond":
            level, ashore = heights[outside < 1.5 * GRID].min(), outside + SHORE + ragged
            bed = np.maximum(rng.uniform(*SHORE_SLOPE) * ashore + 0.25 * ashore * np.abs(ashore), -POND_DEPTH)
            heights = np.minimum(heights, level + bed)
            ponds.append((*feature.start, feature.radius, level))
        else:
            rise = rng.uniform(*BANK_HEIGHT) if feature.kind == "bank" else -rng.uniform(*DITCH_DEPTH)
            inside = np.clip((ragged - outside) / feature.radius, 0, 1)
            heights = heights + rise * inside**2 * (3 - 2 * inside)
    return replace(land, heights=heights - heights.min(), ponds=np.array(ponds) - (0, 0, 0, heights.min()))
