"""Notices a rover that turns and turns, and gets nowhere."""

import math

from forestnav_ros.bounds import clamp

FULL_TURN, TO_AND_FRO = 1.25 * math.tau, 3 * math.tau
"""The most that it may turn: one way, and in all."""
FORGIVEN_PER_M = 2 * math.tau


class BoxedIn(Exception):
    """There is no way on, round or back."""


class Turns:
    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self._net = self._total = 0.0

    def turned(self, angle: float) -> None:
        self._net, self._total = self._net + angle, self._total + abs(angle)
        if abs(self._net) > FULL_TURN or self._total > TO_AND_FRO:
            raise BoxedIn("a full turn showed no way out")

    def got_on(self, metres: float) -> None:
        self._total = max(0, self._total - FORGIVEN_PER_M * metres)
        self._net = clamp(self._net, -self._total, self._total)
