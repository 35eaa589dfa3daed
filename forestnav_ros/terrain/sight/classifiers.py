"""Classifiers that learn a small batch at a time, so that no frame waits for a refit."""

from abc import ABC, abstractmethod

import numpy as np

from forestnav_ros.vision.pixels import Array

CLASSES = 16
"""The most that can be told apart."""


def softmax(scores: Array) -> Array:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


class Classifier(ABC):
    arrays: list[Array]
    """Everything that its answers depend on, in float32, to be saved and to be restored in place."""

    @abstractmethod
    def scores(self, features: Array) -> Array:
        """For each row and class, about the logarithm of its likelihood."""

    @abstractmethod
    def learn(self, features: Array, classes: Array, pace: float = 1.0) -> None:
        """A lower `pace` takes a smaller step and forgets less, for the end of a long fit."""


class _Descending(Classifier):
    """Learns by Adam. The weights and the gradient are flat, with a view of each for every layer."""

    RATE, DECAY = 0.005, 0.003

    def __init__(self, *shapes: tuple[int, ...]) -> None:
        ends = np.cumsum([np.prod(shape) for shape in shapes])
        self._weights, self._gradient, self._mean, self._square = np.zeros((4, ends[-1]), np.float32)
        self._layers, self._slopes = (
            [part.reshape(shape) for part, shape in zip(np.split(flat, ends[:-1]), shapes, strict=True)]
            for flat in (self._weights, self._gradient)
        )
        self.arrays = [self._weights]

    def _descend(self, pace: float, *slopes: Array) -> None:
        for view, slope in zip(self._slopes, slopes, strict=True):
            view[:] = slope
        # The constant keeps idle weights from decaying into denormal numbers, which are slow.
        self._gradient += self.DECAY * pace**2 * self._weights + 1e-9
        self._mean += 0.1 * (self._gradient - self._mean)
        self._square += 0.01 * (self._gradient**2 - self._square)
        self._weights -= self.RATE * pace * self._mean / (np.sqrt(self._square) + 1e-4)


class Svm(_Descending):
    """One against the rest. With `waves`, that many random Fourier features stand in for a Gaussian kernel."""

    SHARPNESS, KERNEL_WIDTH = 2.0, 2.0

    def __init__(self, width: int, rng: np.random.Generator, waves: int = 0) -> None:
        super().__init__((waves or width, CLASSES), (CLASSES,))
        self._waves = (rng.standard_normal((width, waves)) / self.KERNEL_WIDTH).astype(np.float32)
        self._phases = rng.uniform(0, 2 * np.pi, waves).astype(np.float32)
        self.arrays += [self._waves, self._phases]

    def _lifted(self, features: Array) -> Array:
        return 0.3 * np.cos(features @ self._waves + self._phases) if len(self._phases) else features

    def scores(self, features: Array) -> Array:
        return np.asarray(self.SHARPNESS * (self._lifted(features) @ self._layers[0] + self._layers[1]))

    def learn(self, features: Array, classes: Array, pace: float = 1.0) -> None:
        lifted, sides = self._lifted(features), 2 * np.eye(CLASSES, dtype=np.float32)[classes] - 1
        pull = -sides * (sides * (lifted @ self._layers[0] + self._layers[1]) < 1) / len(classes)
        self._descend(pace, lifted.T @ pull, pull.sum(axis=0))


class Network(_Descending):
    """One hidden layer."""

    HIDDEN, DECAY = 32, 0.03

    def __init__(self, width: int, rng: np.random.Generator) -> None:
        super().__init__((width, self.HIDDEN), (self.HIDDEN,), (self.HIDDEN, CLASSES), (CLASSES,))
        self._layers[0][:] = rng.standard_normal((width, self.HIDDEN)) / np.sqrt(width)

    def _forward(self, features: Array) -> tuple[Array, Array]:
        hidden = np.maximum(features @ self._layers[0] + self._layers[1], 0)
        return hidden, hidden @ self._layers[2] + self._layers[3]

    def scores(self, features: Array) -> Array:
        return self._forward(features)[1]

    def learn(self, features: Array, classes: Array, pace: float = 1.0) -> None:
        hidden, scores = self._forward(features)
        error = softmax(scores)
        error[np.arange(len(classes)), classes] -= 1
        error /= len(classes)
        inner = error @ self._layers[2].T * (hidden > 0)
        self._descend(pace, features.T @ inner, inner.sum(axis=0), hidden.T @ error, error.sum(axis=0))


class Ferns(Classifier):
    """Each fern asks a few fixed questions, and counts how often each class gives each set of answers."""

    FERNS, QUESTIONS = 24, 7
    FORGETTING, PRIOR = 0.01, 0.02

    def __init__(self, width: int, rng: np.random.Generator) -> None:
        self._asked = np.arange(self.FERNS * self.QUESTIONS) % width
        self._limits = rng.normal(0, 0.7, len(self._asked)).astype(np.float32)
        self._bits = np.kron(np.eye(self.FERNS), 2.0 ** np.arange(self.QUESTIONS)).T.astype(np.float32)
        self._weights = np.zeros((self.FERNS << self.QUESTIONS, CLASSES), np.float32)
        self.arrays = [self._weights, self._limits]

    def _leaves(self, features: Array) -> Array:
        answers = (features[:, self._asked] > self._limits) @ self._bits
        return np.asarray(answers.astype(int) + (np.arange(self.FERNS) << self.QUESTIONS))

    def scores(self, features: Array) -> Array:
        counts = np.maximum(self._weights, 0) + self.PRIOR
        shares = np.log(counts / counts.sum(axis=0))
        # Ferns that ask about the same features are far from independent, so their sum is tempered.
        return np.asarray(shares[self._leaves(features).T].sum(axis=0) / self.FERNS**0.5)

    def learn(self, features: Array, classes: Array, pace: float = 1.0) -> None:
        self._weights *= (1 - self.FORGETTING * pace) * (self._weights > 1e-6)
        np.add.at(self._weights.reshape(-1), self._leaves(features) * CLASSES + classes[:, None], np.float32(pace))
