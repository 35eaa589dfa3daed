"""A classifier, the examples that it learns from, and the name and cost of each class."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from forestnav_ros.terrain.sight.classifiers import CLASSES, softmax
from forestnav_ros.terrain.sight.methods import Method
from forestnav_ros.terrain.sight.shape import SHAPE_FEATURES
from forestnav_ros.vision.pixels import Array

CAPACITY, ENOUGH = 2048, 48
"""A class's most examples, and the fewest with which it is recognised."""
BATCH, RECENT = 128, 256
BALANCE = 0.35
"""A class's share of a batch goes as its examples to this power, so that one stray jolt cannot claim half of it."""
STRANGE, LEAST_VARIANCE = 3.0, 0.2
"""A patch is unknown when its features lie, on average, further than so many variances from its class's."""


@dataclass
class Terrain:
    name: str
    cost: float
    examples: Array
    """Oldest first."""
    usual: Array
    """The mean and the variance of each feature but the shape's."""
    taught: int
    """Examples so far, kept or not."""


def usual_look(examples: Array) -> Array:
    looks = examples[:: 1 + len(examples) // 512, :-SHAPE_FEATURES]
    return np.array([looks.mean(axis=0), looks.var(axis=0) + LEAST_VARIANCE])


class Learner:
    def __init__(self, method: Method) -> None:
        self._rng, self.width = np.random.default_rng(0), method.width
        self.classifier = method.classifier(self.width, self._rng)
        self.terrains: list[Terrain] = []

    @property
    def known(self) -> list[int]:
        return [number for number, terrain in enumerate(self.terrains) if terrain.taught >= ENOUGH]

    def add(self, name: str, cost: float, examples: Array) -> None:
        """Once a class is full, new examples take the places of random old ones, so that the past fades."""
        examples = examples[: CAPACITY // 2]
        terrain = next((terrain for terrain in self.terrains if terrain.name == name), None)
        if terrain is None:
            if len(self.terrains) < CLASSES:
                self.terrains.append(Terrain(name, cost, examples, usual_look(examples), len(examples)))
            return
        kept = np.sort(self._rng.permutation(len(terrain.examples))[: CAPACITY - len(examples)])
        terrain.examples = np.vstack([terrain.examples[kept], examples])
        terrain.cost += (cost - terrain.cost) * len(examples) / len(terrain.examples)
        terrain.usual, terrain.taught = usual_look(terrain.examples), terrain.taught + len(examples)

    def practise(self) -> None:
        """A step on the newest examples, to follow a change quickly, and one on them all."""
        if not self.terrains:
            return
        shares = np.array([len(terrain.examples) for terrain in self.terrains]) ** BALANCE
        counts = np.ceil(BATCH * shares / shares.sum()).astype(int)
        for newest in (RECENT, CAPACITY):
            self.study([terrain.examples[-newest:] for terrain in self.terrains], counts)

    def study(self, examples: Sequence[Array], counts: Array, pace: float = 1.0) -> None:
        """One step, on so many of each class's examples."""
        rng = self._rng
        batch = np.vstack([rows[rng.integers(len(rows), size=n)] for rows, n in zip(examples, counts, strict=True)])
        batch[::2, -SHAPE_FEATURES:] = 0  # So that it can do without depth.
        self.classifier.learn(batch, np.repeat(np.arange(len(counts)), counts), pace)

    def judge(self, features: Array) -> tuple[Array, Array]:
        """Each row's place in `terrains` and its cost. Both are -1 where it looks like nothing known."""
        known = np.array(sorted(self.known, key=lambda number: self.terrains[number].cost), int)
        if not len(known):
            return np.full(len(features), -1), np.full(len(features), -1.0)
        odds = softmax(self.classifier.scores(features)[:, known])
        likeliest, terrains = odds.argmax(axis=1), [self.terrains[number] for number in known]
        # The median cost: ground is costly only if that is more likely than not.
        costs = np.array([terrain.cost for terrain in terrains])[(odds.cumsum(axis=1) < 0.5).sum(axis=1)]
        mean, variance = np.array([terrain.usual for terrain in terrains]).swapaxes(0, 1)[:, likeliest]
        strange = ((features[:, :-SHAPE_FEATURES] - mean) ** 2 / variance).mean(axis=1) > STRANGE
        return np.where(strange, -1, known[likeliest]), np.where(strange, -1, costs)
