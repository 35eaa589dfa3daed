"""Readings in; the ground's class and cost out, a few times a second."""

from collections import deque

import numpy as np

from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.robot import Robot
from forestnav_ros.terrain.felt import UNKNOWN, Felt
from forestnav_ros.vision.body import Imu


class Feel:
    def __init__(self, robot: Robot) -> None:
        self._shakes, self._poses = deque[tuple[float, float]](), deque[Odometry](maxlen=20)
        self._due, self._cost = 0.0, 0.0

    def feed(self, reading: object, time: float) -> Felt | None:
        """Takes `Imu`, `WheelJoints` and `Odometry`, and ignores all else."""
        if isinstance(reading, Odometry):
            self._poses.append(reading)
        if not (isinstance(reading, Imu) and reading.finite):
            return None
        self._shakes.append((time, float(np.linalg.norm(reading.acceleration))))
        while self._shakes[0][0] < time - 1:
            self._shakes.popleft()
        if time < self._due:
            return None
        self._due = time + 0.25
        if moving := not self._poses or self._poses[0].apart(self._poses[-1])[0] > 0.05:
            self._cost = min(float(np.std([shake for _, shake in self._shakes])) / 3, 1.0)
        return Felt(UNKNOWN, 0.0, self._cost, moving, self._shakes[0][0])
