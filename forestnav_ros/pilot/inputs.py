"""The newest reading of each input, and whether they are all fit to drive on."""

import math
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from forestnav_ros.pilot.readings import Command, Goal, Hazards, Joystick, Odometry, RoadLines, SpeedLimit
from forestnav_ros.pilot.settings import PilotSettings
from forestnav_ros.road.ground import Patch
from forestnav_ros.steering.classifier import Steering
from forestnav_ros.vision.body import Imu
from forestnav_ros.vision.health import Blindness

T = TypeVar("T")
GOAL_TIMEOUT_S = 2.0
"""For goals from elsewhere. On a route they come from the waypoint manager, which is watched like any other node."""


@dataclass
class Slot(Generic[T]):
    name: str
    timeout: float
    value: T | None = None
    time: float | None = None
    arrived: float = 0.0
    valid: bool = True

    def put(self, value: T, time: float, arrived: float, valid: bool) -> None:
        self.value, self.time, self.arrived, self.valid = value if valid else None, time, arrived, valid

    def is_stale(self, now: float) -> bool:
        """A stamp from a clock that runs a little ahead buys no extra time."""
        return self.time is not None and now - min(self.time, self.arrived) > self.timeout

    def problem(self, now: float) -> str | None:
        """An input that has never spoken has none: the robot may not have it."""
        if self.time is None:
            return None
        if not self.valid:
            return f"{self.name} is not a valid number"
        if self.time - now > self.timeout:
            return f"{self.name} is stamped in the future: check the clocks and use_sim_time"
        return f"{self.name} is stale" if self.is_stale(now) else None


def finite(*numbers: float) -> bool:
    return math.isfinite(sum(numbers))


def is_placed(patch: Patch) -> bool:
    return finite(*patch.origin, patch.resolution) and patch.resolution > 0


class Inputs:
    def __init__(self, settings: PilotSettings) -> None:
        self._corridor, self._needs_goal, self._needs_depth = (
            settings.corridor,
            settings.needs_goal,
            settings.needs_depth,
        )
        self.steering: Slot[Steering | Blindness] = Slot("steering", settings.timeout)
        self.road: Slot[RoadLines] = Slot("the road centre", settings.timeout)
        self.ground: Slot[Patch] = Slot("free ground", settings.timeout)
        self.hazards: Slot[Hazards] = Slot("depth", settings.timeout)
        self.odometry: Slot[Odometry] = Slot("odometry", settings.timeout)
        self.imu: Slot[Imu] = Slot("the IMU", settings.timeout)
        self.joystick: Slot[Joystick] = Slot("the joystick", settings.timeout)
        self.goal: Slot[Goal] = Slot("the goal", settings.timeout if settings.needs_goal else GOAL_TIMEOUT_S)
        self.speed_limit: Slot[SpeedLimit] = Slot("the speed limit", math.inf)
        self.command: Slot[Command] = Slot("Nav2's velocity", settings.timeout)
        self._sight: tuple[Slot[Any], ...] = (self.steering, self.road, self.ground)

    def put(self, reading: object, time: float, arrived: float) -> bool:
        """Returns whether the reading is valid."""
        slot: Any
        match reading:
            case Steering(probabilities=values):
                slot, valid = self.steering, finite(values.sum()) and values.max() > 0
            case Blindness():
                slot, valid = self.steering, True
            case RoadLines(lines):
                slot, valid = self.road, all(len(line) and np.isfinite(line).all() for line in lines)
            case Patch():
                slot, valid = self.ground, is_placed(reading)
            case Hazards(patch):
                slot, valid = self.hazards, is_placed(patch)
            case Odometry(x, y, yaw):
                slot, valid = self.odometry, finite(x, y, yaw)
            case Imu():
                slot, valid = self.imu, reading.finite
            case Joystick(axes):
                slot, valid = self.joystick, finite(*axes)
            case Goal(x, y, uncertainty):
                slot, valid = self.goal, finite(x, y, uncertainty)
            case SpeedLimit(value):
                slot, valid = self.speed_limit, finite(value) and value >= 0
            case Command(speed, turn_rate):
                slot, valid = self.command, finite(speed, turn_rate)
            case _:
                raise TypeError(f"the pilot has no input for {type(reading).__name__}")
        slot.put(reading, time, arrived, bool(valid))
        return bool(valid)

    @property
    def frame_stamp(self) -> float | None:
        """Of the newest frame that every camera-fed part has answered."""
        times = [slot.time for slot in self._sight if slot.time is not None]
        return min(times) if len(times) == len(self._sight) else None

    def problem(self, now: float) -> str | None:
        """Why the rover may not drive itself just now."""
        if all(slot.time is None for slot in self._sight):
            return "no frames yet"
        if all(slot.is_stale(now) for slot in self._sight):
            return "frames have stopped, or are stamped by a clock that is behind"
        for slot in self._sight:
            if slot.time is None:
                return f"{slot.name} has not been heard"
        for slot in (*self._sight, self.hazards, self.odometry, self.imu, self.joystick, self.goal, self.speed_limit):
            if problem := slot.problem(now):
                return problem
        if not self.command.is_stale(now) and (problem := self.command.problem(now)):  # An idle Nav2 is silent.
            return problem
        if isinstance(self.steering.value, Blindness):
            return self.steering.value.value
        if self._needs_depth and not self.hazards.value:
            return "there is no depth yet: see the contour node's diagnostics"
        if self.hazards.value and not self.hazards.value.patch.cells.size:
            return "the depth camera is covered, or faces no near ground: check its mount"
        if self._needs_goal and not self.goal.value:
            return "there is no goal yet: see the waypoint manager's diagnostics"
        if self.goal.value and 2 * self.goal.value.uncertainty > self._corridor:
            return "the position is too uncertain for the route's corridor"
        return None
