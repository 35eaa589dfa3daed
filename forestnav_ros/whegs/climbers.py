"""A population of hill-climbers. Each keeps a mutation that does better than it did on the same trials."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from forestnav_ros.vision.pixels import Array
from forestnav_ros.whegs.controller import GENES, Genes

FIRST_SPREAD = 0.5
MUTATED = 0.3
"""The share of the genes that a mutation changes."""
MUTATIONS = 0.05, 0.8
"""A mutation's size is drawn from this span, on a log scale, so that a climber both leaps and polishes."""
BEHIND = 1.2
"""A mutant is dropped once its scores add up to this much less than its parent's, which saves most of its trials."""
REPLACED = 1 / 3
"""The share of the population that starts each round from the genes of the best."""

Trial = Callable[[Genes], float]


class Climber(NamedTuple):
    genes: Genes
    fitness: float


def newcomer(trials: Sequence[Trial], candidates: int, rng: np.random.Generator) -> Genes:
    """The best of some random genes."""
    drawn = map(_genes, rng.normal(0, FIRST_SPREAD, (candidates, GENES)))
    return _best(next(drawn), lambda _: next(drawn), candidates - 1, trials)


def climb(genes: Genes, trials: Sequence[Trial], mutations: int, rng: np.random.Generator) -> Genes:
    def mutate(parent: Genes) -> Genes:
        size = np.exp(rng.uniform(*np.log(MUTATIONS)))
        return _genes(rng.normal(parent, size * (rng.random(GENES) < MUTATED)))

    return _best(genes, mutate, mutations, trials)


def survivors(climbers: Sequence[Climber]) -> list[Genes]:
    ranked = [climber.genes for climber in sorted(climbers, key=lambda climber: -climber.fitness)]
    replaced = int(REPLACED * len(ranked))
    return ranked[: len(ranked) - replaced] + ranked[:replaced]


def _best(genes: Genes, challenge: Callable[[Genes], Genes], challenges: int, trials: Sequence[Trial]) -> Genes:
    scores = [trial(genes) for trial in trials]
    for _ in range(challenges):
        if better := _race(challenger := challenge(genes), trials, scores):
            genes, scores = challenger, better
    return genes


def _race(mutant: Genes, trials: Sequence[Trial], rival: Sequence[float]) -> list[float] | None:
    """The mutant's scores, if they beat the rival's."""
    scores, lead = [], 0.0
    for trial, theirs in zip(trials, rival, strict=True):
        scores.append(trial(mutant))
        lead += scores[-1] - theirs
        if lead < -BEHIND:
            return None
    return scores if lead > 0 else None


def _genes(values: Array) -> Genes:
    return tuple(values.round(4).tolist())
