"""Judges a run by where the rover truly went."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.spatial import KDTree

from forestnav_ros.pilot.protocol import STEP
from forestnav_ros.pilot.settings import PilotSettings
from forestnav_ros.robot import Robot
from forestnav_ros.rows.lines import resampled
from forestnav_ros.sim.paths import length_of, shortest_path
from forestnav_ros.sim.world import World
from forestnav_ros.vision.pixels import Array

REACHED_WITHIN = 4.0
TIME_ALLOWED = 4.0
"""Times what the shortest path takes at top speed."""
IN_LANE = 0.75
"""A place in the middle of a lane is covered once the rover has come this near."""


@dataclass(frozen=True)
class Verdict:
    reached: bool
    distance: float
    shortest: Array
    """The corners of the shortest free path between the places where the legs began and ended."""


def top_speed(robot: Robot, pilot: PilotSettings) -> float:
    return robot.limits.speed if robot.platform == "driven" else STEP / pilot.cycle


def _shortest(world: World, robot: Robot, places: list[Array]) -> Array:
    """Through what must be lifted over. A leg that ends shut in counts as straight."""
    legs = [(shortest_path(world.avoidable, a, b, robot.footprint.width / 2), a, b) for a, b in pairwise(places)]
    return np.vstack([[a, b] if path is None else path for path, a, b in legs])


def time_limit(world: World, robot: Robot, speed: float) -> float:
    return TIME_ALLOWED * length_of(_shortest(world, robot, [world.home, *world.targets])) / speed


def _leg_ends(track: Array, targets: list[Array]) -> Array:
    """The places on the track, one after another, that together come nearest to the targets."""
    totals = [np.zeros(len(track))]
    for target in targets:
        totals.append(np.minimum.accumulate(totals[-1]) + np.hypot(*(track - target).T))
    moments = [len(track) - 1]
    for total in totals[-2:0:-1]:
        moments.append(int(total[: moments[-1] + 1].argmin()))
    return np.asarray(track[moments[::-1]])


def lane_coverage(world: World, track: Array) -> float:
    """The share of the lanes' length that the rover drove."""
    middles = np.vstack([resampled(lane, 0.1) for lane in world.lanes])
    return float(np.mean(KDTree(track).query(middles)[0] <= IN_LANE))


def judge(world: World, robot: Robot, speed: float, track: Array, duration: float) -> Verdict:
    """`track` has a row of x and y for each moment."""
    ends = _leg_ends(track, world.targets)
    shortest = _shortest(world, robot, [track[0], *ends])
    arrived = all(np.hypot(*(end - target)) <= REACHED_WITHIN for end, target in zip(ends, world.targets, strict=True))
    return Verdict(arrived and duration < TIME_ALLOWED * length_of(shortest) / speed, length_of(track), shortest)
