"""From the board's running totals to wheel angles, a pose and its covariance, on the host's clock."""

import math
from dataclasses import dataclass

import numpy as np

from forestnav_ros.hardware.encoder_link import Ticks
from forestnav_ros.hardware.settings import EncoderSettings
from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.robot import Wheels
from forestnav_ros.vision.pixels import Array

CLOCK_WRAP, SEQUENCE_WRAP, TICK_WRAP = 2**29, 2**16, 2**32
CLOCK_DRIFT = 0.002
"""The board has no crystal."""
FASTEST = 5.0
"""In m/s. A count that changes faster has been reset, not rolled."""
SHORTEST_STEP_S = 0.001
UNSEEN_AFTER_S = 0.2
UNSEEN_TURN_RATE = 0.3
"""Standard deviation, in rad/s, of turning that nothing counted."""


@dataclass(frozen=True)
class WheelState:
    time: float
    angles: Array
    rates: Array
    pose: Odometry
    velocity: tuple[float, float]
    pose_covariance: Array
    """Of x, y and yaw."""
    velocity_covariance: Array
    """Of speed and turn rate."""


class WheelOdometry:
    def __init__(self, wheels: Wheels, settings: EncoderSettings) -> None:
        self._wheels, self._slip = wheels, settings.slip
        signs = np.where([settings.left_reversed, settings.right_reversed], -1, 1)
        self._radians_per_tick = signs * math.tau / settings.ticks_per_turn
        self._from_wheels = np.array([wheels.motion(1.0, 0.0), wheels.motion(0.0, 1.0)]).T
        self._rounded = self._from_wheels * (self._radians_per_tick**2 / 6) @ self._from_wheels.T
        self._last: Ticks | None = None
        self._time, self._angles, self._rates = 0.0, np.zeros(2), np.zeros(2)
        self._pose, self._covariance = Odometry(0.0, 0.0, 0.0), np.zeros((3, 3))
        self.lost_lines = self.reboots = 0

    def add(self, ticks: Ticks, arrived: float) -> WheelState:
        """`arrived` is on a clock that never jumps, and so is the result's time."""
        last, self._last = self._last, ticks
        if last is None:
            self._time = arrived
            return self._roll(np.zeros(2), 1.0, 0.0)
        rebooted = ticks.boot != last.boot
        if rebooted:
            self.reboots += 1
            step, counts = arrived - self._time, [ticks.left, ticks.right]  # It counts from zero again.
        else:
            self.lost_lines += max((ticks.sequence - last.sequence) % SEQUENCE_WRAP - 1, 0)
            step = (ticks.milliseconds - last.milliseconds) % CLOCK_WRAP / 1000
            counts = [
                (new - old + TICK_WRAP // 2) % TICK_WRAP - TICK_WRAP // 2
                for new, old in zip(ticks[3:], last[3:], strict=True)
            ]
        step = max(step, SHORTEST_STEP_S)
        # A line is only ever late, so the earliest arrivals pin the board's clock to ours.
        before, self._time = self._time, max(min(self._time + step * (1 + CLOCK_DRIFT), arrived), self._time + 1e-6)

        rolled = np.array(counts, float) * self._radians_per_tick
        step = min(step, arrived - before + UNSEEN_AFTER_S)
        possible = np.abs(rolled).max() * self._wheels.diameter / 2 < FASTEST * (step + 0.02)
        if possible and not rebooted:
            self._rates = rolled / step
        # Across a gap the totals hold the distance but not the order of the turns; across a reboot, not even that.
        unseen = step if rebooted or not possible or (step > UNSEEN_AFTER_S and rolled.any()) else 0.0
        return self._roll(rolled if possible else np.zeros(2), step, unseen)

    def _roll(self, rolled: Array, step: float, unseen: float) -> WheelState:
        advance, turn = self._wheels.motion(*map(float, rolled))
        heading, radius = self._pose.yaw + turn / 2, self._wheels.diameter / 2
        before, self._pose = self._pose, self._pose.advanced(advance, turn)
        dx, dy = self._pose.x - before.x, self._pose.y - before.y
        self._angles = self._angles + rolled

        # Each wheel's variance grows with the distance that it rolls, and goes through the motion's Jacobians.
        from_wheels, velocity = self._from_wheels, self._wheels.motion(*self._rates.tolist())
        slipped = from_wheels * (self._slip**2 * np.abs(rolled) / radius) @ from_wheels.T
        missed = np.array([[(velocity[0] * unseen) ** 2, 0], [0, (UNSEEN_TURN_RATE * unseen) ** 2]])
        by_pose = np.array([[1, 0, -dy], [0, 1, dx], [0, 0, 1]])
        by_motion = np.array([[math.cos(heading), -dy / 2], [math.sin(heading), dx / 2], [0, 1]])
        self._covariance = by_pose @ self._covariance @ by_pose.T + by_motion @ (slipped + missed) @ by_motion.T

        of_velocity = (slipped + self._rounded + missed) / step**2
        return WheelState(self._time, self._angles, self._rates, self._pose, velocity, self._covariance, of_velocity)
