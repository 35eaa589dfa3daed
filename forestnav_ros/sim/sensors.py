"""What cheap encoders, an IMU and a GPS receiver under trees make of the truth."""

import math

import numpy as np

from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.robot import Robot
from forestnav_ros.route.readings import NO_FIX, Fix
from forestnav_ros.sim.world import GLOBE, Gps
from forestnav_ros.terrain.feel.joints import WheelJoints
from forestnav_ros.vision.body import Imu
from forestnav_ros.vision.pixels import Array
from forestnav_ros.vision.rotations import about

TICK = math.tau / 1024
TYRE_ERROR = 0.003
"""Of each wheel's diameter."""
AMPERES_PER_NM, CURRENT_NOISE = 2.0, 0.02
GYRO_BIAS, GYRO_NOISE, ACCELERATION_NOISE = 0.002, 0.005, 0.05
ATTITUDE_BIAS, ATTITUDE_NOISE = np.radians([0.3, 0.3, 3.0]), np.radians([0.1, 0.1, 0.5])
GPS_DRIFT_S = 60.0
DROPOUT_S, BETWEEN_DROPOUTS_S = 10.0, (15.0, 65.0)


class Encoders:
    def __init__(self, robot: Robot, rng: np.random.Generator) -> None:
        self._wheels, self._rng, self._scale = robot.wheels, rng, rng.normal(1, TYRE_ERROR, 2)
        self._angles: Array | None = None
        self._pose = Odometry(0.0, 0.0, 0.0)

    def read(self, wheels: Array) -> tuple[WheelJoints, Odometry]:
        angles = (wheels[0] * self._scale / TICK).round() * TICK
        before, self._angles = angles if self._angles is None else self._angles, angles
        self._pose = self._pose.advanced(*self._wheels.motion(*(angles - before).tolist()))
        currents = AMPERES_PER_NM * wheels[2] + self._rng.normal(0, CURRENT_NOISE, 2)
        return WheelJoints(*(tuple(values.tolist()) for values in (angles, wheels[1], currents))), self._pose


class Inertial:
    """With a compass."""

    def __init__(self, robot: Robot, rng: np.random.Generator) -> None:
        self._frame, self._rng = robot.frames.base, rng
        self._gyro_bias, self._attitude_bias = rng.normal(0, GYRO_BIAS, 3), rng.normal(0, ATTITUDE_BIAS)

    def read(self, rotation: Array, inertial: Array) -> Imu:
        attitude, gyro, acceleration = self._rng.standard_normal((3, 3))
        orientation = rotation @ about(self._attitude_bias + ATTITUDE_NOISE * attitude)
        turn_rates = inertial[0] + self._gyro_bias + GYRO_NOISE * gyro
        return Imu(self._frame, orientation, turn_rates, inertial[1] + ACCELERATION_NOISE * acceleration)


class Receiver:
    """Read it once a second."""

    def __init__(self, rng: np.random.Generator, gps: Gps | None = None) -> None:
        self._rng, self._gps = rng, gps or Gps()
        self._drift = rng.normal(0, self._gps.drift, 2)
        self._next_dropout = rng.uniform(*BETWEEN_DROPOUTS_S)

    def read(self, position: Array, elapsed: float) -> Fix:
        kept = math.exp(-1 / GPS_DRIFT_S)
        self._drift = kept * self._drift + self._rng.normal(0, self._gps.drift * math.sqrt(1 - kept**2), 2)
        if elapsed >= self._next_dropout + DROPOUT_S:
            self._next_dropout += DROPOUT_S + self._rng.uniform(*BETWEEN_DROPOUTS_S)
        if elapsed >= self._next_dropout:
            return NO_FIX
        lat, lon = GLOBE.to_degrees(*(position[:2] + self._drift + self._rng.normal(0, self._gps.noise, 2)))
        return Fix(float(lat), float(lon), self._gps.drift)
