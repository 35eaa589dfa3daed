"""Finds terrains without labels: hidden Markov models of ever more states, for as long as repeated fits agree."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from hmmlearn.hmm import GaussianHMM
from scipy.ndimage import uniform_filter1d
from scipy.spatial.distance import pdist
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from forestnav_ros.terrain.fitting.samples import APART, GroundFeatures, Samples
from forestnav_ros.vision.pixels import Array

MOST_CLASSES, REPEATS, ROUNDS = 12, 8, 6
"""Each number of classes is fitted so many times, each with so many rounds of expectation-maximisation."""
STABLE = 0.65
"""The least agreement between those fits."""
DISTINCT = 2.2
"""The least distance between two classes, in standard deviations of one second's noise."""
SHORTEST_CLASS_S = 8
SLOW, FEWEST_DIRECTIONS, MOST_DIRECTIONS = 1.5, 2, 16
"""A mix of the features is used if it varies `SLOW` times as much over the drive as from second to second."""
STAY, SMOOTHED_S = 0.995, 7
"""The chance that a second has the class of the one before, and the smoothing for a fit's first means."""
BLOCK_S, KEPT, MOST_FITTED_S = 10, 0.85, 3000
"""Each fit sees a random share of the drive, in blocks, and no more than so many seconds."""


@dataclass(frozen=True)
class Candidate:
    """Repeated fits with one number of classes."""

    classes: int
    stability: float
    """Their mean agreement, as the adjusted Rand index."""
    separation: float
    """Between the two closest classes of the likeliest fit; zero if it has a class that is hardly ever driven."""

    @property
    def sound(self) -> bool:
        return self.stability >= STABLE and self.separation >= DISTINCT


def discover(samples: Samples, progress: Callable[[range], Iterable[int]] = iter) -> tuple[Array, list[Candidate]]:
    """Each window's class, numbered from 0, and the stability curve. It takes the most classes that are sound."""
    ground = GroundFeatures(samples)
    directions, ratios = ground.slow_directions()
    count = np.clip((ratios > SLOW).sum(), FEWEST_DIRECTIONS, MOST_DIRECTIONS)
    seconds = ground.values[::APART] @ directions[:, :count]
    labels, candidates = np.zeros(len(seconds), int), []
    for classes in progress(range(2, min(MOST_CLASSES, len(seconds) // (2 * SHORTEST_CLASS_S)) + 1)):
        fits = [_fit(seconds, classes, seed) for seed in range(REPEATS)]
        agreement = np.mean([adjusted_rand_score(a, b) for (_, a), (_, b) in combinations(fits, 2)])
        _, best = max(fits, key=lambda fit: fit[0])
        candidates.append(Candidate(classes, float(agreement), _separation(seconds, best, classes)))
        if candidates[-1].sound:
            labels = best
    nearest = np.minimum((np.arange(len(ground.values)) + APART // 2) // APART, len(labels) - 1)
    return labels[nearest], candidates


def _fit(seconds: Array, classes: int, seed: int) -> tuple[float, Array]:
    """From a random start, on a random part of the drive. Gives the log likelihood and the states of the whole."""
    blocks = np.arange(len(seconds)) // BLOCK_S
    count = min(round(KEPT * (blocks[-1] + 1)), MOST_FITTED_S // BLOCK_S)
    kept = np.isin(blocks, np.random.default_rng(seed).permutation(blocks[-1] + 1)[:count])
    start = KMeans(classes, n_init=3, random_state=seed).fit(uniform_filter1d(seconds, SMOOTHED_S, axis=0)[kept])
    # The priors keep a state that loses all its windows from becoming NaN.
    priors = {"means_weight": 0.01, "covars_prior": 10.0, "covars_weight": 11.0}
    model = GaussianHMM(classes, "diag", n_iter=ROUNDS, init_params="", params="mc", **priors)
    model.startprob_, model.transmat_ = np.full(classes, 1 / classes), STAY * np.eye(classes) + (1 - STAY) / classes
    model.means_, model.covars_ = start.cluster_centers_, np.ones_like(start.cluster_centers_)
    model.monitor_.report = lambda likelihood: None  # It runs every round, and warns of falls that the priors cause.
    likelihood, states = model.fit(seconds[kept]).decode(seconds)
    return likelihood, states


def _separation(seconds: Array, labels: Array, classes: int) -> float:
    if np.bincount(labels, minlength=classes).min() < SHORTEST_CLASS_S:
        return 0.0
    return float(pdist([seconds[labels == label].mean(axis=0) for label in range(classes)]).min())
