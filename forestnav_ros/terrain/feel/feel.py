"""Readings in; the ground's class and cost out, four times a second."""

from dataclasses import replace

from forestnav_ros.robot import Robot
from forestnav_ros.terrain.feel.cost import Gauge
from forestnav_ros.terrain.feel.filter import Filter
from forestnav_ros.terrain.feel.model import Model
from forestnav_ros.terrain.feel.window import Window, Windows
from forestnav_ros.terrain.felt import UNKNOWN, Felt


class Feel:
    def __init__(self, robot: Robot, model: Model | None = None, weight_current: float = 0.0) -> None:
        self.model, self._filter = model, Filter(model) if model else None
        self._costs = {name: model.figure(name) for name in model.classes} if model else {}
        self._windows = Windows(robot)
        self._gauge = Gauge(robot, weight_current or (model.weight_current if model else 0.0))
        self._last = Felt(UNKNOWN, 0.0, 0.0, False, 0.0)
        self.window: Window | None = None
        """That the newest answer came from."""
        self.misfit: str | None = None
        """Why the model was not applied to it."""

    def feed(self, reading: object, time: float) -> Felt | None:
        """Takes `Imu`, `WheelJoints`, `Odometry` and `Transform`, and ignores all else."""
        if not (window := self._windows.feed(reading, time)):
            return None
        self.window = window
        difference = self.model and self.model.sensors.difference(window.sensors)
        self.misfit = f"the terrain model is of a robot with {difference}" if difference else None
        if not window.moving:
            return replace(self._last, moving=False, since=window.since)
        terrain, confidence = self._filter.step(window) if self._filter and not self.misfit else (UNKNOWN, 0.0)
        costs = self._gauge.measure(window)
        cost = max(costs)
        if terrain != UNKNOWN:  # In a tight turn the class knows better than what was last measured.
            cost = max(self._costs[terrain], cost if self._gauge.can_judge(window) else costs.slip)
        self._last = Felt(terrain, confidence, cost, True, window.since)
        return self._last
