"""The driven platform's moves: along an arc that is clear and has been looked at, or round on the spot."""

import math
from dataclasses import replace

import numpy as np

from forestnav_ros.bounds import clamp
from forestnav_ros.pilot.arcs import first_ahead, free_on_arc, room_to_turn
from forestnav_ros.pilot.belief import blend
from forestnav_ros.pilot.guidance import bearing_of
from forestnav_ros.pilot.pace import by_ground
from forestnav_ros.pilot.readings import Decision, State
from forestnav_ros.pilot.settings import PilotSettings
from forestnav_ros.pilot.surroundings import Surroundings
from forestnav_ros.pilot.turns import BoxedIn, Turns
from forestnav_ros.robot import Robot
from forestnav_ros.steering.actions import Action
from forestnav_ros.vision.pixels import Array

FACING, IN_VIEW = math.radians(8), math.radians(10)
SPIN_RATE = 0.6
TIME_TO_OBSTACLE_S = 2.5
SIGHT = 24
"""In cells: the ground ahead that it must be able to stop in, braking half as hard as it can."""


def turn_toward(side: float) -> Action:
    return Action.TL if side > 0 else Action.TR


class Moves:
    """Call `begin` for each frame, and then one move."""

    def __init__(self, robot: Robot, settings: PilotSettings, turns: Turns) -> None:
        self._robot, self._turns = robot, turns
        self._footprint, self._limits, self._settings = robot.footprint, robot.limits, settings
        # Sharper arcs would leave the camera's view before they reach the ground that it sees.
        self.sharpest = 1 / settings.look_ahead
        self.course = 0.0
        """The heading that it is making for, in the base frame."""
        self.glance = 0.0
        """The angle still to turn, to look at ground beside the way."""
        self.driven = 0.0
        """By the last move."""
        self.turning = self.spinning = False
        """On the spot: toward `course`, or until a way opens."""
        self.side = 0
        self._curvature = self._step = 0.0
        self._side_age = math.inf

    def begin(self, step: float) -> None:
        self._step, self._side_age, self.driven = step, self._side_age + step, 0.0

    def needed(self, around: Surroundings) -> float:
        """The free way ahead. An obstacle that fills the picture is marked where the view begins, however near."""
        return max(self._settings.clearance, around.blind)

    def eased(self, curvature: float) -> float:
        return self._curvature + blend(self._step, self._settings.smoothing) * (curvature - self._curvature)

    def drive(self, around: Surroundings, wanted: Decision, curvature: float) -> Decision | None:
        """None if that arc is not clear, or leaves the ground that the camera has faced."""
        curvature, footprint = clamp(curvature, -self.sharpest, self.sharpest), self._footprint
        if free_on_arc(curvature, around.unfaced, footprint, around.resolution) < around.blind:
            if abs(self.course) > FACING:
                return None
            curvature = 0.0
            point = first_ahead(around.unfaced, footprint, around.resolution, around.blind)
            if point is not None and self.glance_at(point, around):
                return self.look_aside()
        length = free_on_arc(curvature, around.solid, footprint, self._settings.margin)
        if length < self.needed(around) - 1e-3:
            return None
        share = by_ground(around.costly, around.resolution, self._robot)
        speed = min(wanted.speed, length / TIME_TO_OBSTACLE_S, self._limits.speed * share)
        speed = min(speed, math.sqrt(self._limits.deceleration * SIGHT * around.resolution))
        self._curvature, self.spinning, self.turning, self.driven = curvature, False, False, speed * self._step
        if wanted.action is Action.GS:
            self._turns.got_on(self.driven)
        else:
            self._turns.turned(self.driven * curvature)
        return replace(wanted, speed=speed, turn_rate=speed * curvature)

    def glance_at(self, point: Array, around: Surroundings) -> bool:
        """Returns whether there is room to."""
        angle = math.copysign(max(abs(bearing_of(point)) - IN_VIEW, FACING), point[1])
        if room := room_to_turn(angle, around.obstacles, self._footprint):
            self.glance = angle
        return room

    def look_aside(self) -> Decision:
        rate = math.copysign(SPIN_RATE * self._limits.turn_rate, self.glance)
        self.glance, self.turning = math.copysign(max(abs(self.glance) - abs(rate) * self._step, 0), rate), True
        return self._rotate(Decision(State.AVOID, turn_toward(rate), "looking at ground beside the way"), rate)

    def turn(self, wanted: Decision) -> Decision:
        """Toward `course`, slowing as it comes round."""
        top, self.turning = SPIN_RATE * self._limits.turn_rate, True
        return self._rotate(wanted, math.copysign(clamp(2 * abs(self.course), top / 3, top), self.course))

    def spin(self, around: Surroundings, action: Action, reason: str) -> Decision:
        """With no heading in mind. It keeps to one side until the way is open."""
        if action is Action.GB and not self.spinning:
            crowding = float(np.sign(around.obstacles[:, 1]).sum()) / (1 + len(around.obstacles))
            self.commit(1 if around.belief.of(Action.TL) - around.belief.of(Action.TR) - crowding >= 0 else -1)
        self.spinning = True
        if not room_to_turn(math.pi, around.obstacles, self._footprint):
            if not around.may_reverse:
                raise BoxedIn("no room to turn, and no driven ground to reverse over")
            return Decision(State.AVOID, action, "backing up for room to turn", -self._limits.reverse_speed)
        decision = self._rotate(Decision(State.AVOID, action, reason), self.side * SPIN_RATE * self._limits.turn_rate)
        self.course = 0.0
        return decision

    def commit(self, side: int) -> bool:
        """Takes `side`, unless it is too soon after starting to turn the other way."""
        if side != self.side and self._side_age < self._settings.commitment:
            return False
        if side != self.side or self._side_age > 3 * self._settings.commitment:
            self.side, self._side_age = side, 0.0
        return True

    def _rotate(self, wanted: Decision, rate: float) -> Decision:
        self._curvature, self.course = 0.0, self.course - rate * self._step
        self._turns.turned(rate * self._step)
        return replace(wanted, speed=0.0, turn_rate=rate)
