"""Decides where Nav2 is to go: to a place picked in RViz, or else along the route."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from forestnav_ros.nav2.dispatcher import HEADWAY, Dispatcher, Navigator
from forestnav_ros.pilot.readings import Decision, Goal, Odometry, State
from forestnav_ros.route.manager import WaypointManager
from forestnav_ros.route.settings import RouteSettings

STAND, GO = Goal(0.0, 0.0), Goal(1.0, 0.0)
"""For a pilot that obeys Nav2, and so only wants to know whether to."""
BRIEF_HOLD_S = 2.0
NO_GOAL = "waiting for a goal from RViz"


@dataclass(frozen=True)
class Visit:
    frame: str
    pose: Odometry


class Mission:
    def __init__(
        self,
        navigator: Navigator,
        manager: WaypointManager | None,
        settings: RouteSettings,
        locate: Callable[[str], Odometry | None],
        base: str,
    ) -> None:
        """`locate` gives a frame's pose in the odometry's frame."""
        self.dispatcher = Dispatcher(navigator, settings.nav2_leg, settings.nav2_retries)
        self._navigator, self._manager, self._locate, self._base = navigator, manager, locate, base
        self._visit: Visit | None = None
        self._pilot_problem: str | None = None
        self._pilot_ready, self._overruled = -math.inf, False
        self._gave_up_at: Odometry | None = None
        self.waiting: str | None = None
        """Why Nav2 has no goal, though there is somewhere to go."""
        self.reason = NO_GOAL
        """What it is doing, where that is not the route."""

    def visit(self, visit: Visit) -> None:
        self._leave_route("heading for the goal from RViz")
        self._visit = visit

    def interrupt(self) -> None:
        """Ends a visit, and cancels our goal."""
        self._visit, self.reason = None, NO_GOAL
        self.dispatcher.stand()

    def overrule(self) -> None:
        """The operator has given a command, which outranks every goal, whoever sent it."""
        self.interrupt()
        self._navigator.cancel(others_too=True)
        self._overruled, self._gave_up_at = True, None

    def hear_pilot(self, decision: Decision, now: float) -> None:
        """Nav2 would fail for want of progress while the pilot holds the rover, and lose the route its points."""
        stopped = decision.state in (State.DISARMED, State.FAULT, State.MANUAL)
        if not stopped and decision.state is not State.HOLD:
            self._pilot_ready = now
        self._pilot_problem = decision.reason if stopped or abs(now - self._pilot_ready) > BRIEF_HOLD_S else None

    def guide(self, now: float) -> Goal | None:
        """Returns the pilot's goal."""
        goal, self.waiting = self._manager.goal(now, bool(self.waiting)) if self._manager else STAND, None
        if self._navigator.serves_another():
            if not self._overruled:
                self._leave_route("another client has given Nav2 a goal")
            return STAND if self._overruled else GO
        self._overruled = False
        if not self._visit and not (goal and goal.distance):
            self.dispatcher.stand()
            return goal
        if not (at := self._locate(self._base)):
            self._wait(f"no transform from the odometry's frame to {self._base}")
        elif self._pilot_problem:
            self._wait(f"the pilot does not drive: {self._pilot_problem}")
        elif self._visit:
            self._go_to(self._visit, at, now)
        else:
            assert goal and self._manager
            self._follow(self._manager, goal, at, now)
        return GO if self._visit else goal

    def _follow(self, manager: WaypointManager, goal: Goal, at: Odometry, now: float) -> None:
        x, y = at.to_world(goal.place).tolist()
        self._steer(Odometry(x, y, at.yaw + goal.bearing), at, manager.progress.metres_left, now)
        if self.dispatcher.cancelled:
            self._leave_route("Nav2's goal was cancelled")
        elif failure := self.dispatcher.failure:
            has_moved = not self._gave_up_at or at.apart(self._gave_up_at)[0] > HEADWAY
            manager.give_up(f"Nav2 has failed: {failure}", may_skip=has_moved)
            self._gave_up_at = at
            self.dispatcher.stand()

    def _go_to(self, visit: Visit, at: Odometry, now: float) -> None:
        if not (frame := self._locate(visit.frame)):
            return self._leave_route(f"the goal from RViz is in {visit.frame!r}, which no transform leads to")
        x, y = frame.to_world(np.array([visit.pose.x, visit.pose.y])).tolist()
        target = Odometry(x, y, frame.yaw + visit.pose.yaw)
        self._steer(target, at, target.apart(at)[0], now)
        if self.dispatcher.arrived:
            self._leave_route("at the goal from RViz")
        elif self.dispatcher.cancelled:
            self._leave_route("Nav2's goal was cancelled")
        elif failure := self.dispatcher.failure:
            self._leave_route(f"Nav2 has failed to reach the goal from RViz: {failure}")

    def _steer(self, target: Odometry, at: Odometry, metres_left: float, now: float) -> None:
        self.dispatcher.steer(target, at, metres_left, now)
        self.waiting = self.dispatcher.waiting and f"waiting for Nav2: {self.dispatcher.waiting}"

    def _wait(self, reason: str) -> None:
        self.dispatcher.stand()
        self.waiting = f"waiting: {reason}"

    def _leave_route(self, reason: str) -> None:
        self.interrupt()
        self.reason = reason
        if self._manager:
            self._manager.pause(reason)
