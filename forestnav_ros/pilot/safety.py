"""Arming, and the faults that stop the rover until it is armed again."""

import math
from collections import deque

import numpy as np

from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.pilot.settings import PilotSettings
from forestnav_ros.robot import Robot

EMERGENCY_STOP = "the emergency stop was pressed"
ENOUGH_TO_JUDGE, ENOUGH_TURN = 0.12, 0.5
"""Of commanded metres, and radians."""
STUCK_BELOW = 0.25
"""The share of that which the odometry shows."""
LAG_S = 0.6
"""The wheels have this long to follow a command, and the odometry to show it."""
JUDGE_EVERY_S = 0.09


class Safety:
    def __init__(self, robot: Robot, settings: PilotSettings) -> None:
        self._settings = settings
        self._max_tilt = math.radians(robot.limits.tilt_deg) if robot.platform == "driven" else math.inf
        self.drives_motors = robot.platform == "driven" and not settings.preview
        self.armed = not self.drives_motors
        self.fault: str | None = None
        self._pressed = self._tilted = False
        self._hold_since: float | None = None
        self._pose: Odometry | None = None
        self._steps, self._unjudged = deque[tuple[float, ...]](), 0.0

    def arm(self) -> str | None:
        """Returns why not, if it is refused."""
        if self._pressed:
            return "the emergency stop is still pressed"
        if self._tilted:
            return "the rover is still tilted past its limit"
        self.armed, self.fault, self._hold_since, self._pose = True, None, None, None
        self._steps.clear()
        return None

    def disarm(self) -> None:
        self.armed = False

    def trip(self, fault: str) -> None:
        """The first cause is the one reported, but an emergency stop outranks all."""
        self.armed, self.fault = False, fault if fault == EMERGENCY_STOP else self.fault or fault

    def watch_stop(self, pressed: bool) -> None:
        self._pressed = pressed
        if pressed:
            self.trip(EMERGENCY_STOP)

    def watch_tilt(self, tilt: float) -> None:
        self._tilted = tilt > self._max_tilt
        if self._tilted:
            self.trip(f"tilted past {math.degrees(self._max_tilt):.0f}°")

    def watch_hold(self, hold: str | None, now: float) -> None:
        if not (hold and self.armed and self.drives_motors):
            self._hold_since = None
        elif self._hold_since is None or now < self._hold_since:
            self._hold_since = now
        elif now - self._hold_since > self._settings.hold_limit:
            self.trip(f"held for {self._settings.hold_limit:g} s: {hold}")

    def watch_progress(self, pose: Odometry, speed: float, turn_rate: float, step: float) -> None:
        """Takes what was commanded for the last `step` seconds. The sums are signed, so jitter adds up to nothing."""
        last, self._pose = self._pose or pose, pose
        ahead = -pose.offset_of(last.x, last.y)[0]
        self._steps.append((step, speed * step, turn_rate * step, ahead, math.remainder(pose.yaw - last.yaw, math.tau)))
        self._unjudged += step
        if self._unjudged < JUDGE_EVERY_S:
            return
        self._unjudged, seconds = 0.0, sum(earlier[0] for earlier in self._steps)
        if seconds < self._settings.stuck_after:
            return
        sums = np.cumsum([(0.0,) * 5, *self._steps], axis=0)
        told_ahead, told_turn = np.abs(sums[sums[:, 0] <= max(seconds - LAG_S, 0)][-1, 1:3])
        ahead, turn = np.ptp(sums[:, 3:], axis=0)
        while seconds >= self._settings.stuck_after:  # More than one goes when the frame rate has fallen.
            seconds -= self._steps.popleft()[0]
        driving = told_ahead > ENOUGH_TO_JUDGE
        told, done = (told_ahead, ahead) if driving else (told_turn, turn)
        if self.drives_motors and (driving or told > ENOUGH_TURN) and done < STUCK_BELOW * told:
            self.trip("stuck: the rover is told to move, and the odometry shows next to no motion")
