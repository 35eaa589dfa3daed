"""Picks the heading to take, on either platform."""

import numpy as np

from forestnav_ros.pilot.arcs import free_on_headings, room_to_turn
from forestnav_ros.pilot.surroundings import Surroundings
from forestnav_ros.robot import Footprint
from forestnav_ros.steering.actions import Action
from forestnav_ros.vision.pixels import Array

FOR_THE_CLASSIFIER = 0.05
"""The metres that its preference for one side is worth."""
EXPLAINS = 32
"""In cells: how far ahead an obstacle in the grid accounts for the classifier's alarm."""


def course_costs(
    around: Surroundings, to_go: Array, headings: Array, needed: float, footprint: Footprint, margin: float
) -> Array:
    """From the `detour_costs`. Infinite for a heading that is not free for `needed` metres, or cannot be turned to."""
    costs = to_go - FOR_THE_CLASSIFIER * np.sign(headings) * (around.belief.of(Action.TL) - around.belief.of(Action.TR))
    near = around.solid[np.hypot(*around.solid.T) < needed + footprint.length + footprint.width]
    costs[free_on_headings(headings, near, footprint, margin) < needed] = np.inf
    if not room_to_turn(np.pi, around.obstacles, footprint):
        costs[[not room_to_turn(heading, around.obstacles, footprint) for heading in headings]] = np.inf
    return np.asarray(costs)


def sees_an_obstacle(around: Surroundings, footprint: Footprint) -> bool:
    """If so, the grid knows better than the classifier how to pass it. If not, the classifier's alarm is obeyed."""
    x, y = around.obstacles.T
    aside = footprint.width * (0.5 if around.belief.action is Action.GB else 1.2)
    return bool(((x > footprint.length / 2) & (x < EXPLAINS * around.resolution) & (np.abs(y) < aside)).any())
