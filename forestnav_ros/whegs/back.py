"""IMU readings and the time in; the joint's angle out, within its limits. The node and evolution both run this."""

import math
from dataclasses import dataclass

from forestnav_ros.bounds import clamp
from forestnav_ros.robot import Robot
from forestnav_ros.vision.body import Body, Imu
from forestnav_ros.vision.transforms import Transform
from forestnav_ros.whegs.controller import Controller, Network
from forestnav_ros.whegs.settings import BackSettings

PERIOD_S = 0.02
LONGEST_STEP_S = 2 * PERIOD_S
"""A late command makes up for no more than this, so that the joint never jumps."""
RISE_S = 0.4
"""The network's `rise` is the pitch less its average over about this long."""
NO_LIFT_BELOW = math.radians(30)
"""Lifting fades out toward this much nose-down: with the front on the ground, it would only raise the rear further."""
UPSIDE_DOWN = math.cos(math.radians(120))
BEYOND_ANY_IMU = 1e4


@dataclass(frozen=True)
class JointAngle:
    radians: float


class Back:
    def __init__(self, controller: Controller, robot: Robot, settings: BackSettings) -> None:
        chassis = controller.chassis
        self._network, self._body, self._timeout = (
            Network(controller.genes),
            Body(robot, bounces=True),
            settings.imu_timeout,
        )
        self._range, self._sign = math.radians(chassis.bend_deg), -1 if settings.reversed else 1
        self._limits = (
            -min(math.radians(settings.down_deg), self._range),
            min(math.radians(settings.up_deg), self._range),
        )
        self._rate = math.radians(min(settings.rate_deg, chassis.bend_rate_deg))
        self._joint = settings.joint
        self._bend = None if settings.joint else 0.0
        self._average: float | None = None
        self._heard = -math.inf
        self._commanded: float | None = None
        self.trouble = "no IMU"
        """Why it keeps still, or empty."""

    def feed(self, reading: Imu | Transform | JointAngle, now: float) -> None:
        match reading:
            case JointAngle(radians):
                if self.trouble and math.isfinite(radians):  # It sets off from wherever the joint is by then.
                    self._bend = clamp(self._sign * radians, *self._limits)
            case Transform():
                self._body.feed(reading, now)
            case Imu() if _believable(reading):
                self._body.feed(reading, now)
                self._heard = now

    def command(self, now: float, forbidden: str = "") -> float | None:
        """In radians, or None while it must keep still, as it does for the reason `forbidden`."""
        step = 0.0 if self._commanded is None else clamp(now - self._commanded, 0, LONGEST_STEP_S)
        up, self._commanded = self._body.up, now
        if forbidden:
            self.trouble = forbidden
        elif up is None or abs(now - self._heard) > self._timeout:
            self.trouble = "no IMU" if up is None else "the IMU is silent, or its readings are not valid"
        elif self._bend is None:
            self.trouble = f"no position of {self._joint} in joint_states"
        elif not up[2] > UPSIDE_DOWN:
            self.trouble = "the rover is upside down"
        else:
            self.trouble, self._bend = "", self._bent(self._bend, math.atan2(up[0], up[2]), step)
            return self._sign * self._bend
        self._average = None
        return None

    def _bent(self, bend: float, pitch: float, step: float) -> float:
        self._average = pitch if self._average is None else self._average + (pitch - self._average) * step / RISE_S
        wanted = self._range * self._network(pitch, pitch - self._average, bend / self._range)
        if wanted > 0:
            wanted *= clamp(1 + pitch / NO_LIFT_BELOW, 0, 1)
        return clamp(clamp(wanted, *self._limits), bend - self._rate * step, bend + self._rate * step)


def _believable(imu: Imu) -> bool:
    """A driver that has lost its sensor often sends zeros."""
    turning, force = math.hypot(*imu.turn_rates.tolist()), math.hypot(*imu.acceleration.tolist())
    return turning + force < BEYOND_ANY_IMU and (force > 0 if imu.orientation is None else imu.finite)
