"""The steering paper's protocol: one action each cycle, a turn to the waypoint now and then, and lift-overs."""

import math
from collections.abc import Callable
from dataclasses import replace

from forestnav_ros.pilot.readings import Decision, Goal, State
from forestnav_ros.pilot.settings import PilotSettings
from forestnav_ros.steering.actions import Action

STEP, TURN = 0.5, math.radians(15)
"""What one GS and one TL come to."""
GBS_BEFORE_LIFT = 3
NEW_WAYPOINT = 3.0
"""A goal that is this much further than in the last cycle is the next one."""
PAST_AN_OBSTACLE = 1.5
"""The metres of headway after which a GB is for another obstacle."""


def turn_to(goal: Goal) -> Decision:
    reason = f"turn to the goal, {abs(math.degrees(goal.bearing)):.0f}° {'left' if goal.y > 0 else 'right'}"
    return Decision(State.HEAD_FOR_GOAL, Action.WAYPOINT, reason)


class Protocol:
    """Headway is reckoned from the actions themselves, so it needs no odometry."""

    def __init__(self, settings: PilotSettings) -> None:
        self._settings, self._since = settings, -math.inf
        self.shown = Decision(State.HOLD, Action.STOP, "")
        self.stalled = 0
        """Steps taken since the last that got further than any before, or the last GB."""
        self._headway = self._furthest = self._blocked_at = 0.0
        self._gbs, self._facing, self._to_goal = 0, 1, math.inf

    def interrupt(self) -> None:
        self._since = -math.inf

    @property
    def cycles_to_waypoint(self) -> int:
        """The actions still to choose before the next turn to the goal."""
        return -(self.shown.cycle + 1) % self._settings.waypoint_every

    def decide(self, choose: Callable[[], Decision], goal: Goal | None, stamp: float) -> Decision:
        """`choose` is asked only when the protocol has no action of its own."""
        if not 0 <= stamp - self._since < self._settings.cycle - 1e-4:
            action = self._own(goal) or choose()
            self._since, self.shown = stamp, replace(action, cycle=self.shown.cycle + 1)
            self._reckon(goal)
        return self.shown

    def _own(self, goal: Goal | None) -> Decision | None:
        if self._gbs == GBS_BEFORE_LIFT:
            return Decision(State.AVOID, Action.LIFT, "three GBs at one obstacle: lift the platform over it")
        if goal and (not self.cycles_to_waypoint or goal.distance > self._to_goal + NEW_WAYPOINT):
            return turn_to(goal)
        return None

    def _reckon(self, goal: Goal | None) -> None:
        self._to_goal = goal.distance if goal else math.inf
        match self.shown.action:
            case Action.GS:
                self._headway += STEP * (math.cos(goal.bearing) if goal else self._facing)
                self.stalled += 1
                if self._headway > self._furthest + STEP / 2:
                    self._furthest, self.stalled = self._headway, 0
                if self._headway > self._blocked_at + PAST_AN_OBSTACLE or (not goal and self.stalled > 10):
                    self._gbs = 0
            case Action.GB:
                self._blocked_at = self._blocked_at if self._gbs else self._furthest
                self._gbs, self._facing, self.stalled = self._gbs + 1, -self._facing, 0
            case Action.LIFT:
                self._gbs, self._facing, self.stalled, self._furthest = 0, 1, 0, self._headway
