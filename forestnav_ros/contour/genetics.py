"""The genetic algorithm on one island: selection, crossover and mutation."""

from dataclasses import dataclass

import numpy as np

from forestnav_ros.contour.chassis import Chassis
from forestnav_ros.contour.networks import NETWORKS
from forestnav_ros.contour.walk import walk
from forestnav_ros.contour.world import EVOLUTION_SEEDS, Maps, make_maps
from forestnav_ros.settings import Settings, number
from forestnav_ros.vision.pixels import Array

FIRST_SIZE = 4.0
"""The length of a first agent's genes, taken as a vector."""
PARENTS, ELITE = 1 / 4, 1 / 10
"""The shares of a population that breed, and that live on unchanged."""
MUTATED, LEAST_SPREAD, MOST_SPREAD = 1.2, 0.03, 0.6
"""So many times the root of a child's number of genes change, by a spread that it draws between these."""
STOCK = 5
"""An island draws each generation's maps from so many times their number, which are new in each era."""
ANY_MAP = 0.05
"""Added to each map's chance of being drawn, so that none drops out for good."""
WALKERS_AT_ONCE = 8192


class Plan(Settings):
    """All that decides an evolution's course."""

    chassis: Chassis = Chassis()
    seed: int = number(0, "index", 0, 10**9, "Of the first genes, the mutations and the maps.")
    islands: int = number(4, "populations", 1, 256, "For each network. Each evolves apart, on a core if there is one.")
    population: int = number(32, "agents", 4, 1024, "On each island.")
    maps: int = number(96, "maps", 4, 1024, "That each agent walks in each generation.")
    era: int = number(50, "generations", 1, 1000, "Between migrations, which is when the evolution is saved.")


@dataclass(frozen=True)
class Island:
    plan: Plan
    network: str
    number: int
    genes: Array
    """A row for each agent."""
    eras: int = 0


def first_island(plan: Plan, network: str, number: int) -> Island:
    shape = plan.population, NETWORKS[network].size
    genes = np.random.default_rng([plan.seed, number]).normal(0, FIRST_SIZE / shape[1] ** 0.5, shape)
    return Island(plan, network, number, genes.astype(np.float32))


def fitness(network: str, genes: Array, maps: Maps, chosen: Array, chassis: Chassis) -> Array:
    """Of each agent on each chosen map."""

    def of(group: Array) -> Array:
        def policy(walkers: Array, views: Array, bearings: Array, headings: Array) -> Array:
            return NETWORKS[network](group[walkers // len(chosen)], views / chassis.climb, bearings, headings)

        return walk(policy, maps, np.tile(chosen, len(group)), chassis).fitness.reshape(len(group), -1)

    size = max(WALKERS_AT_ONCE // len(chosen), 1)
    return np.vstack([of(genes[first : first + size]) for first in range(0, len(genes), size)])


def live_an_era(island: Island) -> Island:
    """Its agents then stand fittest first. Both networks' islands of one number meet the same stock of maps."""
    plan, genes = island.plan, island.genes
    rng = np.random.default_rng([plan.seed, island.number, island.eras + 1])
    maps = make_maps(rng.integers(EVOLUTION_SEEDS + 10**6, 2**62, STOCK * plan.maps).tolist(), plan.chassis)
    telling = np.ones(len(maps))
    for generation in range(plan.era):
        if generation or island.eras:
            genes = _breed(rng, genes)
        # A map on which all agents do alike selects none, so it is drawn less often.
        chosen = rng.choice(len(maps), plan.maps, replace=False, p=telling / telling.sum())
        scores = fitness(island.network, genes, maps, chosen, plan.chassis)
        telling[chosen] = ANY_MAP + scores.std(axis=0)
        genes = genes[np.argsort(-scores.mean(axis=1), kind="stable")]
    return Island(plan, island.network, island.number, genes, island.eras + 1)


def _breed(rng: np.random.Generator, ranked: Array) -> Array:
    count, size = ranked.shape
    mothers, fathers = ranked[rng.integers(max(round(PARENTS * count), 2), size=(2, count))]
    children = mothers + (fathers - mothers) * rng.random((count, 1))
    spreads = np.exp(rng.uniform(np.log(LEAST_SPREAD), np.log(MOST_SPREAD), (count, 1)))
    children += spreads * rng.standard_normal(ranked.shape) * (rng.random(ranked.shape) < MUTATED / size**0.5)
    elite = max(round(ELITE * count), 1)
    return np.vstack([ranked[:elite], children[elite:]]).astype(np.float32)
