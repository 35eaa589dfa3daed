"""The steering classifier."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from forestnav_ros.steering.actions import CLASSES, Action
from forestnav_ros.vision.network import Network
from forestnav_ros.vision.pixels import Array, Picture


@dataclass(frozen=True)
class Steering:
    """One frame's answer."""

    probabilities: Array
    """Of each of `CLASSES`."""

    @property
    def action(self) -> Action:
        return CLASSES[self.probabilities.argmax()]

    @property
    def confidence(self) -> float:
        return float(self.probabilities.max())


class SteeringClassifier:
    def __init__(self, model: Path) -> None:
        self.network = Network(model)
        if self.network.output_shapes != [(1, len(CLASSES))]:
            raise self.network.wrong_outputs("steering", f"(1, {len(CLASSES)}): {', '.join(CLASSES)}")
        # Keras models usually end in a softmax and PyTorch models do not; two plain pictures tell which.
        probes = np.array([self.network(np.full((2, 2, 3), level, np.uint8))[0] for level in (60, 200)])
        self._gives_logits = probes.min() < 0 or not np.allclose(probes.sum(axis=1), 1, atol=0.02)

    def __call__(self, picture: Picture) -> Steering:
        scores = self.network(picture)[0].astype(float)
        weights = np.exp(scores - scores.max()) if self._gives_logits else scores
        return Steering(weights / weights.sum())
