"""The driven platform's velocity: toward the aim, round what is in the way, and only over ground that it faces."""

import math
from dataclasses import replace

import numpy as np

from forestnav_ros.bounds import clamp
from forestnav_ros.pilot.arcs import first_ahead, free_on_arc, room_to_turn
from forestnav_ros.pilot.belief import blend
from forestnav_ros.pilot.courses import cost_ahead, course_costs, sees_an_obstacle
from forestnav_ros.pilot.detours import is_in_the_way
from forestnav_ros.pilot.guidance import Aim, Guidance, bearing_of
from forestnav_ros.pilot.readings import Decision, State
from forestnav_ros.pilot.settings import PilotSettings
from forestnav_ros.pilot.surroundings import Surroundings
from forestnav_ros.robot import Robot
from forestnav_ros.steering.actions import Action

SIDES = {Action.TL: 1, Action.TR: -1}
HEADINGS = np.radians([*range(-180, -30, 10), *range(-30, 30, 3), *range(30, 181, 10)])
SPIN_TO_AIM, SPIN_TO_DETOUR, FACING = math.radians(45), math.radians(25), math.radians(8)
IN_VIEW = math.radians(10)
SPIN_RATE = 0.6
PLANNING_SIGHT = 40
"""In cells."""
TURNING_COST, CHANGE_OF_MIND_COST = 0.1, 0.15
"""In metres, for the square of the turn in radians, and for each radian from the last course."""
AVOIDING_SPEED, ON_WORST_GROUND = 0.5, 0.4
SLOWEST = 0.2
UNSURE, SURE = 0.4, 0.85
TIME_TO_OBSTACLE_S, TIME_TO_BAD_GROUND_S = 2.5, 1.0
PATIENCE, HEADWAY = 2.0, 0.5
"""After losing so many metres against this share of top speed, it crosses the bad ground that it was skirting."""
ALARM_LAG = 3
"""In smoothing times: how long the classifier may go on about an obstacle that has left the view."""
FULL_TURN = 1.25 * math.tau
NO_GAP = "no gap ahead is as wide as the rover: turning round"


class BoxedIn(Exception):
    """There is no way on, round or back."""


