"""Where the rover would go if nothing were in the way: along the road while it leads toward the goal, else to it."""

import math
from dataclasses import dataclass

import numpy as np

from forestnav_ros.pilot.belief import blend
from forestnav_ros.pilot.readings import Goal, Odometry, State
from forestnav_ros.pilot.settings import PilotSettings
from forestnav_ros.pilot.surroundings import Surroundings
from forestnav_ros.vision.pixels import Array

ROAD_LEADS_TO_GOAL = math.radians(75)
WORTH_A_LOOK, BETTER_BRANCH, LOOKED = math.radians(26), math.radians(12), math.radians(10)
"""A narrow view can miss a fork, so on a road that runs so far off the goal the rover looks toward the goal."""
LOOK_EVERY, LONGEST_LOOK_S = 1.5, 4.0
FAR_AIM, LEAST_ROAD = 3.0, 2.0
"""In look-aheads: where a detour rejoins the road, and how long a road must be to take it."""
HERE = Odometry(0, 0, 0)


@dataclass(frozen=True)
class Aim:
    state: State
    reason: str
    near: Array
    """To steer for."""
    far: Array
    """To plan a detour toward."""
    is_a_look: bool = False
    """Only to turn to, on the spot."""

    @property
    def bearing(self) -> float:
        return bearing_of(self.near)


STRAIGHT_ON = Aim(State.GO_STRAIGHT, "no road in view: going straight", np.array([1e3, 0]), np.array([1e3, 0]))


def bearing_of(point: Array) -> float:
    return math.atan2(point[1], point[0])


def _span(line: Array) -> float:
    return math.hypot(*(line[-1] - line[0]))


class Guidance:
    """With odometry, it remembers the road while the rover faces away to pass an obstacle."""

    def __init__(self, settings: PilotSettings) -> None:
        self._settings, self._branch_bearing = settings, 0.0
        self._road: Array | None = None
        """The near and far aims, in the odometry's frame."""
        self._seen_s = self._looking_s = 0.0
        self._looked_from: Odometry | None = None

    def aim(self, around: Surroundings, step: float, avoiding: bool) -> Aim:
        goal, pose = around.goal, around.pose or HERE
        kept = None if self._road is None or not around.pose else pose.to_base(self._road)
        if kept is not None and np.hypot(*kept[1]) < self._settings.look_ahead:
            kept = None
        if goal and kept is not None and (self._looking_s or (not avoiding and self._should_look(kept, goal, pose))):
            self._looking_s, self._looked_from = self._looking_s + step, pose
            if self._has_a_better_branch(around.lines, kept, goal):
                kept = None
            elif abs(goal.bearing) > LOOKED and self._looking_s < LONGEST_LOOK_S:
                return Aim(State.FOLLOW_ROAD, "looking for a branch toward the goal", goal.place, kept[1], True)
        self._looking_s = 0.0
        # With a goal to head for, a short stretch of bare ground is no reason to turn aside.
        least = LEAST_ROAD * self._settings.look_ahead if goal and kept is None else 0
        lines = [line for line in around.lines if _span(line) >= least]
        if lines and not (avoiding and kept is not None):
            points, reason = self._on_branch(lines, goal)
            if kept is not None:
                points = kept + blend(step, self._settings.smoothing) * (points - kept)
            self._seen_s += step
        elif kept is not None and self._seen_s > 1:
            points, reason = kept, "going back to the road"
        else:
            points, self._seen_s = None, 0.0
        if points is not None and (not goal or abs(bearing_of(points[1]) - goal.bearing) < ROAD_LEADS_TO_GOAL):
            self._road = pose.to_world(points)
            return Aim(State.FOLLOW_ROAD, reason, points[int(points is kept)], points[1])
        self._road, self._seen_s = None, 0.0
        if goal:
            return Aim(State.HEAD_FOR_GOAL, "heading for the goal", goal.place, goal.place)
        return STRAIGHT_ON

    def _should_look(self, road: Array, goal: Goal, pose: Odometry) -> bool:
        due = not self._looked_from or pose.apart(self._looked_from)[0] > LOOK_EVERY * self._settings.look_ahead
        return due and abs(bearing_of(road[1]) - goal.bearing) > WORTH_A_LOOK

    def _has_a_better_branch(self, lines: list[Array], road: Array, goal: Goal) -> bool:
        enough = abs(bearing_of(road[1]) - goal.bearing) - BETTER_BRANCH
        long = (line for line in lines if _span(line) >= LEAST_ROAD * self._settings.look_ahead)
        return any(abs(bearing_of(line[-1]) - goal.bearing) < enough for line in long)

    def _on_branch(self, lines: list[Array], goal: Goal | None) -> tuple[Array, str]:
        """The one that leads most nearly toward the goal, or without a goal, as the last one did."""
        bearings = [bearing_of(line[-1]) for line in lines]
        toward = goal.bearing if goal else self._branch_bearing
        best = min(range(len(bearings)), key=lambda branch: abs(bearings[branch] - toward))
        line, self._branch_bearing = lines[best], bearings[best]
        wanted = self._settings.look_ahead * np.array([[1], [FAR_AIM]])
        points = line[np.abs(np.hypot(*line.T) - wanted).argmin(axis=1)]
        points[1] *= wanted[1] / max(np.hypot(*points[1]), 1e-3)
        fork = f", on branch {best + 1} of {len(bearings)} from the left" if len(bearings) > 1 else ""
        return points, "following the road" + fork
