"""Which way the rover faces: counted from its turns, and held to the compass while the two agree."""

import math

from forestnav_ros.robot import Robot
from forestnav_ros.vision.body import Body, Imu

SILENT_S = 0.5
COMPASS_SETTLES_S = 0.5
COMPASS_GATE = math.radians(10)
GATE_WIDENS = math.radians(2)
"""Each second that the compass disagrees, so that a lasting change is accepted in the end."""
WHEEL_TURN_ERROR = 0.2
GYRO_BIAS_SETTLES_S = 3.0
LARGEST_GYRO_BIAS = 0.03
STANDING_AFTER_S = 0.3


class Heading:
    def __init__(self, robot: Robot, declination: float | None) -> None:
        """`declination` is None where the IMU's yaw is no compass."""
        self.mounts, self._declination = Body(robot), declination
        self.turned = 0.0
        """Radians to the left since the start, by the gyro or else the wheels."""
        self._offset: float | None = None
        self._doubt = self._bias = self._turned_at_odometry = 0.0
        self._imu_time = self._gyro_time = self._compass_time = self._odometry_time = self._moved_time = -math.inf

    @property
    def by_compass(self) -> float | None:
        """Counter-clockwise from east."""
        return None if self._offset is None else self.turned + self._offset

    def has_gyro(self, time: float) -> bool:
        return time - self._gyro_time < SILENT_S

    def has_compass(self, time: float) -> bool:
        return time - self._compass_time < SILENT_S

    def add_wheels(self, turn: float, moved: bool, time: float) -> None:
        if self.has_gyro(time):
            self._doubt += WHEEL_TURN_ERROR * abs(self.turned - self._turned_at_odometry - turn)
        else:
            self.turned += turn
            self._doubt += WHEEL_TURN_ERROR * abs(turn)
        self._turned_at_odometry, self._odometry_time = self.turned, time
        if moved:
            self._moved_time = time

    def add_imu(self, imu: Imu, time: float) -> None:
        step, self._imu_time = min(time - self._imu_time, SILENT_S), time
        mount = self.mounts.imu_mount(imu.frame)
        rate = float(mount[2].dot(imu.turn_rates))
        if math.isfinite(rate) and (rate or self.has_gyro(time)):  # A driver with no gyro sends zeros.
            self._add_rate(rate, step, time)
        if imu.orientation is not None and self._declination is not None:
            east, north, _ = imu.orientation.dot(mount[0]).tolist()
            if math.isfinite(east + north):
                self._add_compass(math.atan2(north, east) - self._declination, step, time)

    def _add_rate(self, rate: float, step: float, time: float) -> None:
        standing = time - self._odometry_time < SILENT_S and self._odometry_time - self._moved_time > STANDING_AFTER_S
        if standing and abs(rate) < LARGEST_GYRO_BIAS:
            self._bias += (rate - self._bias) * min(step, SILENT_S / 5) / GYRO_BIAS_SETTLES_S
        elif self.has_gyro(time):
            self.turned += (rate - self._bias) * step
        if rate:
            self._gyro_time = time

    def _add_compass(self, yaw: float, step: float, time: float) -> None:
        if self._offset is None or not (self.has_gyro(time) or time - self._odometry_time < SILENT_S):
            self._offset = yaw - self.turned
        error = math.remainder(yaw - self.turned - self._offset, math.tau)
        if abs(error) < COMPASS_GATE + self._doubt:
            share = step / (step + COMPASS_SETTLES_S)
            self._offset += share * error
            self._doubt -= share * self._doubt
        else:
            self._doubt += GATE_WIDENS * step
        self._compass_time = time
