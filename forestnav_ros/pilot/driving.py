"""The driven platform's way ahead: heed the classifier, else go round what is in the way, else follow the aim."""

import math
from dataclasses import replace

import numpy as np

from forestnav_ros.bounds import clamp
from forestnav_ros.pilot.alarms import Alarms
from forestnav_ros.pilot.arcs import room_to_turn
from forestnav_ros.pilot.courses import course_costs, sees_an_obstacle
from forestnav_ros.pilot.detours import detour_costs, is_in_the_way
from forestnav_ros.pilot.guidance import Aim, Guidance
from forestnav_ros.pilot.moves import FACING, Moves, turn_toward
from forestnav_ros.pilot.pace import by_confidence
from forestnav_ros.pilot.readings import Decision, State
from forestnav_ros.pilot.settings import PilotSettings
from forestnav_ros.pilot.surroundings import Surroundings
from forestnav_ros.pilot.turns import Turns
from forestnav_ros.robot import Robot
from forestnav_ros.steering.actions import Action
from forestnav_ros.vision.pixels import Array

SIDES = {Action.TL: 1, Action.TR: -1}
HEADINGS = np.radians([*range(-180, -30, 10), *range(-30, 30, 3), *range(30, 181, 10)])
SPIN_TO_AIM, SPIN_TO_DETOUR = math.radians(45), math.radians(25)
OBSTACLE_SIGHT, GROUND_SIGHT = 40, 60
"""In cells: how far ahead each is worth a detour."""
TURNING_COST, CHANGE_OF_MIND_COST = 0.1, 0.15
"""In metres, for the square of the turn in radians, and for each radian from the last course: triple in mid-turn."""
AVOIDING_SPEED = 0.5
PATIENCE, HEADWAY = 2.0, 0.5
"""After losing so many metres against this share of top speed, it crosses the bad ground that it was skirting."""
ALARM_LAG = 3
"""In smoothing times: how long the classifier may go on about an obstacle that has left the view."""
SEARCH_EVERY_S = 0.09
"""Between searches for a way round, the rover moves less than a cell. Each frame still checks that its way is free."""
ROUND_BLOCKED = "steering round blocked ground"


