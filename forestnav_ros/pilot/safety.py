"""Arming, and the faults that stop the rover until it is armed again."""

import math

from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.pilot.settings import PilotSettings
from forestnav_ros.robot import Robot

EMERGENCY_STOP = "the emergency stop was pressed"
MOVED = 0.03
"""In metres or radians."""
EXPECTED = 4 * MOVED


class Safety:
    def __init__(self, robot: Robot, settings: PilotSettings) -> None:
        self._settings = settings
        self._max_tilt = math.radians(robot.limits.tilt_deg) if robot.platform == "driven" else math.inf
        self.drives_motors = robot.platform == "driven" and not settings.preview
        self.armed = not self.drives_motors
        self.fault: str | None = None
        self._pressed = self._tilted = False
        self._hold_since: float | None = None
        self._still_pose: Odometry | None = None
        self._still_for = self._expected = 0.0

    def arm(self) -> str | None:
        """Returns why not, if it is refused."""
        if self._pressed:
            return "the emergency stop is still pressed"
        if self._tilted:
            return "the rover is still tilted past its limit"
        self.armed, self.fault, self._hold_since, self._still_pose = True, None, None, None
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

    def watch_progress(self, pose: Odometry, effort: float, step: float) -> None:
        """`effort` is the larger of the speed and turn rate that were commanded for the last `step` seconds."""
        if self._still_pose is None or max(pose.apart(self._still_pose)) > MOVED:
            self._still_pose, self._still_for, self._expected = pose, 0.0, 0.0
        self._still_for += step
        self._expected += effort * step
        if self.drives_motors and self._still_for > self._settings.stuck_after and self._expected > EXPECTED:
            self.trip("stuck: the rover is told to move, and the odometry shows no motion")