class Driving:
    def __init__(self, robot: Robot, settings: PilotSettings) -> None:
        self._robot, self._settings, self._guidance = robot, settings, Guidance(settings)
        # Sharper arcs would leave the camera's view before they reach the ground that it sees.
        self._sharpest = 1 / settings.look_ahead
        self._curvature = self._course = self._glance = self._spun = self._driven = self._lost = 0.0
        self._detour = 0.0  # Metres still to drive after turning away from something, before facing the goal again.
        self._side, self._side_age, self._obstacle_age = 0, math.inf, math.inf
        self._spinning = self._turning = False

    def decide(self, around: Surroundings, step: float) -> Decision:
        """The velocity to aim for, `step` seconds after the last decision."""
        footprint, margin = self._robot.footprint, self._settings.margin
        self._side_age += step
        self._obstacle_age = 0 if sees_an_obstacle(around, footprint) else self._obstacle_age + step
        explained = self._obstacle_age <= ALARM_LAG * self._settings.smoothing
        aim = self._guidance.aim(around, step, self._turning or self._spinning)
        behind = HEADWAY * self._robot.limits.speed * step - self._driven * math.cos(aim.bearing)
        self._lost, self._driven = clamp(self._lost + behind, 0, PATIENCE), 0.0
        if self._glance:
            return self._look_aside(step)
        if around.belief.action is not Action.GS and not explained and not self._turning:
            return self._heed_classifier(around, step)
        sight = PLANNING_SIGHT * around.resolution
        if explained or is_in_the_way(around.obstacles, aim.far, footprint, margin, sight):
            return self._avoid(around, aim, step)
        if is_in_the_way(around.costly[:, :2], aim.far, footprint, margin, 1.5 * sight):
            return self._avoid(around, aim, step, "choosing the easier ground")
        if abs(aim.bearing) > (FACING if self._turning else SPIN_TO_AIM) and self._detour <= 0:
            if not room_to_turn(aim.bearing, around.obstacles, footprint):
                return self._avoid(around, aim, step)
            toward = "the goal" if aim.state is State.HEAD_FOR_GOAL else "the road"
            return self._turn(Decision(aim.state, Action.WAYPOINT, f"turning toward {toward}"), aim.bearing, step)
        curvature = 2 * math.sin(clamp(aim.bearing, -1, 1)) / min(math.hypot(*aim.near), self._settings.look_ahead)
        curvature = self._curvature + blend(step, self._settings.smoothing) * (curvature - self._curvature)
        self._course = aim.bearing
        wanted = Decision(aim.state, around.belief.action, aim.reason, self._sure_speed(around))
        return self._drive(around, wanted, curvature, step) or self._avoid(around, aim, step)

    def _needed(self, around: Surroundings) -> float:
        """An obstacle that fills the picture is marked where the view begins, however near it is."""
        return max(self._settings.clearance, around.blind)

    def _avoid(
        self, around: Surroundings, aim: Aim, step: float, reason: str = "steering round blocked ground"
    ) -> Decision:
        """Takes the best way round what the ground grid holds."""
        needed = self._needed(around) * (1.2 if self._spinning else 1)
        minded = replace(around, costly=around.costly * (1, 1, 1 - self._lost / PATIENCE))
        costs = course_costs(minded, aim.far, HEADINGS, needed, self._robot.footprint, self._settings.margin)
        costs += TURNING_COST * HEADINGS**2 + CHANGE_OF_MIND_COST * np.abs(HEADINGS - self._course)
        if np.isinf(costs).all():
            return self._spin(around, step, Action.GB, NO_GAP)
        self._course = course = float(HEADINGS[costs.argmin()])
        wanted = Decision(State.AVOID, around.belief.action, reason, self._robot.limits.speed)
        if abs(course) <= (FACING if self._turning else SPIN_TO_DETOUR):
            for curvature in (
                (3 * course * self._sharpest, 0.0) if abs(course) <= FACING else (3 * course * self._sharpest,)
            ):
                if decision := self._drive(around, wanted, curvature, step):
                    return decision
        action = Action.GB if abs(course) > math.pi / 2 else Action.TL if course > 0 else Action.TR
        return self._turn(Decision(State.AVOID, action, "turning toward a way round"), course, step)

    def _heed_classifier(self, around: Surroundings, step: float) -> Decision:
        action = around.belief.action
        if action is Action.GB:
            return self._spin(around, step, action, "no way ahead: turning round")
        if not self._commit(SIDES[action]):
            going = Action.TL if self._side > 0 else Action.TR
            return self._spin(around, step, going, "finishing a turn before going the other way")
        self._detour = max(self._detour, self._robot.footprint.length)
        reason = f"the way is open only to the {'left' if self._side > 0 else 'right'}"
        wanted = Decision(State.AVOID, action, reason, AVOIDING_SPEED * self._sure_speed(around))
        curvature = self._curvature + blend(step, self._settings.smoothing) * (
            self._side * self._sharpest - self._curvature
        )
        return self._drive(around, wanted, curvature, step) or self._spin(around, step, action, reason)

    def _drive(self, around: Surroundings, wanted: Decision, curvature: float, step: float) -> Decision | None:
        """None if that arc is not clear, or leaves the ground that the camera has faced."""
        curvature, footprint = clamp(curvature, -self._sharpest, self._sharpest), self._robot.footprint
        if free_on_arc(curvature, around.unfaced, footprint, 0) < around.blind:
            if abs(self._course) > FACING:
                return None
            curvature = 0.0
            if (point := first_ahead(around.unfaced, footprint, 0, around.blind)) is not None:
                angle = math.copysign(max(abs(bearing_of(point)) - IN_VIEW, FACING), point[1])
                if room_to_turn(angle, around.obstacles, footprint):
                    self._glance = angle
                    return self._look_aside(step)
        length = free_on_arc(curvature, around.solid, footprint, self._settings.margin)
        if length < self._needed(around) - 1e-3:
            return None
        top = self._robot.limits.speed
        cost = cost_ahead(around, footprint, top * TIME_TO_BAD_GROUND_S)
        speed = min(wanted.speed, length / TIME_TO_OBSTACLE_S, top * (1 - (1 - ON_WORST_GROUND) * cost))
        self._curvature, self._spinning, self._turning = curvature, False, False
        self._spun, self._detour = max(0, self._spun - math.tau * speed * step), self._detour - speed * step
        self._driven = speed * step
        return replace(wanted, speed=speed, turn_rate=speed * curvature)

    def _look_aside(self, step: float) -> Decision:
        rate = math.copysign(SPIN_RATE * self._robot.limits.turn_rate, self._glance)
        self._glance = math.copysign(max(abs(self._glance) - abs(rate) * step, 0), rate)
        self._turning, self._course = True, self._course - rate * step
        action = Action.TL if rate > 0 else Action.TR
        return self._count(Decision(State.AVOID, action, "looking at ground beside the way", 0.0, rate), step)

    def _turn(self, decision: Decision, angle: float, step: float) -> Decision:
        """On the spot, slowing as it comes round."""
        top = SPIN_RATE * self._robot.limits.turn_rate
        rate = math.copysign(clamp(2 * abs(angle), top / 3, top), angle)
        self._turning, self._curvature, self._course = True, 0.0, angle - rate * step
        return self._count(replace(decision, turn_rate=rate), step)

    def _spin(self, around: Surroundings, step: float, action: Action, reason: str) -> Decision:
        """Turns on the spot with no heading in mind, and keeps to one side until the way is open."""
        if action is Action.GB and not self._spinning:
            crowding = float(np.sign(around.obstacles[:, 1]).sum()) / (1 + len(around.obstacles))
            self._commit(1 if around.belief.of(Action.TL) - around.belief.of(Action.TR) - crowding >= 0 else -1)
        self._spinning, self._curvature, self._detour = True, 0.0, 2 * self._robot.footprint.length
        if not room_to_turn(math.pi, around.obstacles, self._robot.footprint):
            if not around.may_reverse:
                raise BoxedIn("no room to turn, and no driven ground to reverse over")
            return Decision(State.AVOID, action, "backing up for room to turn", -self._robot.limits.reverse_speed)
        rate = self._side * SPIN_RATE * self._robot.limits.turn_rate
        return self._count(Decision(State.AVOID, action, reason, 0.0, rate), step)

    def _count(self, turn: Decision, step: float) -> Decision:
        self._spun += abs(turn.turn_rate) * step
        if self._spun > FULL_TURN:
            raise BoxedIn("a full turn showed no way out")
        return turn

    def _commit(self, side: int) -> bool:
        """Takes `side`, unless it is too soon after starting to turn the other way."""
        if side != self._side and self._side_age < self._settings.commitment:
            return False
        if side != self._side or self._side_age > 3 * self._settings.commitment:
            self._side, self._side_age = side, 0.0
        return True

    def _sure_speed(self, around: Surroundings) -> float:
        return self._robot.limits.speed * clamp((around.belief.confidence - UNSURE) / (SURE - UNSURE), SLOWEST, 1)
