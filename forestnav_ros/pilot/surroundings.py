"""What the pilot knows as it picks a way."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forestnav_ros.pilot.belief import Belief
from forestnav_ros.pilot.readings import Goal, Odometry
from forestnav_ros.vision.pixels import Array


@dataclass(frozen=True)
class Surroundings:
    """Points are in the base frame."""

    belief: Belief
    lines: list[Array]
    obstacles: Array
    hidden: Array
    """Unseen ground so near an obstacle that it may be part of it."""
    unfaced: Array
    """Ground that has never been in the camera's direction."""
    costly: Array
    """Rows of x, y and a cost up to 1, for ground that is worse than ordinary."""
    resolution: float
    """Of those points."""
    blind: float
    """From the bumper to the nearest ground in view."""
    goal: Goal | None
    pose: Odometry | None
    may_reverse: bool

    @cached_property
    def solid(self) -> Array:
        """All that is not to be driven into."""
        return np.vstack([self.obstacles, self.hidden])
