"""Steps every walker of a population across its map at once, and gives the paper's fitness."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from forestnav_ros.contour.chassis import Chassis
from forestnav_ros.contour.view import BEARINGS, LENGTHS, MOVES, SIDE, slopes_in, view_of
from forestnav_ros.contour.world import STEPS, Maps, toward
from forestnav_ros.vision.pixels import Array

Policy = Callable[[Array, Array, Array, Array], Array]
"""From the walkers' numbers, views, bearings to the goal and headings, to a score for each move. The best is taken."""
FOR_ARRIVING, FOR_A_HAZARD, FOR_ENERGY = 1.0, 1.5, 0.3
MOST_ENERGY = 3.0


@dataclass(frozen=True)
class Walks:
    """A row of each array for each walker."""

    paths: Array
    """The place after each step. One that has ended stays where it is."""
    reached: Array
    hazard: Array
    """It went into water, off the map, or up or down a step that is too steep."""
    energy_ratio: Array
    """To that of the best path."""
    progress: Array
    """The share of the Manhattan distance to the goal that it has made good."""

    @property
    def fitness(self) -> Array:
        """Distance made good, less energy spent."""
        spent = FOR_ENERGY * np.minimum(self.energy_ratio, MOST_ENERGY)
        return np.asarray(self.progress + FOR_ARRIVING * self.reached - spent - FOR_A_HAZARD * self.hazard)


def walk(policy: Policy, maps: Maps, chosen: Array, chassis: Chassis) -> Walks:
    """A walker on each `chosen` map. It sets off facing the goal, and then faces the way of its last move."""
    strips = sliding_window_view(maps.heights, SIDE, axis=1)  # NumPy 1.26's types allow only one axis at a time.
    windows, goals = sliding_window_view(strips, SIDE, axis=2), maps.goals[chosen]
    places, energy = maps.starts[chosen], np.zeros(len(chosen))
    hazard, headings, paths = np.zeros(len(chosen), bool), toward(goals - places), [places.copy()]
    walkers = np.arange(len(chosen))
    for _ in range(STEPS):
        (x, y), (dx, dy) = places[walkers].T, (goals[walkers] - places[walkers]).T
        views, bearings = view_of(windows[chosen[walkers], y, x]), np.arctan2(dy, dx).astype(np.float32)
        headings[walkers] = moves = policy(walkers, views, bearings, BEARINGS[headings[walkers]]).argmax(axis=1)
        slopes = slopes_in(views)[np.arange(len(walkers)), moves]
        places[walkers] += MOVES[moves]
        energy[walkers] += chassis.energy(slopes, LENGTHS[moves])
        hazard[walkers] = ~chassis.can_take(slopes)
        paths.append(places.copy())
        if not len(walkers := walkers[~hazard[walkers] & (places[walkers] != goals[walkers]).any(axis=1)]):
            break
    before, after = (np.abs(goals - place).sum(axis=1) for place in (paths[0], places))
    ratio, reached = energy / maps.least_energy[chosen], (after == 0) & ~hazard
    return Walks(np.stack(paths, axis=1), reached, hazard, ratio, np.maximum(1 - after / before, 0))
