"""The figures and the page of a simulated trial."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median
from typing import Any

import numpy as np

from forestnav_ros.field.score import Incident
from forestnav_ros.field.statistics import summarise
from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.replay import report
from forestnav_ros.replay.track_map import Area, Line, Map, Mark, draw_map
from forestnav_ros.sim.hills import hazard_outlines
from forestnav_ros.sim.world import World
from forestnav_ros.vision.pixels import Array

MOST_SHOWN = 30
Figures = Mapping[str, Any]


@dataclass(frozen=True)
class Run:
    figures: Figures
    drawing: dict[str, Any]
    stills: list[dict[str, object]]


def succeeded(run: Figures) -> bool:
    return bool(run["reached"] and not run["collisions"])


def overall(runs: Sequence[Figures]) -> dict[str, Any]:
    """The distance ratio is over the runs that reached the goal, since one that stops early would flatter it."""
    ratios = [run["distance_m"] / run["shortest_m"] for run in runs if run["reached"]]
    return {
        "succeeded": sum(map(succeeded, runs)),
        "mishaps": sum(bool(run.get("mishap")) for run in runs),
        "median_distance_ratio": round(median(ratios), 4) if ratios else None,
        **{name: summarise(run[name] for run in runs) for name in ("distance_m", "turning_rate", "lifts")},
        **({"coverage": round(mean(run["coverage"] for run in runs), 4)} if "coverage" in runs[0] else {}),
        "times_real_time": round(sum(run["duration_s"] for run in runs) / sum(run["cpu_s"] for run in runs), 1),
    }


def run_map(
    world: World, track: Array, shortest: Array, collisions: list[Odometry], incidents: list[Incident]
) -> dict[str, Any]:
    """`track` has rows of time, x and y."""

    def mark(kind: Any, time: float, note: str = "") -> Mark:
        _, x, y, *_ = track[min(int(np.searchsorted(track[:, 0], time)), len(track) - 1)]
        return Mark(kind=kind, x=x, y=y, note=note)

    lines = [
        Line(name="route", points=np.array([world.home, *world.via, world.goal]).tolist(), kind="route"),
        Line(name="shortest free path", points=shortest.tolist(), kind="faint"),
        Line(name="true track", points=track[:, 1:3].tolist()),
    ]
    marks = [mark("start", 0), mark("end", np.inf), *(mark(one.kind, one.time, one.reason) for one in incidents)]
    marks += [Mark(kind="collision", x=pose.x, y=pose.y) for pose in collisions]
    areas = [Area(kind=kind, points=outline.tolist()) for kind, outline in hazard_outlines(world.land)]
    return draw_map(Map(lines=lines, marks=marks, areas=areas, trunks=world.obstacles.circles()[:, :3].tolist()))


def write_report(folder: Path, summary: Figures, runs: Sequence[Run]) -> None:
    shown = sorted(runs, key=lambda run: succeeded(run.figures))[:MOST_SHOWN]
    report.write_page(folder, "simulated.html", title=f"{summary['scenario']}, simulated", trial=summary, shown=shown)
