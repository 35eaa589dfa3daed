"""Gets Nav2 to a place that may be far off, by a run of goals that each lie inside its rolling costmap."""

import cmath
import math
from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

from forestnav_ros.pilot.readings import Odometry

RENEW_AFTER, LEAST_CHANGE = 0.3, 0.3
"""A goal is replaced when the wanted one differs by this share of its distance, and by this many metres."""
HEADWAY = 1.0
"""Getting this much nearer forgives the failures so far."""
AGAIN_AFTER_S, SILENT_AFTER_S = 2.0, 10.0
THERE = 1.0
"""How near its goal the rover must be for Nav2's success to be believed."""
REFUSING = "its goals are refused or not answered: is bt_navigator active?"


class Outcome(Enum):
    SUCCEEDED = auto()
    ABORTED = auto()
    CANCELLED = auto()
    NOT_READY = auto()


class Navigator(Protocol):
    """Of its goals, only the newest is reported back to the dispatcher."""

    def problem(self) -> str | None: ...
    def serves_another(self) -> bool: ...
    def send(self, goal: Odometry) -> None: ...
    def cancel(self, others_too: bool = False) -> None: ...


@dataclass(frozen=True)
class Feedback:
    metres_left: float
    recoveries: int


def _place(pose: Odometry) -> complex:
    return complex(pose.x, pose.y)


class Dispatcher:
    """Call `steer` or `stand` several times a second. Poses are in the odometry's frame."""

    def __init__(self, navigator: Navigator, longest: float, retries: int) -> None:
        self._navigator, self._longest, self._retries = navigator, longest, retries
        self._sent: Odometry | None = None
        self._target = self._at = Odometry(0, 0, 0)
        self._heard = -math.inf
        self._not_ready: tuple[str, Odometry] | None = None
        """Why, and where the rover stood."""
        self.feedback: Feedback | None = None
        self.waiting: str | None = None
        """Why Nav2 is not ready."""
        self.stand()

    def stand(self) -> None:
        """Also forgets how the last goal ended."""
        self._withdraw()
        self.failures, self._closest, self._ended = 0, math.inf, -math.inf
        self.failure: str | None = None
        """Why Nav2 has been given up on."""
        self.arrived = self.cancelled = False
        self.waiting = None

    def steer(self, target: Odometry, at: Odometry, metres_left: float, now: float) -> None:
        self._target, self._at = target, at
        if metres_left < self._closest - HEADWAY:
            self._closest, self.failures = metres_left, 0
        if self._sent and abs(now - self._heard) > SILENT_AFTER_S:
            self._not_ready, self._ended = (REFUSING, at), now
        absent = self._navigator.problem()
        self.waiting = absent or (self._not_ready[0] if self._not_ready else None)
        if absent or self.failure or self.cancelled or abs(now - self._ended) < AGAIN_AFTER_S:
            return self._withdraw()
        distance, direction = cmath.polar(_place(target) - _place(at))
        if distance > self._longest:
            place = _place(at) + cmath.rect(self._longest, direction)
            target, distance = Odometry(place.real, place.imag, direction), self._longest
        if not self._sent or target.apart(self._sent)[0] > max(RENEW_AFTER * distance, LEAST_CHANGE):
            self._heard = self._heard if self._sent else now
            self._sent = target
            self._navigator.send(target)

    def hear(self, feedback: Feedback, now: float) -> None:
        self.feedback, self._heard = feedback, now
        if self._not_ready and (self._not_ready[0] == REFUSING or self._at.apart(self._not_ready[1])[0] > LEAST_CHANGE):
            self._not_ready = None

    def end(self, outcome: Outcome, why: str, now: float) -> None:
        """Nav2 can report success for a goal that it has missed, so the rover's own place decides."""
        if not (sent := self._sent):
            return
        self._sent = self.feedback = None
        short, self._not_ready = self._at.apart(sent)[0], (why, self._at) if outcome is Outcome.NOT_READY else None
        if self._not_ready:
            self._ended = now
        elif outcome is Outcome.CANCELLED:
            self.cancelled = True
        elif outcome is Outcome.SUCCEEDED and short <= THERE:
            self.arrived = self._at.apart(self._target)[0] <= THERE
            self._ended = now if self.arrived else self._ended
        else:
            self.failures, self._ended = self.failures + 1, now
            if self.failures > self._retries:
                self.failure = why if outcome is Outcome.ABORTED else f"it ended {short:.1f} m short"

    def _withdraw(self) -> None:
        if self._sent:
            self._navigator.cancel()
        self._sent = self.feedback = None
