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
"""Changes over so many windows are taken for noise."""
EFFECT_RIDGE, NOISE_RIDGE = 0.002, 0.03
"""Regularise the effects of speed, turning and slope, and the covariance of the noise."""
CHANCE = 0.4
"""In a short drive some mix of the features is slow by chance, so the ridge grows with features per second."""
TURNS = (0.2, 0.7)
"""The amounts of turning that part straight driving from bends, and those from sharp turns."""
FEW_WINDOWS, BALANCE = 40, 0.7
"""A way of driving counts as if it had so many more windows; a balance of 1 would weigh all ways alike."""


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

    def weights(self, labels: Array) -> Array:
        """Classes count alike, and so, nearly, do the speeds and turns at which each was driven. Their mean is 1."""
        ways = [(np.floor(np.log2(w.wheel_rate + 0.2)), np.digitize(w.turning, TURNS)) for w in self.windows]
        _, cells, counts = np.unique(np.column_stack([labels, ways]), axis=0, return_inverse=True, return_counts=True)
        weights = (counts[cells.ravel()] + FEW_WINDOWS) ** -BALANCE
        weights /= np.bincount(labels, weights)[labels]
        return np.asarray(weights / weights.mean())

    def changes(self, table: Array) -> Array:
        """Over a few seconds, in which the ground is most often the same."""
        same = (self.recordings[lag:] == self.recordings[:-lag] for lag in LAGS)
        changes = np.vstack([(table[lag:] - table[:-lag])[kept] for lag, kept in zip(LAGS, same, strict=True)])
        return changes if len(changes) else np.diff(table, axis=0)


def usual_sensors(windows: Sequence[Window]) -> Sensors:
    up = np.mean([window.sensors.up for window in windows], axis=0)
    rate = float(np.median([window.sensors.imu_hz for window in windows]))
    return replace(windows[0].sensors, imu_hz=rate, up=tuple((up / np.linalg.norm(up)).tolist()))


class GroundFeatures:
    """The features with the effects of speed, turning and slope taken out.

    The effects come from how the features move on one ground, so that a ground which was always driven fast does not
    pass for the effect of speed.
    """

    def __init__(self, samples: Samples, labels: Array | None = None) -> None:
        both = np.hstack([samples.circumstances, samples.features])
        if labels is None:
            moves = samples.changes(both)
        else:
            weights = samples.weights(labels)
            means = np.array([np.average(both, 0, weights * (labels == label)) for label in range(labels.max() + 1)])
            moves = (both - means[labels]) * np.sqrt(weights)[:, None]
        causes, results = np.hsplit(moves, [samples.circumstances.shape[1]])
        ridge = EFFECT_RIDGE * len(moves) * np.eye(causes.shape[1])
        self.effects: Array = np.linalg.solve(causes.T @ causes + ridge, causes.T @ results)
        rest: Array = samples.features - samples.circumstances @ self.effects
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
        count = changes.shape[1]
        ridge = max(NOISE_RIDGE, CHANCE * count / (len(self.values) * HOP_S))
        noise = changes.T @ changes / (2 * len(changes)) + ridge * np.eye(count)
        ratios, directions = eigh(self.values.T @ self.values / len(self.values), noise)
        return directions[:, ::-1], ratios[::-1]
