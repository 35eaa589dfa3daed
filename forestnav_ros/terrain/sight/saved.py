"""What a learner has learned, as JSON with its arrays in base64."""

import base64
import hashlib
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from forestnav_ros.terrain.sight.classifiers import CLASSES
from forestnav_ros.terrain.sight.learner import CAPACITY, Learner, Terrain
from forestnav_ros.terrain.sight.methods import Method
from forestnav_ros.terrain.sight.shape import SHAPE_FEATURES
from forestnav_ros.vision.pixels import Array


class _Data(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class _SavedTerrain(_Data):
    name: str
    cost: float = Field(ge=0, le=1)
    taught: int = Field(ge=1)
    usual: str
    examples: str


class Saved(_Data):
    version: Literal[1] = 1
    """Changes with the features or a classifier's layout."""
    origin: dict[str, str]
    """What the learning holds for, by name."""
    arrays: list[str]
    terrains: list[_SavedTerrain] = Field(max_length=CLASSES)

    @staticmethod
    def of(learner: Learner, origin: dict[str, str]) -> "Saved":
        terrains = [
            _SavedTerrain(name=t.name, cost=t.cost, taught=t.taught, usual=_text(t.usual), examples=_text(t.examples))
            for t in learner.terrains
        ]
        return Saved(origin=origin, arrays=list(map(_text, learner.classifier.arrays)), terrains=terrains)

    def learner(self, method: Method) -> Learner:
        """Raises `ValueError` if the arrays do not fit the method."""
        learner = Learner(method)
        for array, text in zip(learner.classifier.arrays, self.arrays, strict=True):
            array[:] = _numbers(text, array.shape)
        for t in self.terrains:
            examples = _numbers(t.examples, (-1, learner.width))[:CAPACITY]
            usual = _numbers(t.usual, (2, learner.width - SHAPE_FEATURES))
            if usual[1].min() <= 0:
                raise ValueError("a variance is not positive")
            learner.terrains.append(Terrain(t.name, t.cost, examples, usual, t.taught))
        return learner


def digest(*parts: BaseModel) -> str:
    return hashlib.sha256("".join(part.model_dump_json() for part in parts).encode()).hexdigest()[:16]


def _text(array: Array) -> str:
    return base64.b64encode(array.astype("<f2").tobytes()).decode()


def _numbers(text: str, shape: tuple[int, ...]) -> Array:
    numbers = np.frombuffer(base64.b64decode(text, validate=True), "<f2").astype(np.float32)
    if not np.isfinite(numbers).all():
        raise ValueError("a number is not finite")
    return numbers.reshape(shape)
