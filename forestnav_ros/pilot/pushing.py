"""The pushed platform's action for each cycle: as few turns as will take it round what is in the way."""

import math

import numpy as np

from forestnav_ros.pilot.courses import course_costs, sees_an_obstacle
from forestnav_ros.pilot.guidance import STRAIGHT_ON, Aim, Guidance
from forestnav_ros.pilot.protocol import STEP, TURN, Protocol
from forestnav_ros.pilot.readings import Decision, State
from forestnav_ros.pilot.settings import PilotSettings
from forestnav_ros.pilot.surroundings import Surroundings
from forestnav_ros.robot import Robot
from forestnav_ros.steering.actions import Action

REASONS = {
    Action.TL: "the way is open only to the left",
    Action.TR: "the way is open only to the right",
    Action.GB: "no way ahead: turn round",
}
OPPOSITE = {Action.TL: Action.TR, Action.TR: Action.TL}
SURE_ENOUGH_TO_UNDO = 0.8
TURNS = np.arange(-8, 9)
TURN_COST, UNDO_COST = 0.06, 0.5
"""In metres."""
OVERSHOOT = 0.12
GIVE_UP_AFTER = 8
"""Steps along an obstacle that make no headway."""


class Pushing:
    def __init__(self, robot: Robot, settings: PilotSettings) -> None:
        self._footprint, self._settings = robot.footprint, settings
        self._protocol, self._guidance = Protocol(settings), Guidance(settings)
        self._undone = self._retreating = False

    def interrupt(self) -> None:
        self._protocol.interrupt()

    def decide(self, around: Surroundings, stamp: float, step: float) -> Decision:
        if around.goal and math.hypot(around.goal.x, around.goal.y) <= self._settings.arrival:
            return Decision(State.HEAD_FOR_GOAL, Action.STOP, "at the goal")
        aim = self._guidance.aim(around, step, self._protocol.shown.action is not Action.GS)
        decision = self._protocol.decide(lambda: self._choose(around, aim), around.goal, stamp)
        if decision.action in (Action.GB, Action.WAYPOINT, Action.LIFT):
            self._retreating = decision.action is Action.GB
        return decision

    def _choose(self, around: Surroundings, aim: Aim) -> Decision:
        """After a GB it tries the way that it now faces, until the next turn to the goal."""
        if around.belief.action is not Action.GS and not sees_an_obstacle(around, self._footprint):
            return self._heed_classifier(around)
        aim, last = STRAIGHT_ON if self._retreating else aim, self._protocol.shown.action
        costs = course_costs(around, aim.far, TURNS * TURN, STEP + OVERSHOOT, self._footprint, self._settings.margin)
        costs += TURN_COST * np.abs(TURNS) + UNDO_COST * (TURNS * {Action.TL: 1, Action.TR: -1}.get(last, 0) < 0)
        if np.isinf(costs).all() or (around.goal and self._protocol.stalled >= GIVE_UP_AFTER):
            return Decision(State.AVOID, Action.GB, REASONS[Action.GB])
        if not (turns := TURNS[costs.argmin()]):
            self._undone = False
            return Decision(aim.state, Action.GS, "the way ahead is open")
        action, side = (Action.TL, "left") if turns > 0 else (Action.TR, "right")
        if sees_an_obstacle(around, self._footprint):
            return Decision(State.AVOID, action, f"the best way round is to the {side}")
        return Decision(aim.state, action, aim.reason)

    def _heed_classifier(self, around: Surroundings) -> Decision:
        last, action = self._protocol.shown.action, around.belief.action
        # Undoing a turn brings back the view that asked for it, so it takes a sure answer, once per obstacle.
        if OPPOSITE.get(last) is action:
            if around.belief.confidence < SURE_ENOUGH_TO_UNDO or self._undone:
                return Decision(State.AVOID, last, "keep turning the same way")
            self._undone = True
        elif action not in OPPOSITE:
            self._undone = False
        return Decision(State.AVOID, action, REASONS[action])
