"""The hidden Markov model's forward filter, which also notices ground that is like none of its states."""

import numpy as np

from forestnav_ros.terrain.feel.features import crossed
from forestnav_ros.terrain.feel.model import Model
from forestnav_ros.terrain.feel.window import Window
from forestnav_ros.terrain.felt import UNKNOWN
from forestnav_ros.vision.pixels import Array

SWITCH = 0.01
"""The chance, at each window, that the ground is drawn afresh."""
EVIDENCE, DOUBT = 0.35, 0.02
"""Windows overlap, so each counts for less than a whole one; and no single one can rule a state out."""
SMOOTHING, STRANGEST = 0.12, 2.0
UNTRIED_PACE = 2.0
"""A ground at a new speed is not new ground, so a state reaches farther there."""
NEIGHBOURS = 3


def remoteness(squared_distances: Array) -> Array:
    """Along the last axis: the mean of the nearest few."""
    nearest = np.sort(squared_distances)[..., :NEIGHBOURS]
    return np.asarray(nearest.sum(axis=-1) / nearest.shape[-1])


class Filter:
    def __init__(self, model: Model) -> None:
        self._states, self._projection = model.states, np.array(model.projection)
        self._centre, self._effects = np.array(model.centre), np.array(model.effects)
        self._weights = EVIDENCE * np.array([state.weights for state in model.states])
        self._biases = EVIDENCE * np.array([state.bias for state in model.states])
        self._members = np.array([[state.name == name for state in model.states] for name in model.classes], float)
        self._examples = [np.array(state.examples) for state in model.states]
        self._sizes = [(examples**2).sum(axis=1) for examples in self._examples]
        self._belief = np.full(len(model.states), 1 / len(model.states))
        # Each state has its own running mean, so that two known grounds never blend into an unknown one.
        self._means = np.array([examples[0] for examples in self._examples])

    def step(self, window: Window) -> tuple[str, float]:
        """The class and its probability; or `UNKNOWN`, and how sure it is of that."""
        circumstances = window.circumstances
        plain = window.features - self._centre - circumstances @ self._effects
        scores = self._weights @ crossed(plain, window.turning) + self._biases
        belief = (self._belief * (1 - SWITCH) + SWITCH / len(scores)) * (np.exp(scores - scores.max()) + DOUBT)
        self._belief = belief / belief.sum()
        by_class = self._members @ self._belief
        best = int((self._members[by_class.argmax()] * self._belief).argmax())

        mean = self._means[best]
        mean += SMOOTHING * (plain @ self._projection - mean)
        distances = self._sizes[best] - 2 * (self._examples[best] @ mean) + mean @ mean
        slowest, fastest = self._states[best].paces
        untried = float(max(slowest - circumstances[0], circumstances[0] - fastest, 0))
        strangeness = float(remoteness(distances)) / self._states[best].reach / (1 + UNTRIED_PACE * untried**2)
        if strangeness <= 1:
            return self._states[best].name, min(float(by_class.max()), 1.0)
        if strangeness > STRANGEST:  # It is drawn in, so that known ground is soon known again.
            mean += (self._examples[best][distances.argmin()] - mean) * (1 - (STRANGEST / strangeness) ** 0.5)
        return UNKNOWN, 1 - 0.5 / strangeness
