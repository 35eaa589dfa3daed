"""A young orchard, whose route the row planner makes from a mask such as a drone survey gives."""

import math
from itertools import pairwise

import cv2
import numpy as np

from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.robot import Robot
from forestnav_ros.rows.lines import across, at, length_of
from forestnav_ros.rows.routes import route_points
from forestnav_ros.rows.row_map import RowMap, grid_transform
from forestnav_ros.rows.settings import RowSettings
from forestnav_ros.sim.land import make_land
from forestnav_ros.sim.obstacles import Kind, Obstacles
from forestnav_ros.sim.stands import Species, direction
from forestnav_ros.sim.world import Gps, World
from forestnav_ros.vision.pixels import Array

TREE = Species(Kind.TREE, 0, (0.04, 0.09))
ROWS, LENGTH, PITCH, SPACING = 5, 18.0, (2.6, 3.2), (1.0, 1.4)
MISSING, OUT_OF_LINE = 0.06, 0.05
CROWN, PIXEL, SURVEYED, SURVEY_ERROR = (0.35, 0.6), 0.1, 6.0, 0.1
"""The survey sees crowns of this radius, in pixels of this size, so far beyond the trees, and misplaces them all."""
RTK = Gps(drift=0.03, noise=0.02)
CORRIDOR = 3.0


def plantation(rng: np.random.Generator, gps: Gps = RTK) -> World:
    """The rover starts at the route's first point, facing roughly along it."""
    rows, lanes = _rows(rng)
    trees = TREE.at(rng, np.vstack([_trees(rng, row) for row in rows]))
    survey = _survey(rng, trees)
    route = survey.coordinates(route_points(survey, RowSettings().load(Robot())(survey).path))
    land = make_land(rng, trees.centre, rng.normal(0, 0.02, 2), [], hills=0.3)
    start = Odometry(
        float(route[0, 0]), float(route[0, 1]), math.atan2(*(route[1] - route[0])[::-1]) + rng.uniform(-0.2, 0.2)
    )
    return World(land, [], trees, start, route[-1], False, CORRIDOR, via=list(route[1:-1]), lanes=lanes, gps=gps)


def _rows(rng: np.random.Generator) -> tuple[list[Array], list[Array]]:
    """The rows and the lanes' middles. Half the orchards are bowed; all have uneven spacing and slanted borders."""
    forward, bow = direction(rng.uniform(-math.pi, math.pi)), rng.choice([0, 1]) * rng.uniform(-1.5, 1.5)
    offsets = (rng.uniform(*PITCH) * rng.uniform(0.93, 1.07, ROWS)).cumsum()
    spans = np.array([0, LENGTH]) + np.outer(offsets, rng.uniform(-0.2, 0.2, 2)) + rng.normal(0, 0.3, (ROWS, 2))

    def line(offset: float, first: float, last: float) -> Array:
        along = np.linspace(first, last, 40)
        aside = offset + bow * (2 * along / LENGTH - 1) ** 2
        return np.asarray(np.outer(along, forward) + np.outer(aside, across(forward)))

    sides = zip(pairwise(offsets), pairwise(spans), strict=True)
    lanes = [line(sum(pair) / 2, max(one[0], other[0]), min(one[1], other[1])) for pair, (one, other) in sides]
    return [line(offset, *span) for offset, span in zip(offsets, spans, strict=True)], lanes


def _trees(rng: np.random.Generator, row: Array) -> Array:
    places = at(row, np.linspace(0, length_of(row), round(length_of(row) / rng.uniform(*SPACING)) + 1))
    standing = np.r_[True, rng.random(len(places) - 2) > MISSING, True]
    return np.asarray((places + rng.normal(0, OUT_OF_LINE, places.shape))[standing])


def _survey(rng: np.random.Generator, trees: Obstacles) -> RowMap:
    corner = trees.centre.min(axis=0) - SURVEYED
    width, height = ((trees.centre.max(axis=0) + SURVEYED - corner) / PIXEL).astype(int)
    crop = np.zeros((height, width), np.uint8)
    for centre in ((trees.centre - corner) / PIXEL).astype(int).tolist():
        cv2.circle(crop, centre, round(rng.uniform(*CROWN) / PIXEL), (1,), cv2.FILLED)
    x, y = corner + rng.normal(0, SURVEY_ERROR, 2)
    return RowMap(crop[::-1] > 0, transform=grid_transform(height, PIXEL, (x, y, 0)))
