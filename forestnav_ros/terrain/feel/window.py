"""Cuts the readings into windows of one second, four times a second, and measures each."""

import math
from collections import deque
from dataclasses import dataclass
from typing import Any

import numpy as np

from forestnav_ros.field.odometer import FASTEST, FASTEST_TURN
from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.robot import Robot
from forestnav_ros.terrain.feel import features
from forestnav_ros.terrain.feel.joints import WheelJoints
from forestnav_ros.terrain.feel.sensors import Sensors
from forestnav_ros.vision.body import WILDEST, Body, Imu
from forestnav_ros.vision.pixels import Array
from forestnav_ros.vision.transforms import Transform

WINDOW_S, HOP_S, LONGEST_GAP_S, ROUNDING_S = 1.0, 0.25, 0.5, 1e-4
FEWEST_SAMPLES, MOST_SAMPLES = 8, 4000
NEEDS = f"a second of an IMU at {FEWEST_SAMPLES} Hz or more"
ROLLING = 0.15
"""In rad/s, of a wheel."""
STILL_ACCELERATION, STILL_TURN_RATE = 0.12, 0.015
"""With no wheel motion to go by, an IMU that shakes less than this is standing."""


@dataclass(frozen=True)
class Window:
    since: float
    time: float
    sensors: Sensors
    features: Array
    moving: bool
    rates: tuple[float, float]
    """Of the left and right wheels, in rad/s; zero if nothing gives them."""
    wheel_rate: float
    """Their mean size."""
    one_way: bool
    """Whether both rolled forward throughout, or both backward."""
    speed: float | None
    """By the odometry, in m/s."""
    yaw_rate: float
    push: float
    """The specific force along the way of travel, in m/s², which slopes and speeding up both add to."""
    current: float
    """Of one motor, along the way of travel."""
    bounce: float
    rocking: float
    """The spreads of the vertical acceleration and of the roll and pitch rates. Single knocks do not move them."""

    @property
    def turning(self) -> float:
        """From 0 when it drives straight to 1 on the spot."""
        return abs(self.rates[1] - self.rates[0]) / 2 / (self.wheel_rate + 0.05)

    @property
    def circumstances(self) -> Array:
        return features.circumstances(self.wheel_rate, self.turning, self.push)


