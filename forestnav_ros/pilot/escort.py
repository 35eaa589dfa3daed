"""Passes Nav2's velocity on, as far as the ground grid and the rule on reversing allow."""

import math
from dataclasses import replace

from forestnav_ros.pilot.arcs import first_ahead, free_on_arc, room_to_turn
from forestnav_ros.pilot.moves import Moves, turn_toward
from forestnav_ros.pilot.readings import Command, Decision, State
from forestnav_ros.pilot.settings import PilotSettings
from forestnav_ros.pilot.surroundings import Surroundings
from forestnav_ros.pilot.turns import Turns
from forestnav_ros.robot import Robot
from forestnav_ros.steering.actions import Action

NO_COMMAND = "Nav2 sends no velocity"
STANDING = 0.005
TURNING = 0.3
LAST_GAP, TIME_TO_OBSTACLE_S = 0.1, 1.5
"""It slows so as to be so long from the last gap, in metres, before an obstacle."""
TURN_CHECKED, FACED_AHEAD = 0.3, 0.2
"""In radians, and metres."""


def _refusal(why: str) -> Decision:
    return Decision(State.AVOID, Action.STOP, f"Nav2's velocity is refused: {why}")


class Escort:
    def __init__(self, robot: Robot, settings: PilotSettings, turns: Turns) -> None:
        self._footprint, self._turns, self._moves = robot.footprint, turns, Moves(robot, settings, turns)
        self._margin = settings.margin / 2  # Less than Nav2 keeps, so that its plans are not refused.

    def decide(self, command: Command | None, around: Surroundings, step: float) -> Decision:
        if not command or abs(command.speed) + abs(command.turn_rate) < STANDING:
            return Decision(State.NAV2, Action.STOP, "Nav2 stands still" if command else NO_COMMAND)
        action = turn_toward(command.turn_rate) if abs(command.turn_rate) > TURNING else Action.GS
        wanted = Decision(State.NAV2, action, "following Nav2", command.speed, command.turn_rate)
        self._moves.begin(step)
        if command.speed < -STANDING:
            straight_back = replace(wanted, action=Action.GB, turn_rate=0.0)
            return straight_back if around.may_reverse else _refusal("the ground behind has not just been driven")
        if command.speed <= STANDING:
            return self._on_the_spot(wanted, around)
        return self._forward(wanted, around, step)

    def _forward(self, wanted: Decision, around: Surroundings, step: float) -> Decision:
        curvature, footprint = wanted.turn_rate / wanted.speed, self._footprint
        if self._moves.glance:
            return self._moves.look_aside()
        if free_on_arc(curvature, around.unfaced, footprint, 0.0) < FACED_AHEAD:
            unseen = first_ahead(around.unfaced, footprint, 0.0, FACED_AHEAD)
            if unseen is None:
                return self._on_the_spot(self._turning_first(wanted), around)
            if self._moves.glance_at(unseen, around):
                return self._moves.look_aside()
        gap = free_on_arc(curvature, around.solid, footprint, self._margin) - LAST_GAP
        if gap < around.resolution:
            if abs(wanted.turn_rate) < STANDING:
                return _refusal("blocked ground lies ahead")
            return self._on_the_spot(self._turning_first(wanted), around)
        speed = min(wanted.speed, gap / TIME_TO_OBSTACLE_S)
        self._turns.got_on(speed * step)
        return replace(wanted, speed=speed, turn_rate=speed * curvature)

    def _turning_first(self, wanted: Decision) -> Decision:
        rate = math.copysign(max(abs(wanted.turn_rate), TURNING), wanted.turn_rate)
        return Decision(State.AVOID, turn_toward(rate), "turning first: Nav2's arc is not seen to be clear", 0.0, rate)

    def _on_the_spot(self, wanted: Decision, around: Surroundings) -> Decision:
        self._moves.glance = 0.0
        if not room_to_turn(math.copysign(TURN_CHECKED, wanted.turn_rate), around.obstacles, self._footprint):
            return _refusal("there is no room to turn")
        return replace(wanted, speed=0.0)
