"""What a robot feels with. A model holds only for the sensors that it was fitted on."""

import math
from dataclasses import dataclass
from typing import Literal

RATE_TOLERANCE, MOUNT_TOLERANCE = 1.35, math.radians(45)
WHEELS = {"joints": "wheel joints", "odometry": "odometry alone", "none": "an IMU alone"}


@dataclass(frozen=True)
class Sensors:
    imu_hz: float
    imu_frame: str
    up: tuple[float, float, float]
    """A unit vector in the IMU's frame."""
    wheels: Literal["joints", "odometry", "none"]
    currents: bool

    def difference(self, other: "Sensors") -> str | None:
        """What this has and `other` has instead, if they cannot be the same robot's."""
        if not self.imu_hz / RATE_TOLERANCE <= other.imu_hz <= self.imu_hz * RATE_TOLERANCE:
            return f"an IMU at {self.imu_hz:.0f} Hz, not at {other.imu_hz:.0f} Hz"
        if self.imu_frame != other.imu_frame:
            return f"an IMU in the frame {self.imu_frame!r}, not in {other.imu_frame!r}"
        if self.wheels != other.wheels:
            return f"{WHEELS[self.wheels]}, not {WHEELS[other.wheels]}"
        if self.currents != other.currents:
            return "motor currents, which are missing here" if self.currents else "no motor currents, which are here"
        if sum(a * b for a, b in zip(self.up, other.up, strict=True)) < math.cos(MOUNT_TOLERANCE):
            return "an IMU that is mounted another way up"
        return None
