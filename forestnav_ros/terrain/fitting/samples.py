"""Windows of driving as tables, and the two linear maps that every fit starts from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import eigh

from forestnav_ros.terrain.feel.sensors import Sensors
from forestnav_ros.terrain.feel.window import HOP_S, WINDOW_S, Window
from forestnav_ros.vision.pixels import Array

APART = round(WINDOW_S / HOP_S)
"""Windows this far apart share no reading."""
LAGS = (APART, 2 * APART, 3 * APART)
EFFECT_RIDGE, NOISE_RIDGE = 0.002, 0.03


@dataclass(frozen=True)
class Samples:
    windows: Sequence[Window]
    """Moving ones, in the order of driving."""
    recordings: Array
    """The number of each one's recording."""

    @cached_property
    def features(self) -> Array:
        return np.array([window.features for window in self.windows])

    @cached_property
    def circumstances(self) -> Array:
        return np.array([window.circumstances for window in self.windows])

    def changes(self, table: Array) -> Array:
        """Over a few seconds, in which the ground is most often the same."""
        same = (self.recordings[lag:] == self.recordings[:-lag] for lag in LAGS)
        changes = np.vstack([(table[lag:] - table[:-lag])[kept] for lag, kept in zip(LAGS, same, strict=True)])
        return changes if len(changes) else np.diff(table, axis=0)


def usual_sensors(windows: Sequence[Window]) -> Sensors:
    up = np.mean([window.sensors.up for window in windows], axis=0)
    rate = float(np.median([window.sensors.imu_hz for window in windows]))
    return replace(windows[0].sensors, imu_hz=rate, up=tuple((up / np.linalg.norm(up)).tolist()))


class Plain:
    """The features with the effects of speed, turning and slope taken out.

    The effects come from how the features move on one ground, so that a ground which was always driven fast does not
    pass for the effect of speed.
    """

    def __init__(self, samples: Samples, labels: Array | None = None) -> None:
        both = np.hstack([samples.circumstances, samples.features])
        if labels is None:
            moves = samples.changes(both)
        else:
            moves = both - np.array([both[labels == label].mean(axis=0) for label in range(labels.max() + 1)])[labels]
        causes, results = np.hsplit(moves, [samples.circumstances.shape[1]])
        ridge = EFFECT_RIDGE * len(moves) * np.eye(causes.shape[1])
        self.effects: Array = np.linalg.solve(causes.T @ causes + ridge, causes.T @ results)
        rest = samples.features - samples.circumstances @ self.effects
        self.centre: Array = rest.mean(axis=0)
        self.scale: Array = np.where(rest.std(axis=0) > 1e-6, rest.std(axis=0), np.inf)
        """Infinite for what this robot does not measure."""
        self.values: Array = (rest - self.centre) / self.scale
        self._samples = samples

    def slow_directions(self) -> tuple[Array, Array]:
        """Mixes of the values, slowest first, and how much more each varies over the drive than from second to second.

        Ground changes slowly and noise does not. Each mix is scaled so that its noise is 1.
        """
        changes = self._samples.changes(self.values)
        noise = changes.T @ changes / (2 * len(changes)) + NOISE_RIDGE * np.eye(changes.shape[1])
        ratios, directions = eigh(self.values.T @ self.values / len(self.values), noise)
        return directions[:, ::-1], ratios[::-1]