class Windows:
    """The IMU is the clock. Other readings count as of its newest one, so their clocks need not agree with it."""

    def __init__(self, robot: Robot) -> None:
        self._wheels, self._body = robot.wheels, Body(robot)
        self._imu, self._joints, self._odometry = (deque[tuple[float, ...]](maxlen=MOST_SAMPLES) for _ in range(3))
        self._pose: tuple[float, Odometry] | None = None
        self._angles: tuple[float, tuple[float, float]] | None = None
        self._now = self._due = -math.inf

    def feed(self, reading: object, time: float) -> Window | None:
        if isinstance(reading, Imu):
            return self._add_imu(reading, time)
        if isinstance(reading, WheelJoints):
            self._add_joints(reading, time)
        elif isinstance(reading, Odometry):
            self._add_pose(reading, time)
        elif isinstance(reading, Transform):
            self._body.feed(reading, time)
        return None

    def _add_imu(self, imu: Imu, time: float) -> Window | None:
        values = imu.acceleration.tolist() + imu.turn_rates.tolist()
        if not (math.hypot(*values) < WILDEST and math.isfinite(time)):
            return None
        if abs(time - self._now) > LONGEST_GAP_S:
            for rows in (self._imu, self._joints, self._odometry):
                rows.clear()
            self._due = time + WINDOW_S
        self._now = time
        self._imu.append((time, *values))
        if time < self._due - ROUNDING_S:
            return None
        self._due = max(self._due + HOP_S, time + HOP_S / 2)
        for rows in (self._imu, self._joints, self._odometry):
            while rows and rows[0][0] < time - WINDOW_S + ROUNDING_S:
                rows.popleft()
        return self._measure(imu.frame) if len(self._imu) >= FEWEST_SAMPLES else None

    def _add_joints(self, joints: WheelJoints, time: float) -> None:
        (left, right), before, self._angles = joints.rates, self._angles, (time, joints.angles)
        if math.isnan(left + right) and before and time > before[0] and math.isfinite(sum(joints.angles + before[1])):
            turned = (math.remainder(now - then, math.tau) for now, then in zip(joints.angles, before[1], strict=True))
            left, right = (angle / (time - before[0]) for angle in turned)
        currents = joints.currents or (0.0, 0.0)
        if math.hypot(left, right, *currents) < WILDEST:
            self._joints.append((self._now, left, right, *currents, joints.currents is not None))

    def _add_pose(self, pose: Odometry, time: float) -> None:
        if not math.isfinite(pose.x + pose.y + pose.yaw) or (self._pose and abs(time - self._pose[0]) < 0.02):
            return
        before, self._pose = self._pose, (time, pose)
        if not before or time < before[0]:
            return
        seconds, last = time - before[0], before[1]
        speed = -pose.offset_of(last.x, last.y)[0] / seconds
        turn_rate = math.remainder(pose.yaw - last.yaw, math.tau) / seconds
        if abs(speed) <= 2 * FASTEST and abs(turn_rate) <= FASTEST_TURN:  # Otherwise it was reset.
            sideways, radius = turn_rate * self._wheels.track / 2, self._wheels.diameter / 2
            self._odometry.append((self._now, (speed - sideways) / radius, (speed + sideways) / radius, 0, 0, 0, speed))

    def _measure(self, frame: str) -> Window:
        imu = np.array(self._imu).T[1:]
        means = imu.sum(axis=1) / imu.shape[1]
        shakes, gravity = imu - means[:, None], math.hypot(*means[:3].tolist())
        up = means[:3] / gravity if gravity > 5 else self._body.imu_mount(frame)[2]  # Some drivers take gravity out.
        yaw_rate, swings = float(up @ means[3:]), shakes[3:] - up[:, None] * (up @ shakes[3:])
        rocking = 1.2 * math.sqrt(_middle((swings * swings).sum(axis=0)))

        source: Any = "joints" if self._joints else "odometry" if self._odometry else "none"
        wheels = np.array(self._joints or self._odometry or [(0.0,) * 6])
        rates, currents = wheels[:, 1:3], wheels[:, 3:5]
        (left, right, *drawn), wheel_rate = wheels[:, 1:5].mean(axis=0).tolist(), float(np.abs(rates).mean())
        way = math.copysign(1, left + right)
        shaking = rocking > STILL_TURN_RATE or np.vdot(shakes[:3], shakes[:3]) / imu.shape[1] > STILL_ACCELERATION**2
        return Window(
            since=self._now - WINDOW_S,
            time=self._now,
            sensors=Sensors(imu.shape[1] / WINDOW_S, frame, tuple(up.tolist()), source, bool(wheels[-1, 5])),
            features=np.concatenate([features.vibration(shakes), features.traction(rates, currents, yaw_rate)]),
            moving=bool(shaking) if source == "none" else wheel_rate > ROLLING,
            rates=(left, right),
            wheel_rate=wheel_rate,
            one_way=bool((way * rates).min() > ROLLING),
            speed=sum(row[6] for row in self._odometry) / len(self._odometry) if self._odometry else None,
            yaw_rate=yaw_rate,
            push=way * float(self._body.imu_mount(frame)[0] @ means[:3]),
            # Some drivers give a current without its sign, and then it is positive in reverse too.
            current=sum(drawn) / 2 * (way if currents.min() < 0 else 1),
            bounce=1.48 * _middle(np.abs(up @ shakes[:3])),
            rocking=rocking,
        )


def _middle(values: Array) -> float:
    return float(np.sort(values)[len(values) // 2])
