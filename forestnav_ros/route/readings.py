"""What the waypoint manager is told, beside odometry and the IMU, and the pose that it makes of it all."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Fix:
    lat: float
    lon: float
    sigma: float
    """Standard deviation, in metres along each axis."""

    @property
    def valid(self) -> bool:
        """Receivers without a fix send NaN or 0, 0, and some call that a fix."""
        on_earth = abs(self.lat) <= 90 and abs(self.lon) <= 180
        return on_earth and (self.lat, self.lon) != (0, 0) and 0 <= self.sigma < math.inf


NO_FIX = Fix(math.nan, math.nan, math.inf)


@dataclass(frozen=True)
class FusedFix:
    """Where robot_localization has the rover."""

    fix: Fix


@dataclass(frozen=True)
class FusedHeading:
    """robot_localization's pose in its map frame, whose x axis need not point east."""

    x: float
    y: float
    yaw: float


@dataclass(frozen=True)
class Pose:
    position: complex
    """Metres east + north·i."""
    yaw: float | None
    """Counter-clockwise from east, once it is known."""
    sigma: float
