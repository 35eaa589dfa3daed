"""What the waypoint manager is told, beside odometry and the IMU."""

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
    """robot_localization's yaw in its map frame, which may be turned from east."""

    x: float
    y: float
    yaw: float
