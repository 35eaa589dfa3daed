"""The closed-loop figures: our stack against the paper's method and a blind rover, and terrain on against off.

Usage: python benchmarks/trials.py OUT [PAPER_NETWORK.tflite]

It takes over an hour on two cores. Trials that OUT already holds are not run again. Without a network of the paper's,
its method is run with ours alone.
"""

import sys
from pathlib import Path
from statistics import fmean, median

import numpy as np
from verdicts import Verdicts

from forestnav_ros.parameters import Parameters
from forestnav_ros.replay.folder import read_summary
from forestnav_ros.robot import Robot
from forestnav_ros.sim.land import Ground
from forestnav_ros.sim.scenarios import make_world
from forestnav_ros.sim.trial import Setup, trial
from forestnav_ros.sim.trial_report import overall

SCENARIOS, SEEDS, PATCHWORK_SEEDS = ("trail", "site-a", "site-b"), range(30), range(10)
DRIVEN, PUSHED = Robot(), Robot(platform="pushed")


def runs_of(folder: Path, setup: Setup, seeds: range) -> list[dict]:
    return (read_summary(folder) or trial(setup, seeds, folder))["runs"]


def measure(out: Path, name: str, robot: Robot, method: str, parameters: Parameters) -> dict:
    by_scenario = [runs_of(out / name / s, Setup(s, robot, parameters, method), SEEDS) for s in SCENARIOS]
    runs = [run for scenario in by_scenario for run in scenario]
    figures, rates = overall(runs), [run["turning_rate"] for run in runs if run["reached"]]
    print(
        f"{name}: {figures['succeeded']} of {len(runs)} reach the goal with no collision",
        f"({', '.join(str(overall(scenario)['succeeded']) for scenario in by_scenario)});",
        f"distance ratio {figures['median_distance_ratio']}; {figures['times_real_time']}× real time;",
        "turning rate {mean:.2f} ± {sd:.2f},".format(**figures["turning_rate"]),
        f"and {median(rates or [np.nan]):.2f} as the median of the {len(rates)} that arrive",
        flush=True,
    )
    return {**figures, "failed": len(runs) - figures["succeeded"], "count": len(runs)}


def on_bad_ground(folder: Path, enabled: bool) -> tuple[float, float]:
    """Mean metres on stones and mud, and mean seconds."""
    parameters = Parameters().changed({"terrain_sight.enabled": enabled})
    runs, metres = runs_of(folder, Setup("patchwork", DRIVEN, parameters), PATCHWORK_SEEDS), []
    for seed in PATCHWORK_SEEDS:
        track = np.loadtxt(folder / str(seed) / "track.csv", delimiter=",", skiprows=1, usecols=(1, 2))
        bad = np.isin(make_world("patchwork", seed).land.ground(track[1:]), (Ground.STONES, Ground.MUD))
        metres.append(np.hypot(*np.diff(track, axis=0).T)[bad].sum())
    seconds = fmean(run["duration_s"] for run in runs)
    print(f"{folder.name}: {overall(runs)['succeeded']} succeed; {fmean(metres):.1f} m on bad ground; {seconds:.0f} s")
    return fmean(metres), seconds


def main(out: Path, paper_network: str | None = None) -> int:
    shipped = Parameters()
    driven = measure(out, "driven", DRIVEN, "ours", shipped)
    blind = measure(out, "blind", DRIVEN, "blind", shipped)
    papers = [measure(out, "paper-with-our-network", PUSHED, "paper", shipped)]
    if paper_network:
        theirs = shipped.changed({"steering_classifier.model": paper_network})
        papers.append(measure(out, "paper", PUSHED, "paper", theirs))
    on, off = (on_bad_ground(out / f"terrain-{name}", name == "on") for name in ("on", "off"))
    pushed = measure(out, "pushed", PUSHED, "ours", shipped)

    met = {
        "95% of the runs succeed": driven["succeeded"] >= 0.95 * driven["count"],
        "the median distance is within 1.15 of the shortest": driven["median_distance_ratio"] <= 1.15,
        "5× real time": driven["times_real_time"] >= 5,
        "the blind rover fails most runs": blind["failed"] > blind["count"] / 2,
        "half the paper's failures": max(driven["failed"], pushed["failed"]) <= min(p["failed"] for p in papers) / 2,
        "half its turning rate": pushed["turning_rate"]["mean"] <= min(p["turning_rate"]["mean"] for p in papers) / 2,
        "terrain halves the distance on bad ground": on[0] <= off[0] / 2,
        "in at most 1.25× the time": on[1] <= 1.25 * off[1],
    }
    return not Verdicts().of(met)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), *sys.argv[2:]))
