"""The pushed platform's action for each cycle: as few turns as will take it round what is in the way."""

import math

import numpy as np

from forestnav_ros.pilot.arcs import free_on_headings
from forestnav_ros.pilot.courses import course_costs, sees_an_obstacle
from forestnav_ros.pilot.detours import detour_costs
from forestnav_ros.pilot.guidance import STRAIGHT_ON
from forestnav_ros.pilot.protocol import STEP, TURN, Protocol, turn_to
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
TURN_COST, UNDO_COST, LATE_TURN_COST = 0.25, 1.5, 0.6
"""In metres. The last is for a heading from which it will have to turn again within `FORESIGHT` steps."""
FORESIGHT = 3
STRAYED, BEHIND = math.radians(70), math.radians(135)
OVERSHOOT = 0.12
GIVE_UP_AFTER = 8
"""Steps along an obstacle that make no headway."""


class Pushing:
    """It leaves turning toward the goal to the protocol, unless it has strayed far."""

    def __init__(self, robot: Robot, settings: PilotSettings) -> None:
        self._footprint, self._settings, self._protocol = robot.footprint, settings, Protocol(settings)
        self._undone = self._retreating = False

    def interrupt(self) -> None:
        self._protocol.interrupt()

    def decide(self, around: Surroundings, stamp: float) -> Decision:
        decision = self._protocol.decide(lambda: self._choose(around), around.goal, stamp)
        if decision.action in (Action.GB, Action.WAYPOINT, Action.LIFT):
            self._retreating = decision.action is Action.GB
        return decision

    def _choose(self, around: Surroundings) -> Decision:
        """After a GB it tries the way that it now faces, until the next turn to the goal."""
        if around.belief.action is not Action.GS and not sees_an_obstacle(around, self._footprint):
            return self._heed_classifier(around)
        if around.goal and self._protocol.stalled >= GIVE_UP_AFTER:
            return Decision(State.AVOID, Action.GB, REASONS[Action.GB])
        goal, margin = None if self._retreating else around.goal, self._settings.margin
        if goal and abs(goal.bearing) > BEHIND and not self._protocol.stalled:
            return turn_to(goal)
        free = free_on_headings(TURNS * TURN, around.solid, self._footprint, margin)
        steps = np.minimum(FORESIGHT, self._protocol.cycles_to_waypoint - np.abs(TURNS)) if around.goal else FORESIGHT
        lasting = free >= np.maximum(steps, 1) * STEP + OVERSHOOT
        turns = 0
        if not lasting[TURNS == 0] or (goal and abs(goal.bearing) > STRAYED):
            target = goal.place if goal else STRAIGHT_ON.far
            to_go = detour_costs(around, target, TURNS * TURN, self._footprint, margin)
            costs = course_costs(around, to_go, TURNS * TURN, STEP + OVERSHOOT, self._footprint, margin)
            undoing = TURNS * {Action.TL: 1, Action.TR: -1}.get(self._protocol.shown.action, 0) < 0
            costs += TURN_COST * np.abs(TURNS) + UNDO_COST * undoing + LATE_TURN_COST * ~lasting
            if np.isinf(costs).all():
                return Decision(State.AVOID, Action.GB, REASONS[Action.GB])
            turns = TURNS[costs.argmin()]
        if turns:
            action, side = (Action.TL, "left") if turns > 0 else (Action.TR, "right")
            return Decision(State.AVOID, action, f"the best way on is to the {side}")
        self._undone = False
        return Decision(State.GO_STRAIGHT, Action.GS, "the way ahead is open")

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
