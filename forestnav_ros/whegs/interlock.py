"""Whether the back may move: someone may have their hands on a rover that is stopped."""

import math

from forestnav_ros.pilot.readings import Decision, State

PILOT_TIMEOUT_S = 0.5


class Interlock:
    def __init__(self, needs_pilot: bool) -> None:
        self._needs_pilot, self._pressed = needs_pilot, False
        self._decision: Decision | None = None
        self._heard = -math.inf

    def press(self, pressed: bool) -> None:
        """The emergency stop."""
        self._pressed = pressed

    def hear(self, decision: Decision | None, now: float) -> None:
        self._decision, self._heard = decision, now

    def objection(self, now: float) -> str:
        """Empty if there is none."""
        if self._pressed:
            return "the emergency stop is pressed"
        if not self._needs_pilot:
            return ""
        if self._decision is None or abs(now - self._heard) > PILOT_TIMEOUT_S:
            return "the pilot is silent; without one, set needs_pilot to false"
        if self._decision.state in (State.DISARMED, State.FAULT, State.HOLD):
            return f"the pilot's state is {self._decision.state}"
        return ""