class Driving:
    def __init__(self, robot: Robot, settings: PilotSettings, turns: Turns) -> None:
        self._footprint, self._top_speed, self._settings = robot.footprint, robot.limits.speed, settings
        self._guidance, self._moves, self._alarms = (
            Guidance(settings),
            Moves(robot, settings, turns),
            Alarms(robot.footprint),
        )
        self._obstacle_age, self._lost = math.inf, 0.0
        self._search_age, self._searched = math.inf, (0.0, np.zeros(len(HEADINGS)))
        self._detour = 0.0  # Metres still to drive after turning away from something, before facing the goal again.

    def decide(self, around: Surroundings, step: float) -> Decision:
        """The velocity to aim for, `step` seconds after the last decision."""
        moves = self._moves
        aim = self._guidance.aim(around, step, moves.turning or moves.spinning)
        self._reckon(around, aim, step)
        moves.begin(step)
        explained = self._obstacle_age <= ALARM_LAG * self._settings.smoothing
        warned = self._alarms.update(around, step, explained)
        if moves.glance:
            return moves.look_aside()
        if aim.is_a_look and room_to_turn(aim.bearing, around.obstacles, self._footprint):
            moves.course = aim.bearing
            return moves.turn(Decision(aim.state, Action.WAYPOINT, aim.reason))
        if around.belief.action is not Action.GS and not (explained or moves.turning):
            return self._heed_classifier(around)
        around = replace(around, hidden=np.vstack([around.hidden, warned]))
        if explained:
            return self._avoid(around, aim, ROUND_BLOCKED, self._top_speed)
        speed = self._sure_speed(around)
        for points, sight, reason in (
            (np.vstack([around.obstacles, warned]), OBSTACLE_SIGHT, ROUND_BLOCKED),
            (around.costly[:, :2], GROUND_SIGHT, "choosing the easier ground"),
        ):
            if is_in_the_way(points, aim.far, self._footprint, self._settings.margin, sight * around.resolution):
                return self._avoid(around, aim, reason, speed)
        return self._follow(around, aim, speed) or self._avoid(around, aim, ROUND_BLOCKED, speed)

    def _reckon(self, around: Surroundings, aim: Aim, step: float) -> None:
        driven, self._search_age = self._moves.driven, self._search_age + step
        self._obstacle_age = 0 if sees_an_obstacle(around, self._footprint) else self._obstacle_age + step
        self._lost = clamp(self._lost + HEADWAY * self._top_speed * step - driven * math.cos(aim.bearing), 0, PATIENCE)
        self._detour = 2 * self._footprint.length if self._moves.spinning else self._detour - driven

    def _follow(self, around: Surroundings, aim: Aim, speed: float) -> Decision | None:
        """By pure pursuit, or on the spot when the aim is far round."""
        moves = self._moves
        if abs(aim.bearing) > (FACING if moves.turning else SPIN_TO_AIM) and self._detour <= 0:
            if not room_to_turn(aim.bearing, around.obstacles, self._footprint):
                return None
            moves.course, toward = aim.bearing, "the goal" if aim.state is State.HEAD_FOR_GOAL else "the road"
            return moves.turn(Decision(aim.state, Action.WAYPOINT, f"turning toward {toward}"))
        moves.course = aim.bearing if self._detour <= 0 else 0.0
        curvature = 2 * math.sin(clamp(aim.bearing, -1, 1)) / min(math.hypot(*aim.near), self._settings.look_ahead)
        return moves.drive(around, Decision(aim.state, around.belief.action, aim.reason, speed), moves.eased(curvature))

    def _avoid(self, around: Surroundings, aim: Aim, reason: str, speed: float) -> Decision:
        """Takes the best way round what the ground grid holds."""
        moves, to_go = self._moves, self._search(around, aim)
        needed = moves.needed(around) * (1.2 if moves.spinning else 1)
        costs = course_costs(around, to_go, HEADINGS, needed, self._footprint, self._settings.margin)
        costs += TURNING_COST * HEADINGS**2 + CHANGE_OF_MIND_COST * (1 + 2 * moves.turning) * np.abs(
            HEADINGS - moves.course
        )
        if np.isinf(costs).all():
            return moves.spin(around, Action.GB, "no gap is as wide as the rover: turning round")
        moves.course = course = float(HEADINGS[costs.argmin()])
        wanted, decision = Decision(State.AVOID, around.belief.action, reason, speed), None
        if abs(course) <= (FACING if moves.turning else SPIN_TO_DETOUR):
            decision = moves.drive(around, wanted, 3 * course * moves.sharpest)
        if not decision and abs(course) <= FACING:
            decision = moves.drive(around, wanted, 0.0)
        action = Action.GB if abs(course) > math.pi / 2 else turn_toward(course)
        return decision or moves.turn(Decision(State.AVOID, action, "turning toward a way round"))

    def _search(self, around: Surroundings, aim: Aim) -> Array:
        """What the way costs on each heading. A fast camera's frames share a search, turned as the rover has."""
        if around.pose and self._search_age < SEARCH_EVERY_S:
            yaw, to_go = self._searched
            return np.asarray(np.interp(HEADINGS + around.pose.yaw - yaw, HEADINGS[1:], to_go[1:], period=math.tau))
        minded = replace(around, costly=around.costly * (1, 1, 1 - self._lost / PATIENCE))
        to_go = detour_costs(minded, aim.far, HEADINGS, self._footprint, self._settings.margin)
        if around.pose:
            self._search_age, self._searched = 0.0, (around.pose.yaw, to_go)
        return to_go

    def _heed_classifier(self, around: Surroundings) -> Decision:
        moves, action = self._moves, around.belief.action
        if action is Action.GB:
            return moves.spin(around, action, "no way ahead: turning round")
        if not moves.commit(SIDES[action]):
            return moves.spin(around, turn_toward(moves.side), "finishing a turn before going the other way")
        self._detour, moves.course = max(self._detour, self._footprint.length), moves.side * SPIN_TO_DETOUR
        reason = f"the way is open only to the {'left' if moves.side > 0 else 'right'}"
        wanted = Decision(State.AVOID, action, reason, AVOIDING_SPEED * self._sure_speed(around))
        return moves.drive(around, wanted, moves.eased(moves.side * moves.sharpest)) or moves.spin(
            around, action, reason
        )

    def _sure_speed(self, around: Surroundings) -> float:
        return self._top_speed * by_confidence(around.belief.confidence)
