"""What a chassis can cross, and what that costs it."""

import math

import numpy as np

from forestnav_ros.settings import Settings, number
from forestnav_ros.vision.pixels import Array


class Chassis(Settings):
    climb_deg: float = number(15.0, "°", 2, 60, "The steepest slope that it can go up.")
    drop_deg: float = number(20.0, "°", 2, 60, "The steepest slope that it can go down.")
    uphill: float = number(10.0, "m", 0, 100, "The level driving that takes as much energy as rising one metre.")
    downhill: float = number(0.0, "m", 0, 100, "The same, for going down one metre.")

    @property
    def climb(self) -> float:
        return math.tan(math.radians(self.climb_deg))

    @property
    def drop(self) -> float:
        return math.tan(math.radians(self.drop_deg))

    def can_take(self, slopes: Array) -> Array:
        """A step into a hole has a slope of NaN, and cannot be taken."""
        return np.asarray((slopes <= self.climb) & (slopes >= -self.drop))

    def energy(self, slopes: Array, lengths: Array) -> Array:
        """As a length of level driving."""
        return np.asarray(lengths * (1 + self.uphill * np.fmax(slopes, 0) + self.downhill * np.fmax(-slopes, 0)))
