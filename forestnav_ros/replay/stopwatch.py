"""CPU time per stage of a run."""

import time
from array import array
from collections import defaultdict

import numpy as np

from forestnav_ros.vision.pixels import Array


class Stopwatch:
    """It counts the time of the thread that uses it, so waiting for another does not count."""

    def __init__(self) -> None:
        self._laps: defaultdict[str, array[float]] = defaultdict(lambda: array("f"))
        self.restart()

    def restart(self) -> None:
        self._last = time.thread_time()

    def lap(self, stage: str) -> None:
        """The time since the last lap went to `stage`."""
        last, self._last = self._last, time.thread_time()
        self.add(stage, self._last - last)

    def add(self, stage: str, seconds: float) -> None:
        self._laps[stage].append(1000 * seconds)

    def milliseconds(self) -> dict[str, dict[str, float]]:
        return {stage: _figures(np.array(laps, float)) for stage, laps in self._laps.items()}


def _figures(laps: Array) -> dict[str, float]:
    figures = {"mean": laps.mean(), "median": np.median(laps), "p99": np.percentile(laps, 99)}
    return {name: round(float(value), 3) for name, value in figures.items()}
