"""What the pilot is told, beside the steering classifier's answer and the ground patch, and what it decides."""

import math
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np

from forestnav_ros.bounds import clamp
from forestnav_ros.road.ground import Patch
from forestnav_ros.steering.actions import Action
from forestnav_ros.vision.pixels import Array


@dataclass(frozen=True)
class RoadLines:
    lines: list[Array]
    """Each branch's centre, near to far, in metres in the base frame."""


@dataclass(frozen=True)
class TerrainCost:
    patch: Patch
    """In the base frame: from 0 for easy ground to 100, or unknown."""


@dataclass(frozen=True)
class Hazards:
    patch: Patch
    """From depth, in the base frame: 100 where the contour agent refuses to go, and else a cost, or unknown."""


@dataclass(frozen=True)
class Odometry:
    x: float
    y: float
    yaw: float

    @staticmethod
    def of(place: Array, rotation: Array) -> "Odometry":
        """A pose in space, as seen from above."""
        return Odometry(float(place[0]), float(place[1]), math.atan2(rotation[1, 0], rotation[0, 0]))

    @cached_property
    def _rotation(self) -> Array:
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return np.array([[cos, -sin], [sin, cos]])

    def to_world(self, points: Array) -> Array:
        return np.asarray(points @ self._rotation.T + (self.x, self.y))

    def to_base(self, points: Array) -> Array:
        return np.asarray((points - (self.x, self.y)) @ self._rotation)

    def offset_of(self, x: float, y: float) -> tuple[float, float]:
        """`to_base` for one place: how far ahead, and how far to the left."""
        cos, sin, dx, dy = math.cos(self.yaw), math.sin(self.yaw), x - self.x, y - self.y
        return dx * cos + dy * sin, dy * cos - dx * sin

    def advanced(self, distance: float, angle: float) -> "Odometry":
        """After an arc."""
        midway, chord = self.yaw + angle / 2, distance * (2 * math.sin(angle / 2) / angle if angle else 1)
        x, y = self.x + chord * math.cos(midway), self.y + chord * math.sin(midway)
        return Odometry(x, y, math.remainder(self.yaw + angle, math.tau))

    def apart(self, other: "Odometry") -> tuple[float, float]:
        """Distance and angle."""
        return math.hypot(self.x - other.x, self.y - other.y), abs(math.remainder(self.yaw - other.yaw, math.tau))


@dataclass(frozen=True)
class Goal:
    """In the base frame, in metres."""

    x: float
    y: float
    uncertainty: float = 0.0
    """Standard deviation of the rover's position."""

    @property
    def place(self) -> Array:
        return np.array([self.x, self.y])

    @property
    def distance(self) -> float:
        return math.hypot(self.x, self.y)

    @property
    def bearing(self) -> float:
        return math.atan2(self.y, self.x)


@dataclass(frozen=True)
class SpeedLimit:
    value: float
    """As in Nav2, zero lifts the limit."""
    percentage: bool


@dataclass(frozen=True)
class Command:
    """Nav2's velocity."""

    speed: float
    turn_rate: float


@dataclass(frozen=True)
class Joystick:
    axes: tuple[float, ...]
    buttons: tuple[int, ...]

    def axis(self, number: int) -> float:
        return clamp(self.axes[number], -1.0, 1.0) if number < len(self.axes) else 0.0

    def pressed(self, number: int) -> bool:
        return number < len(self.buttons) and bool(self.buttons[number])


@dataclass(frozen=True)
class EmergencyStop:
    pressed: bool


class State(StrEnum):
    DISARMED = "disarmed"
    FAULT = "fault"
    HOLD = "hold"
    MANUAL = "manual"
    AVOID = "avoid"
    FOLLOW_ROAD = "follow_road"
    HEAD_FOR_GOAL = "head_for_goal"
    GO_STRAIGHT = "go_straight"
    NAV2 = "nav2"


@dataclass(frozen=True)
class Decision:
    state: State
    action: Action
    """What the rings show."""
    reason: str
    speed: float = 0.0
    turn_rate: float = 0.0
    cycle: int = 0
    """Counts the pushed platform's actions from 1. It is 0 in a stop, and on the driven platform."""
