"""The classifier's answers, smoothed over time."""

import math

import numpy as np

from forestnav_ros.steering.actions import CLASSES, Action
from forestnav_ros.steering.classifier import Steering

SWITCH_MARGIN = 0.15


def blend(step: float, time_constant: float) -> float:
    """The weight of a new value, the same over a second at any frame rate."""
    return 1 - math.exp(-max(step, 0) / time_constant) if time_constant else 1.0


class Belief:
    """Keeps its action until another is clearly more likely."""

    def __init__(self, time_constant: float) -> None:
        self._time_constant, self._stamp = time_constant, -math.inf
        self._probabilities, self.action = np.zeros(len(CLASSES)), Action.GS

    def add(self, steering: Steering, stamp: float) -> None:
        new = np.clip(steering.probabilities, 0, 1)
        self._probabilities += blend(stamp - self._stamp, self._time_constant) * (new / new.sum() - self._probabilities)
        margin = SWITCH_MARGIN if self._stamp > -math.inf else 0
        if self._probabilities.max() > self.confidence + margin:
            self.action = CLASSES[self._probabilities.argmax()]
        self._stamp = stamp

    def of(self, action: Action) -> float:
        return float(self._probabilities[CLASSES.index(action)])

    @property
    def confidence(self) -> float:
        return self.of(self.action)
