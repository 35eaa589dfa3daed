"""The driven platform's way ahead: avoid, else follow the road while it leads toward the goal, else head for it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from forestnav_ros.bounds import clamp
from forestnav_ros.pilot.arcs import FAN, free_lengths, room_to_spin
from forestnav_ros.pilot.belief import Belief, blend
from forestnav_ros.pilot.readings import Decision, Goal, State
from forestnav_ros.pilot.settings import PilotSettings
from forestnav_ros.robot import Robot
from forestnav_ros.steering.actions import Action
from forestnav_ros.vision.pixels import Array

SIDES = {Action.TL: 1, Action.TR: -1}
ROAD_LEADS_TO_GOAL = math.radians(75)
SPIN_TO_GOAL, FACING_GOAL = math.radians(45), math.radians(10)
SPIN_RATE = 0.6
AVOIDING_SPEED = 0.5
SLOWEST = 0.2
UNSURE, SURE = 0.4, 0.85
TIME_TO_OBSTACLE_S = 2.5
FULL_TURN = 1.25 * math.tau
NO_GAP = "no gap ahead is as wide as the rover: turning round"


class BoxedIn(Exception):
    """There is no way on, round or back."""


@dataclass(frozen=True)
class Surroundings:
    belief: Belief
    lines: list[Array]
    obstacles: Array
    """In the base frame."""
    blind: float
    """From the bumper to the nearest ground in view."""
    goal: Goal | None
    may_reverse: bool


class Driving:
    def __init__(self, robot: Robot, settings: PilotSettings) -> None:
        self._robot, self._settings = robot, settings
        # Sharper arcs would leave the camera's view before they reach the ground that it sees.
        self._sharpest = 1 / settings.look_ahead
        self._curvature = self._branch_bearing = self._spun = 0.0
        self._detour = 0.0  # Metres still to drive after turning away from something, before facing the goal again.
        self._side, self._side_age = 0, math.inf
        self._spinning = self._swerving = self._turning_to_goal = False

    def decide(self, around: Surroundings, step: float) -> Decision:
        """The velocity to aim for, `step` seconds after the last decision."""
        if around.goal and math.hypot(around.goal.x, around.goal.y) <= self._settings.arrival:
            return Decision(State.HEAD_FOR_GOAL, Action.STOP, "at the goal")
        self._side_age += step
        action = around.belief.action
        state, reason, wanted = self._guidance(around)
        if decision := self._turn_to_goal(around, state):
            return decision
        if action in SIDES:
            if not self._commit(SIDES[action]):
                return self._spin(around, step, "finishing a turn before going the other way")
            self._detour = max(self._detour, self._robot.footprint.length)
            state, reason = State.AVOID, f"the way is open only to the {'left' if self._side > 0 else 'right'}"
            wanted = self._side * self._sharpest
        wanted = clamp(wanted, -self._sharpest, self._sharpest)
        wanted = self._curvature + blend(step, self._settings.smoothing) * (wanted - self._curvature)

        curvatures = np.append(wanted, FAN * self._sharpest)
        lengths = free_lengths(curvatures, around.obstacles, self._robot.footprint, self._settings.margin)
        # An obstacle that fills the picture is marked where the view begins, however near it is.
        needed = max(self._settings.clearance, around.blind) * (1.2 if self._spinning else 1)
        if action is Action.GB or lengths.max() < needed:
            reason = "no way ahead: turning round" if action is Action.GB else NO_GAP
            return self._spin(around, step, reason, lengths)
        costs = np.abs(curvatures - wanted) / self._sharpest + 4 * (1 - np.minimum(lengths / (2 * needed), 1))
        choice = int(np.where(lengths < needed, np.inf, costs).argmin())
        self._curvature, self._spinning, self._spun = float(curvatures[choice]), False, 0.0
        self._swerving = (self._swerving or choice > 0) and bool(lengths.min() < 2 * needed)
        if self._swerving and state is not State.AVOID:
            state, reason = State.AVOID, "steering round blocked ground"
        speed = self._speed(around.belief.confidence, float(lengths[choice]), action in SIDES)
        self._detour -= speed * step
        return Decision(state, action, reason, speed, speed * self._curvature)

    def _guidance(self, around: Surroundings) -> tuple[State, str, float]:
        """The curvature that the rover would take if nothing were in the way."""
        goal = around.goal
        if around.lines:
            bearings = [math.atan2(line[-1, 1], line[-1, 0]) for line in around.lines]
            toward = goal.bearing if goal else self._branch_bearing
            best = min(range(len(bearings)), key=lambda branch: abs(bearings[branch] - toward))
            if not goal or abs(bearings[best] - toward) < ROAD_LEADS_TO_GOAL:
                line, self._branch_bearing = around.lines[best], bearings[best]
                x, y = line[np.abs(np.hypot(*line.T) - self._settings.look_ahead).argmin()].tolist()
                fork = f", on branch {best + 1} of {len(bearings)} from the left" if len(bearings) > 1 else ""
                return State.FOLLOW_ROAD, "following the road" + fork, 2 * y / max(x * x + y * y, 1e-6)
        if goal:
            return State.HEAD_FOR_GOAL, "heading for the goal", 2 * goal.bearing * self._sharpest
        return State.GO_STRAIGHT, "no road in view: going straight", 0.0

    def _turn_to_goal(self, around: Surroundings, state: State) -> Decision | None:
        """Turns on the spot when the goal is far round, but not straight back into what it has just avoided."""
        goal, was_turning, self._turning_to_goal = around.goal, self._turning_to_goal, False
        if not goal or state is not State.HEAD_FOR_GOAL or not room_to_spin(around.obstacles, self._robot.footprint):
            return None
        clear = around.belief.action is Action.GS and self._detour <= 0
        if abs(goal.bearing) < (FACING_GOAL if was_turning else SPIN_TO_GOAL) or not (was_turning or clear):
            return None
        self._turning_to_goal = True
        rate = math.copysign(SPIN_RATE * self._robot.limits.turn_rate, goal.bearing)
        return Decision(state, Action.WAYPOINT, "turning toward the goal", 0.0, rate)

    def _commit(self, side: int) -> bool:
        """Takes `side`, unless it is too soon after starting to turn the other way."""
        if side != self._side and self._side_age < self._settings.commitment:
            return False
        if side != self._side or self._side_age > 3 * self._settings.commitment:
            self._side, self._side_age = side, 0.0
        return True

    def _spin(self, around: Surroundings, step: float, reason: str, lengths: Array | None = None) -> Decision:
        """Turns on the spot, and keeps to one side until the way is open."""
        if lengths is not None and not self._spinning:
            room = float(np.minimum(lengths[1:], 10) @ FAN) / len(FAN)
            self._commit(1 if around.belief.of(Action.TL) - around.belief.of(Action.TR) + room >= 0 else -1)
        self._spinning, self._curvature, self._detour = True, 0.0, 2 * self._robot.footprint.length
        rate = SPIN_RATE * self._robot.limits.turn_rate
        action = Action.GB if lengths is not None else Action.TL if self._side > 0 else Action.TR
        decision = Decision(State.AVOID, action, reason, 0.0, self._side * rate)
        if not room_to_spin(around.obstacles, self._robot.footprint):
            if not around.may_reverse:
                raise BoxedIn("no room to turn, and no driven ground to reverse over")
            speed = -self._robot.limits.reverse_speed
            return replace(decision, reason="backing up for room to turn", speed=speed, turn_rate=0.0)
        self._spun += rate * step
        if self._spun > FULL_TURN:
            raise BoxedIn("a full turn showed no way out")
        return decision

    def _speed(self, confidence: float, free_length: float, avoiding: bool) -> float:
        limits = self._robot.limits
        sureness = clamp((confidence - UNSURE) / (SURE - UNSURE), SLOWEST, 1) * (AVOIDING_SPEED if avoiding else 1)
        return min(limits.speed * sureness, free_length / TIME_TO_OBSTACLE_S)
