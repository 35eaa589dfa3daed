"""A trial's figures, in the steering paper's units."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Any, Literal

from forestnav_ros.field.odometer import Odometer, Unbroken
from forestnav_ros.pilot.readings import Decision, Odometry, State
from forestnav_ros.steering.actions import CLASSES, Action

STEP = 0.5
"""The metres of one GS."""
COUNTED = (*CLASSES, Action.WAYPOINT, Action.LIFT)
STOPPED = (State.HOLD, State.FAULT)
MOVED_M, MOVED_ANGLE = 0.05, math.radians(5)
DRIVING = Decision(State.GO_STRAIGHT, Action.GS, "")


@dataclass(frozen=True)
class Incident:
    time: float
    kind: Literal["lift", "stop"]
    reason: str


class TrialScore:
    """A trial lasts from when the rover first sets off until it stops for the last time."""

    def __init__(self) -> None:
        self.incidents: list[Incident] = []
        self._poses, self._cycles = Unbroken(), Counter[Action]()
        self._odometer: Odometer | None = None
        self._time: float | None = None
        self._elapsed = self._duration = 0.0
        self._motion = 0.0, 0, 0
        self._cycle, self._moving = 0, False
        self._rest: Odometry | None = None

    def add(self, time: float, decision: Decision, pose: Odometry | None) -> None:
        pose, moving = self._poses.add(time, pose), decision.action not in (Action.STOP, Action.FAULT)
        if self._time is None and not moving:
            return
        self._elapsed, self._time = self._elapsed + (0 if self._time is None else max(time - self._time, 0)), time
        if pose:
            self._odometer = self._odometer or Odometer(pose)
            self._odometer.add(pose)
        if moving or self._moving:
            self._duration = self._elapsed
            if odometer := self._odometer:
                self._motion = odometer.distance, odometer.lefts, odometer.rights
        self._count(time, decision)
        self._moving = moving

    def add_motion(self, time: float, pose: Odometry) -> None:
        """In place of `add`, where no decision is known. The rover is under way while it leaves its last place."""
        rest, place = self._rest, self._poses.add(time, pose)
        if rest and place:
            distance, angle = place.apart(rest)
            if distance < MOVED_M and angle < MOVED_ANGLE:
                return
            self._odometer = self._odometer or Odometer(rest)
            self.add(time, DRIVING, pose)
        self._rest = place

    def _count(self, time: float, decision: Decision) -> None:
        """Only a rover that moves can stop: a hold that turns into a fault is one stop, and one at the goal is none."""
        if decision.state in STOPPED and self._moving:
            self.incidents.append(Incident(time, "stop", decision.reason))
        if decision.cycle not in (0, self._cycle):
            self._cycle = decision.cycle
            self._cycles[decision.action] += 1
            if decision.action is Action.LIFT:
                self.incidents.append(Incident(time, "lift", decision.reason))

    def figures(self) -> dict[str, Any]:
        """`distance_m` is None without odometry, and `turning_rate` without a GS."""
        distance, lefts, rights = self._motion
        actions = self._cycles or Counter({Action.GS: round(distance / STEP), Action.TL: lefts, Action.TR: rights})
        turns, straights = actions[Action.TL] + actions[Action.TR], actions[Action.GS]
        reasons = Counter(incident.reason for incident in self.incidents if incident.kind == "stop")
        return {
            "distance_m": round(distance, 2) if self._poses.pose else None,
            "duration_s": round(self._duration, 2),
            "turning_rate": round(turns / straights, 4) if straights else None,
            "lifts": actions[Action.LIFT],
            "stops": reasons.total(),
            "stop_reasons": dict(reasons),
            "actions": {str(action): actions[action] for action in COUNTED},
            "counted_from": "cycles" if self._cycles else "motion",
        }
