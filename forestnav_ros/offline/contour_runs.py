"""`forestnav contour evolve` and `evaluate`, and their run folders."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from forestnav_ros.contour import agent as agents
from forestnav_ros.contour.evolution import Evolution, advance, begin, validation_maps
from forestnav_ros.contour.genetics import Plan
from forestnav_ros.contour.networks import NETWORKS
from forestnav_ros.contour.scores import figures, limits, walk_all
from forestnav_ros.contour.world import Maps, make_maps
from forestnav_ros.errors import InputError
from forestnav_ros.files import write_whole
from forestnav_ros.offline.contour_report import draw_fitness, draw_walks
from forestnav_ros.offline.resuming import check_same_plan, read_state
from forestnav_ros.progress import track
from forestnav_ros.replay import report
from forestnav_ros.replay.folder import run_folder, write_summary
from forestnav_ros.tables import write_table
from forestnav_ros.workers import Workers

STATE, FITNESS, WALKS = "evolution.json", "fitness.csv", "walks.csv"
MODELS = [agents.NAME, *(f"{name}.json" for name in NETWORKS)]
Summary = dict[str, Any]


def evolve(plan: Plan, generations: int, out: Path, jobs: Workers = None) -> Iterator[Summary]:
    """Yields the summary each time that `out` is written, which is after every era. It takes up what `out` holds."""
    evolution, validation, eras = _resumed(plan, out), None, math.ceil(generations / plan.era)
    while True:
        with run_folder(out, "contour evolve", [STATE, *MODELS, FITNESS, report.NAME]) as draft:
            validation = validation or validation_maps(plan)
            evolution = evolution or begin(plan, validation)
            if evolution.eras < eras:
                evolution = advance(evolution, validation, jobs)
            summary = _write_evolution(draft, evolution, validation)
        yield summary
        if evolution.eras >= eras:
            return


def _resumed(plan: Plan, out: Path) -> Evolution | None:
    if not (path := out / STATE).is_file():
        if kept := next((out / name for name in MODELS if (out / name).exists()), None):
            raise InputError(f"{kept} would be overwritten; choose another --out")
        return None
    evolution = read_state(Evolution, path)
    check_same_plan(out, evolution.plan, plan, lambda name: f"--{name.removesuffix('_deg')}")
    return evolution


def _write_evolution(folder: Path, evolution: Evolution, validation: Maps) -> Summary:
    plan, champions = evolution.plan, {name: own.champion for name, own in evolution.lineages.items()}
    write_whole(folder / STATE, evolution.model_dump_json())
    for name, agent in zip(MODELS, [evolution.champion, *map(champions.__getitem__, NETWORKS)], strict=True):
        write_whole(folder / name, agent.model_dump_json(indent=1) + "\n")
    write_table(
        folder / FITNESS,
        (
            {"network": name, "generation": era * plan.era, "island": island, "fitness": fitness}
            for name, lineage in evolution.lineages.items()
            for era, islands in enumerate(lineage.fitness)
            for island, fitness in enumerate(islands)
        ),
    )
    walks = walk_all(champions, validation)
    methods = {name: figures(own) for name, own in walks.items()}
    values = {
        **_about(evolution.champion, validation),
        "generations": evolution.eras * plan.era,
        "plan": plan.model_dump(exclude={"chassis"}),
        "methods": methods,
    }
    summary = write_summary(folder, "contour evolve", values)
    plots = {"plot": draw_fitness(evolution, methods["greedy"]["fitness"] or 0), "shown": draw_walks(validation, walks)}
    report.write_page(folder, "contour.html", title="Contour evolution", run=summary, **plots)
    return summary


def evaluate(agent: agents.Agent, seeds: range, out: Path) -> Summary:
    """On maps for the chassis that the agent was evolved for."""
    with run_folder(out, "contour evaluate", [WALKS, report.NAME]) as draft:
        maps = make_maps(track(seeds, "maps", len(seeds)), agent.chassis)
        walks = walk_all({"agent": agent}, maps)
        write_table(
            draft / WALKS,
            (
                {
                    "seed": seed,
                    "method": name,
                    "straight_blocked": int(maps.blocked[row]),
                    "reached": int(own.reached[row]),
                    "hazard": int(own.hazard[row]),
                    "energy_ratio": float(own.energy_ratio[row]) if own.reached[row] else None,
                }
                for row, seed in enumerate(seeds)
                for name, own in walks.items()
            ),
        )
        methods = {name: figures(own) for name, own in walks.items()}
        values = {**methods["agent"], **_about(agent, maps), "seeds": [seeds[0], seeds[-1]], "methods": methods}
        summary = write_summary(draft, "contour evaluate", values)
        shown = draw_walks(maps, walks, seeds)
        report.write_page(draft, "contour.html", title="Contour agent", run=summary, plot=None, shown=shown)
    return summary


def _about(agent: agents.Agent, maps: Maps) -> Summary:
    return {
        "simulated": True,
        "maps": len(maps),
        "straight_blocked": round(float(maps.blocked.mean()), 4),
        "network": agent.network,
        "chassis": agent.chassis.model_dump(),
        "learned_limits": limits(agent),
    }
