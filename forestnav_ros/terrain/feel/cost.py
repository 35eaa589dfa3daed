"""The cost of the ground, from its roughness, the wheels' slip and the motors' effort. It needs no model."""

import math
import statistics
from collections import deque
from typing import NamedTuple

from forestnav_ros.bounds import clamp
from forestnav_ros.robot import Robot
from forestnav_ros.terrain.feel.window import Window

GRAVITY = 9.81
# Each pair is the figure at which the cost starts to rise, and that at which it is 1.
BOUNCE = 0.45, 1.3
"""Vertical acceleration over speed, in 1/s, as an IMU at `BOUNCE_HZ` gives it."""
ROCKING = 0.025, 0.1
"""Radians of roll and pitch for each radian that the wheels turn."""
SLIP = 0.15, 0.6
"""The turn that the wheels make and the body does not, as a share of their speed."""
RESISTANCE = 0.12, 0.3
"""The pull that it takes to roll on the level, as a share of the rover's weight."""

BOUNCE_HZ, WIDEST_HZ = 20, 100
ACCELERATION_NOISE, TURN_RATE_NOISE = 0.05, 0.007
SLOWEST, SLOWEST_WHEEL = 0.07, 0.7
"""In m/s and rad/s. Nothing is divided by less."""
STRAIGHT, NEARLY_STRAIGHT = 0.25, 0.45
LEAST_PUSH_CHANGE, LEAST_WHEEL_DIFFERENCE = 0.1, 0.5
FEWEST_RATIOS, MOST_RATIOS, BATCH, MOST_BATCHES = 12, 400, 12, 1200
ORDINARY, PLAUSIBLE = 0.06, 5
"""The resistance of ordinary ground, and the factor by which the easiest ground may differ from it."""


class Costs(NamedTuple):
    """Each is from 0 to 1."""

    roughness: float = 0.0
    slip: float = 0.0
    effort: float = 0.0


class Ratio:
    """A constant of the robot, learned as the median of noisy samples. Zero until they agree on it."""

    def __init__(self) -> None:
        self.value, self._samples = 0.0, deque[float](maxlen=MOST_RATIOS)

    def add(self, sample: float) -> None:
        self._samples.append(sample)
        ordered = sorted(self._samples)
        if len(ordered) >= FEWEST_RATIOS and ordered[len(ordered) // 4] > max(ordered[len(ordered) // 2] / 2, 0):
            self.value = ordered[len(ordered) // 2]


class WeightCurrent:
    """Learns the current with which the motors would pull the rover's weight, from windows of straight driving.

    The current rises with the push of a slope or of speeding up as it would with weight. Until that shows, or if it
    gives nonsense, the easiest fifth of the ground so far is taken to be ordinary.
    """

    def __init__(self) -> None:
        self._measured, self._assumed = Ratio(), 0.0
        self._recent, self._batch = deque[Window](maxlen=5), list[float]()
        self._batches = deque[float](maxlen=MOST_BATCHES)

    @property
    def value(self) -> float:
        plausible = self._assumed / PLAUSIBLE < self._measured.value < self._assumed * PLAUSIBLE
        return self._measured.value if plausible else self._assumed

    def add(self, window: Window) -> None:
        self._recent.append(window)
        before = self._recent[0]
        if 0 < window.time - before.time < 2 and abs(change := window.push - before.push) > LEAST_PUSH_CHANGE:
            self._measured.add(GRAVITY * (window.current - before.current) / change)
        if window.current > 0 and (pull := ORDINARY + window.push / GRAVITY) > ORDINARY / 2:
            self._batch.append(window.current / pull)
        if len(self._batch) == BATCH:
            self._batches.append(statistics.median(self._batch))
            self._assumed, self._batch = sorted(self._batches)[len(self._batches) // 5], []


class Gauge:
    def __init__(self, robot: Robot, weight_current: float = 0.0) -> None:
        """A `weight_current` of zero is learned."""
        self._top_speed, self._radius = robot.limits.speed, robot.wheels.diameter / 2
        self._given, self._learned, self._steering = weight_current, WeightCurrent(), Ratio()
        self._costs = Costs()

    @property
    def weight_current(self) -> float:
        return self._given or self._learned.value

    def measure(self, window: Window) -> Costs:
        """Of a moving window. A tight turn shakes and loads a rover on any ground, so it measures only slip."""
        if self.can_judge(window):
            self._costs = Costs(self._roughness(window), self._slip(window), self._effort(window))
        else:
            self._costs = self._costs._replace(slip=self._slip(window))
        return self._costs

    @staticmethod
    def can_judge(window: Window) -> bool:
        return window.sensors.wheels == "none" or (window.one_way and window.turning < NEARLY_STRAIGHT)

    def _roughness(self, window: Window) -> float:
        """By the metre and by the wheel's turn, so that slowing down does not make ground seem better."""
        speed, wheel_rate = window.speed, window.wheel_rate
        if window.sensors.wheels == "none":
            speed, wheel_rate = self._top_speed, self._top_speed / self._radius
        rocking = _ramp(_above(window.rocking, TURN_RATE_NOISE) / max(wheel_rate, SLOWEST_WHEEL), ROCKING)
        if speed is None:
            return rocking
        bandwidth = math.sqrt(min(window.sensors.imu_hz, WIDEST_HZ) / BOUNCE_HZ)
        bounce = _above(window.bounce, ACCELERATION_NOISE) / bandwidth / max(abs(speed), SLOWEST)
        return max(rocking, _ramp(bounce, BOUNCE))

    def _slip(self, window: Window) -> float:
        """Against this robot's usual turn, since one that steers by skidding always slips."""
        difference = window.rates[1] - window.rates[0]
        if abs(difference) > LEAST_WHEEL_DIFFERENCE:
            self._steering.add(window.yaw_rate / difference)
        if not self._steering.value:
            return 0.0
        turned = window.yaw_rate / self._steering.value
        lost = abs(difference - turned) if turned * difference <= 0 else max(abs(difference) - abs(turned), 0)
        return _ramp(lost / 2 / max(window.wheel_rate, SLOWEST_WHEEL), SLIP)

    def _effort(self, window: Window) -> float:
        if not window.sensors.currents:
            return 0.0
        if window.turning > STRAIGHT:
            return self._costs.effort
        self._learned.add(window)
        scale = self.weight_current
        return _ramp(window.current / scale - window.push / GRAVITY, RESISTANCE) if scale else 0.0


def _above(spread: float, noise: float) -> float:
    return math.sqrt(max(spread**2 - noise**2, 0))


def _ramp(value: float, span: tuple[float, float]) -> float:
    return clamp((value - span[0]) / (span[1] - span[0]), 0.0, 1.0)
