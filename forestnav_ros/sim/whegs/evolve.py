"""Evolves a back in rounds. The run folder is whole after each, and a later call goes on from it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from forestnav_ros.files import write_whole
from forestnav_ros.offline.resuming import check_same_plan, read_state
from forestnav_ros.replay import report
from forestnav_ros.replay.folder import SUMMARY, read_summary, run_folder, write_summary
from forestnav_ros.sim.settings import TRAINING_SEEDS
from forestnav_ros.sim.whegs.course import Ending, course_for
from forestnav_ros.whegs.chassis import Chassis
from forestnav_ros.whegs.climbers import Climber, Trial, climb, newcomer, survivors
from forestnav_ros.whegs.controller import FILE, Controller, Genes
from forestnav_ros.workers import Workers, in_parallel

COMMAND = "whegs evolve"
PARTIAL_CREDIT = 0.4
JUDGING, FINAL = 2, 6
"""A round's climbers are ranked on this many times their trials, and the last round's once more on this many."""


class Ground(NamedTuple):
    heights: tuple[float, float]
    """As shares of the wheelbase."""
    travel_cost: float
    tilt_cost: float
    """Both are for each radian."""


STEPS, BUMPS = Ground((0.15, 0.56), 0.005, 0.0), Ground((0.01, 0.08), 0.05, 0.5)
"""Without bumps, a back evolves that thrashes on level ground, or rides with its rear in the air."""


class Plan(BaseModel, frozen=True):
    chassis: Chassis
    seed: int
    climbers: int
    mutations: int
    trials: int


class State(BaseModel):
    plan: Plan
    population: list[Climber] = []
    fitness: list[list[float]] = []
    """Of each climber after each round."""


def evolve(plan: Plan, rounds: int, out: Path, jobs: Workers, tell: Callable[[str], object]) -> Climber:
    state = _resumed(plan, out)
    _save(state, out)
    for number in range(len(state.fitness), rounds):
        starts = list(enumerate(survivors(state.population) or [None] * plan.climbers))
        state.population = list(in_parallel(partial(_round, plan, number), starts, f"round {number + 1}", jobs))
        state.fitness.append([climber.fitness for climber in state.population])
        _save(state, out)
        tell(f"round {number + 1} of {rounds}: the best fitness is {max(state.fitness[-1]):.2f}")
    final = partial(_judge, plan, FINAL * plan.trials, (plan.seed, len(state.fitness), 0))
    finalists = in_parallel(final, [climber.genes for climber in state.population], "finalists", jobs)
    _save(state, out, champion := max(finalists, key=lambda climber: climber.fitness))
    return champion


def _round(plan: Plan, number: int, start: tuple[int, Genes | None]) -> Climber:
    """Its chances come from the seed, the round and its place alone, whichever process runs it."""
    place, genes = start
    rng = np.random.default_rng((plan.seed, number, 2 + place))
    trials = _trials(plan.chassis, plan.trials, rng)
    genes = climb(genes, trials, plan.mutations, rng) if genes else newcomer(trials, 1 + plan.mutations, rng)
    return _judge(plan, JUDGING * plan.trials, (plan.seed, number, 1), genes)


def _judge(plan: Plan, count: int, seed: tuple[int, ...], genes: Genes) -> Climber:
    trials = _trials(plan.chassis, count, np.random.default_rng(seed))
    return Climber(genes, round(fmean(trial(genes) for trial in trials), 4))


def _trials(chassis: Chassis, count: int, rng: np.random.Generator) -> list[Trial]:
    """Spread over all the heights. Bumps come first, since they soonest show up a bad mutation."""
    trials: list[Trial] = []
    for ground, number in ((BUMPS, count // 4), (STEPS, count - count // 4)):
        for place in rng.permutation(number):
            share = float(np.interp(place + rng.random(), (0, number), ground.heights))
            height, seed = share * (chassis.front_length + chassis.rear_length), int(rng.integers(TRAINING_SEEDS))
            trials.append(partial(_score, chassis, ground, height, TRAINING_SEEDS + seed))
    return trials


def _score(chassis: Chassis, ground: Ground, height: float, seed: int, genes: Genes) -> float:
    attempt = course_for(chassis).attempt(genes, height, seed, hasty=True)
    credit = 1.0 if attempt.ending is Ending.CLEARED else PARTIAL_CREDIT * attempt.progress
    return credit - ground.travel_cost * attempt.travel - ground.tilt_cost * attempt.tilt


def _resumed(plan: Plan, out: Path) -> State:
    """A run that finished no round binds to no plan."""
    if read_summary(out).get("command") != COMMAND or not (state := read_state(State, out / SUMMARY)).fitness:
        return State(plan=plan)
    check_same_plan(out, state.plan, plan)
    return state


def _save(state: State, out: Path, champion: Climber | None = None) -> None:
    with run_folder(out, COMMAND, (FILE, report.NAME)) as draft:
        if champion:
            controller = Controller(chassis=state.plan.chassis, genes=champion.genes)
            write_whole(draft / FILE, controller.model_dump_json(indent=2) + "\n")
        write_summary(draft, COMMAND, state.model_dump() | {"champion_fitness": champion and champion.fitness})
        report.write_page(draft, "whegs_evolve.html", title="Evolving a back", champion=champion, **dict(state))
