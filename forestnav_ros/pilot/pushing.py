"""The pushed platform: one action each cycle, for a person to carry out."""

import math
from dataclasses import replace

from forestnav_ros.pilot.belief import Belief
from forestnav_ros.pilot.readings import Decision, Goal, State
from forestnav_ros.pilot.settings import PilotSettings
from forestnav_ros.steering.actions import Action

REASONS = {
    Action.GS: "the way ahead is open",
    Action.TL: "the way is open only to the left",
    Action.TR: "the way is open only to the right",
    Action.GB: "no way ahead: turn round",
}
OPPOSITE = {Action.TL: Action.TR, Action.TR: Action.TL}
SURE_ENOUGH_TO_UNDO = 0.8


class Pushing:
    def __init__(self, settings: PilotSettings) -> None:
        self._settings, self._cycles, self._since = settings, 0, -math.inf
        self._shown, self._undone = Decision(State.HOLD, Action.STOP, ""), False

    def interrupt(self) -> None:
        self._since = -math.inf

    def decide(self, belief: Belief, goal: Goal | None, stamp: float) -> Decision:
        if not 0 <= stamp - self._since < self._settings.cycle - 1e-4:
            self._since, self._cycles = stamp, self._cycles + 1
            self._shown = replace(self._next(belief, goal), cycle=self._cycles)
        return self._shown

    def _next(self, belief: Belief, goal: Goal | None) -> Decision:
        if goal and self._cycles % self._settings.waypoint_every == 0:
            reason = f"turn to the goal, {abs(math.degrees(goal.bearing)):.0f}° {'left' if goal.y > 0 else 'right'}"
            return Decision(State.HEAD_FOR_GOAL, Action.WAYPOINT, reason)
        last, action = self._shown.action, belief.action
        # Undoing a turn brings back the view that asked for it, so it takes a sure answer, once per obstacle.
        if OPPOSITE.get(last) is action:
            if belief.confidence < SURE_ENOUGH_TO_UNDO or self._undone:
                return Decision(State.AVOID, last, "keep turning the same way")
            self._undone = True
        elif action not in OPPOSITE:
            self._undone = False
        return Decision(State.GO_STRAIGHT if action is Action.GS else State.AVOID, action, REASONS[action])
