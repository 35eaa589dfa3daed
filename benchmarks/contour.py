"""The figures of docs/contour.md. Exits non-zero on a miss.

Usage: python benchmarks/contour.py OUT [greedy] [evolve] [evaluate] [speed] [hills]

With no part named, it runs all, in about 20 minutes of CPU. Trials that OUT already holds are not run again.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import itertools
import shutil
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from statistics import median

import cv2
import numpy as np
from verdicts import Verdicts

from forestnav_ros.contour.agent import Agent, load_agent
from forestnav_ros.contour.baselines import Greedy
from forestnav_ros.contour.chassis import Chassis
from forestnav_ros.contour.genetics import Plan, fitness
from forestnav_ros.contour.scores import figures
from forestnav_ros.contour.settings import ContourSettings
from forestnav_ros.contour.stereo import Eye, match
from forestnav_ros.contour.walk import walk
from forestnav_ros.contour.world import make_maps
from forestnav_ros.offline import contour_runs
from forestnav_ros.parameters import Parameters
from forestnav_ros.replay.folder import read_summary
from forestnav_ros.robot import Robot
from forestnav_ros.sim.mishaps import mishap_of
from forestnav_ros.sim.simulator import Simulator
from forestnav_ros.sim.trial import Setup, trial
from forestnav_ros.vision.depth import Depth

MAPS, WORLDS, TUNING = range(500), range(30), range(500_000, 502_000)
MORE_MAPS, GENERATIONS = range(700_000, 705_000), 300
Targets = dict[str, bool]


def greedy(out: Path) -> Targets:
    chassis = Chassis()
    maps, rates = make_maps(TUNING, chassis), {}
    for weights in itertools.product((0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.7), (0, 0.05, 0.1, 0.2)):
        rates[Greedy(chassis, *weights)] = walk(
            Greedy(chassis, *weights), maps, np.arange(len(maps)), chassis
        ).reached.mean()
    best = max(rates, key=rates.__getitem__)
    print(f"the best greedy rule: {best.for_keeping_on=}, {best.for_energy=}, success {rates[best]:.3f}")
    return {"the greedy baseline is the best of its kind": best == Greedy(chassis)}


def evaluate(out: Path, agent: Agent | None = None, name: str = "shipped") -> Targets:
    summary = contour_runs.evaluate(agent or load_agent(), MAPS, out / name)
    print(f"{name}: the straight line is blocked on {summary['straight_blocked']:.0%}; {summary['learned_limits']}")
    print("\n".join(f"  {method}: {own}" for method, own in summary["methods"].items()))
    if not agent:
        print("  on 5,000 other maps:", contour_runs.evaluate(load_agent(), MORE_MAPS, out / "more")["methods"])
    rivals = (summary["methods"][rival]["success_rate"] for rival in ("greedy", "straight"))
    return {
        f"{name}: success of 0.90": summary["success_rate"] >= 0.9,
        f"{name}: water or a fall within 0.01": summary["hazard_rate"] <= 0.01,
        f"{name}: energy within 1.25": summary["energy_ratio"] <= 1.25,
        f"{name}: beats both baselines": summary["success_rate"] > max(rivals),
    }


def evolve(out: Path) -> Targets:
    shutil.rmtree(folder := out / "evolution", ignore_errors=True)
    began = sum(os.times()[:4])
    for summary in contour_runs.evolve(Plan(), GENERATIONS, folder):
        seconds = sum(os.times()[:4]) - began
        print(
            f"generation {summary['generations']}, {seconds:.0f} CPU s:",
            summary["methods"]["convolutional"],
            flush=True,
        )
    dense, maps = load_agent(folder / "dense.json"), make_maps(MAPS, Chassis())
    print("dense:", figures(walk(dense.policy, maps, np.arange(len(maps)), dense.chassis)))
    return {"evolved in 10 minutes, even on one core": seconds < 600, **evaluate(out, load_agent(folder), "evolved")}


def milliseconds(work: Callable[[], object], count: int) -> float:
    """The median CPU time."""
    times = [time.process_time()] + [(work(), time.process_time())[1] for _ in range(count)]
    return 1000 * float(np.median(np.diff(times)))


def speed(out: Path) -> Targets:
    cv2.setNumThreads(1)
    agent, maps = load_agent(), make_maps(TUNING[:96], Chassis())
    genes, everywhere = np.array([agent.genes] * 32, np.float32), np.arange(len(maps))
    together = milliseconds(lambda: fitness(agent.network, genes, maps, everywhere, agent.chassis), 9)
    alone = len(genes) * milliseconds(
        lambda: [walk(agent.policy, maps, n, agent.chassis) for n in everywhere[:, None]], 3
    )
    print(f"a generation: {together:.0f} ms at once, {alone:.0f} ms a walk at a time")

    with closing(Simulator("hills", TUNING[0], Robot(), 1280)) as simulator:
        readings, picture, metres = simulator.tick(), simulator.frame(), simulator.camera.depth()
        lens = simulator.camera.lens
    for size in ((256, 192), (640, 480), (1280, 960)):
        adviser = ContourSettings().load(Robot())
        depth, left = Depth(cv2.resize(metres, size, interpolation=cv2.INTER_NEAREST)), cv2.resize(picture, size)
        adviser.look(depth, 0)
        for reading in readings:
            adviser.feed(reading, 0)
        pair = left, np.roll(left, -size[0] // 20, axis=1), *(Eye(lens, lens, (*np.eye(3).flat,), b) for b in (0, 0.06))
        looking = milliseconds(lambda: adviser.look(depth, 0), 50)  # noqa: B023
        matching = milliseconds(lambda: match(*pair), 20)  # noqa: B023
        print(f"{size}: {looking:.1f} ms from depth to hazards, and {matching:.1f} ms more from a stereo pair")
    return {"a population at once is twice as fast": 2 * together <= alone}


def hills(out: Path) -> Targets:
    mishaps, arrivals = {}, {}
    for name, enabled in (("with", True), ("without", False)):
        setup, folder = (
            Setup("hills", Robot(), Parameters().changed({"contour.enabled": enabled})),
            out / f"hills-{name}",
        )
        runs = (read_summary(folder) or trial(setup, WORLDS, folder))["runs"]
        kinds = Counter(filter(None, (mishap_of(run["ending"]) for run in runs)))
        mishaps[name], arrivals[name] = kinds.total(), sum(run["reached"] for run in runs)
        ratios = [run["distance_m"] / run["shortest_m"] for run in runs if run["reached"]]
        print(
            f"{name} depth: {arrivals[name]} of {len(runs)} reach the goal, at {median(ratios or [np.nan]):.2f}× the",
            f"straight way; {dict(kinds)}; {sum(bool(run['collisions']) for run in runs)} hit a trunk;",
            dict(Counter(run["ending"] for run in runs)),
        )
    return {
        "depth halves the runs that end tipped, stuck or in water": mishaps["with"] <= mishaps["without"] / 2,
        "and more reach the goal": arrivals["with"] > arrivals["without"],
    }


def main(out: Path, *names: str) -> int:
    parts = {part.__name__: part for part in (greedy, evolve, evaluate, speed, hills)}
    met = {target: held for name in names or parts for target, held in parts[name](out).items()}
    return not Verdicts().of(met)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), *sys.argv[2:]))
