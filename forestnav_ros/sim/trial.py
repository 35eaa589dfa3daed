"""`forestnav trial`: closed-loop runs, each judged by the truth, in a run folder."""

import time
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from forestnav_ros.errors import InputError
from forestnav_ros.field.score import TrialScore
from forestnav_ros.parameters import Parameters
from forestnav_ros.replay import report
from forestnav_ros.replay.folder import read_summary, run_folder, write_summary
from forestnav_ros.robot import Robot
from forestnav_ros.sim.judge import judge, lane_coverage
from forestnav_ros.sim.loop import Loop
from forestnav_ros.sim.mishaps import mishap_of
from forestnav_ros.sim.obstacles import Kind
from forestnav_ros.sim.outputs import BagOutput, Output, Stills, VideoOutput
from forestnav_ros.sim.paths import length_of
from forestnav_ros.sim.scenarios import check_scenario
from forestnav_ros.sim.seed_store import SeedStore
from forestnav_ros.sim.settings import FRAME_WIDTH
from forestnav_ros.sim.simulator import Simulator
from forestnav_ros.sim.trial_report import Run, overall, run_map, write_report
from forestnav_ros.tables import write_table
from forestnav_ros.workers import Workers
from forestnav_ros.workers.fingerprint import fingerprint, model_files
from forestnav_ros.workers.finished import RECORD

COLUMNS = ("seed", "reached", "collisions", "distance_m", "shortest_m", "turning_rate", "lifts")
MORE_COLUMNS = ("duration_s", "stops", "ending")
PLANTATION_COLUMNS = ("coverage",)


@dataclass(frozen=True)
class Setup:
    scenario: str
    robot: Robot
    parameters: Parameters
    method: str = "ours"
    width: int = FRAME_WIDTH
    bag: bool = False
    depth: bool = False
    video: bool = False


def trial(setup: Setup, seeds: range, out: Path, jobs: Workers = None) -> dict[str, Any]:
    """Returns the summary. Seeds that `out` holds from the same setup, finished or interrupted, are not run again."""
    check_scenario(setup.scenario)
    models = model_files(setup.parameters.model_dump())
    store = SeedStore(out, fingerprint(setup, models), seeds)
    if bag := next((bag for bag in out.glob("*/bag") if bag.parent not in store.kept), None):
        raise InputError(f"{bag} is a recording, which is never overwritten; choose another --out")
    earlier = read_summary(out).get("runs", []) if read_summary(out).get("command") == "trial" else []
    with run_folder(out, "trial", [*map(str, seeds), "runs.csv", report.NAME]) as draft:
        runs = [Run(**run) for run in store.complete(partial(run_once, setup), setup.scenario, jobs, models)]
        columns = [name for name in COLUMNS + MORE_COLUMNS + PLANTATION_COLUMNS if name in runs[0].figures]
        write_table(draft / "runs.csv", ({name: run.figures[name] for name in columns} for run in runs))
        figures = {
            "simulated": True,
            "scenario": setup.scenario,
            "method": setup.method,
            **overall([run.figures for run in runs]),
            "runs": [run.figures for run in runs],
            "robot": setup.robot.model_dump(),
            "parameters": setup.parameters.model_dump(
                include={"steering_classifier", "road_centre", "contour", "pilot"}
            ),
        }
        summary = write_summary(draft, "trial", figures)
        write_report(draft, summary, runs)
        for folder in {out / str(int(run["seed"])) for run in earlier} - store.kept:
            _remove(folder)  # What is left of it would pass for this trial's.
        store.move_to(draft)
    return summary


def _remove(folder: Path) -> None:
    for name in ("track.csv", "trunks.csv", "video.mp4", RECORD):
        (folder / name).unlink(missing_ok=True)
    with suppress(OSError):  # It holds something of the user's.
        folder.rmdir()


def run_once(setup: Setup, out: Path, seed: int) -> Run:
    """Writes the truth, and whatever else is asked for, in a folder named after the seed."""
    began, score, stills = time.process_time(), TrialScore(), Stills()
    (folder := out / str(seed)).mkdir()
    with ExitStack() as cleanup:
        simulator = cleanup.enter_context(closing(Simulator(setup.scenario, seed, setup.robot, setup.width)))
        loop, world, start = (
            Loop(simulator, setup.parameters, setup.method, setup.bag or setup.video, setup.depth),
            simulator.world,
            simulator.physics.pose,
        )
        outputs: list[Output] = [stills]
        if setup.bag:
            outputs.append(cleanup.enter_context(closing(BagOutput(folder / "bag", loop, setup.method, setup.depth))))
        if setup.video:
            outputs.append(cleanup.enter_context(closing(VideoOutput(folder / "video.mp4", loop))))
        rows = [(0.0, start.x, start.y, start.yaw)]
        for step in loop:
            rows.append((step.time, step.truth.x, step.truth.y, step.truth.yaw))
            score.add(step.time, step.decision, step.truth)
            for output in outputs:
                output.add(step)

    track = np.array(rows)
    verdict, counted = judge(world, setup.robot, loop.top_speed, track[:, 1:3], simulator.time), score.figures()
    write_table(folder / "track.csv", (dict(zip(("time", "x", "y", "yaw"), row, strict=True)) for row in rows))
    circles = world.obstacles.circles().tolist()
    write_table(
        folder / "trunks.csv",
        ({"x": x, "y": y, "radius": r, "kind": Kind(int(k)).name.lower()} for x, y, r, k in circles),
    )
    figures = {
        "seed": seed,
        "reached": int(verdict.reached),
        "collisions": len(simulator.physics.collisions),
        "distance_m": round(verdict.distance, 3),
        "shortest_m": round(length_of(verdict.shortest), 3),
        **{name: counted[name] for name in ("turning_rate", "lifts", "stops", "stop_reasons", "actions")},
        **({"coverage": round(lane_coverage(world, track[:, 1:3]), 4)} if world.lanes else {}),
        "duration_s": simulator.time,
        "ending": loop.ending,
        "mishap": mishap_of(loop.ending),
        "cpu_s": round(time.process_time() - began, 2),
    }
    return Run(
        figures, run_map(world, track, verdict.shortest, simulator.physics.collisions, score.incidents), stills.few()
    )
