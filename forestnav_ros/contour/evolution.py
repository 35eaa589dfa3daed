"""An evolution of both networks, era by era. Its state is plain data, so that it can be saved and taken up again."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from forestnav_ros.contour.agent import LARGEST_GENE, Agent
from forestnav_ros.contour.genetics import PARENTS, Island, Plan, first_island, fitness, live_an_era
from forestnav_ros.contour.networks import NETWORKS
from forestnav_ros.contour.world import EVOLUTION_SEEDS, Maps, make_maps
from forestnav_ros.workers import Workers, in_parallel

VALIDATION = 20
"""Champions are picked on so many times a generation's maps, which no island breeds on."""
CONTENDERS = 3
"""So many agents of each island are tried on them."""


class Lineage(BaseModel):
    """Of one network."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    genes: list[list[list[Annotated[float, Field(ge=-LARGEST_GENE, le=LARGEST_GENE)]]]]
    """By island and agent."""
    champion: Agent
    """The fittest so far."""
    fitness: list[list[float]]
    """On the validation maps, of each island's best: at the start, and after each era."""

    @property
    def best(self) -> float:
        return max(map(max, self.fitness))


class Evolution(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: Literal[1] = 1
    plan: Plan
    lineages: dict[str, Lineage]

    @model_validator(mode="after")
    def _fits_its_plan(self) -> Self:
        shapes = {name: (self.plan.islands, self.plan.population, net.size) for name, net in NETWORKS.items()}
        if {name: np.shape(own.genes) for name, own in self.lineages.items() if own.fitness} != shapes:
            raise ValueError("its genes do not fit its plan")
        if {np.shape(own.fitness) for own in self.lineages.values()} != {(self.eras + 1, self.plan.islands)}:
            raise ValueError("its fitness does not fit its plan")
        return self

    @property
    def eras(self) -> int:
        return len(self.lineages["convolutional"].fitness) - 1

    @property
    def champion(self) -> Agent:
        return max(self.lineages.values(), key=lambda lineage: lineage.best).champion


def validation_maps(plan: Plan) -> Maps:
    return make_maps(range(EVOLUTION_SEEDS, EVOLUTION_SEEDS + VALIDATION * plan.maps), plan.chassis)


def begin(plan: Plan, validation: Maps) -> Evolution:
    islands = {name: [first_island(plan, name, number) for number in range(plan.islands)] for name in NETWORKS}
    return Evolution(plan=plan, lineages={name: _judge(own, None, validation) for name, own in islands.items()})


def advance(evolution: Evolution, validation: Maps, jobs: Workers) -> Evolution:
    """By one era. Each island has random numbers of its own, so the number of `jobs` changes nothing."""
    plan, islands = evolution.plan, []
    for name, lineage in evolution.lineages.items():
        genes = np.array(lineage.genes, np.float32)
        if evolution.eras:  # Each island's best joins the next one's parents.
            genes[:, 1:] = np.concatenate([np.roll(genes[:, :1], 1, axis=0), genes[:, 1:-1]], axis=1)
        islands += [Island(plan, name, number, own, evolution.eras) for number, own in enumerate(genes)]
    lived = list(in_parallel(live_an_era, islands, f"generation {evolution.eras * plan.era}: islands", jobs))
    lineages = {
        name: _judge([island for island in lived if island.network == name], before, validation)
        for name, before in evolution.lineages.items()
    }
    return Evolution(plan=plan, lineages=lineages)


def _judge(islands: list[Island], before: Lineage | None, validation: Maps) -> Lineage:
    """Tries each island's best few, and the mean of its parents, on the validation maps, and puts the winner first."""
    chassis, network = islands[0].plan.chassis, islands[0].network
    genes, best = np.array([island.genes for island in islands]), []
    for own in genes:
        own[CONTENDERS - 1] = own[: max(round(PARENTS * len(own)), 2)].mean(axis=0)  # It has no luck of its own.
        scores = fitness(network, own[:CONTENDERS], validation, np.arange(len(validation)), chassis).mean(axis=1)
        own[:CONTENDERS] = own[np.argsort(-scores, kind="stable")]
        best.append(float(scores.max()))
    champion = Agent(network=network, chassis=chassis, genes=genes[np.argmax(best), 0].tolist())
    if before and before.best >= max(best):
        champion = before.champion
    return Lineage(genes=genes.tolist(), champion=champion, fitness=[*(before.fitness if before else []), best])
