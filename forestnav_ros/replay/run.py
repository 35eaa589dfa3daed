"""Replays one recording into a run folder."""

import time
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from forestnav_ros.errors import InputError
from forestnav_ros.parameters import Parameters
from forestnav_ros.progress import track
from forestnav_ros.replay import report, run_report, terrain_log
from forestnav_ros.replay.folder import run_folder, write_summary
from forestnav_ros.replay.frame_table import FRAMES
from forestnav_ros.replay.inputs import open_recording, open_with_camera
from forestnav_ros.replay.recording import Choices, Recording
from forestnav_ros.replay.stack_run import StackRun
from forestnav_ros.replay.terrain_log import TerrainLog
from forestnav_ros.replay.trial import Trial, conditions_of, robot_of
from forestnav_ros.robot import Robot
from forestnav_ros.route.route import Route
from forestnav_ros.terrain.feel.window import NEEDS

FILES = (FRAMES, terrain_log.NAME, report.NAME)
NOT_REPLAYED = {
    *("camera", "encoders", "recorder", "indicator", "simulator"),
    *("nav2_inputs", "gps_gate", "row_planner", "back"),
}
Summary = dict[str, Any]


@dataclass(frozen=True)
class Setup:
    robot: Robot | None
    """None for the profile that a trial was recorded with, or else the shipped one."""
    parameters: Parameters
    choices: Choices
    compare: Path | None = None
    """A second steering model to score against the driver."""
    route: Route | None = None


def replay(path: Path, out: Path, setup: Setup, threads: int = 1) -> Summary:
    """Returns the summary. `threads` run the networks, and change no result."""
    opener, choices = open_with_camera if setup.compare else open_recording, setup.choices
    with (
        closing(opener(path, replace(choices, decisions=True, depth=True))) as recording,
        run_folder(out, "replay", FILES) as draft,
    ):
        if setup.route:
            recording.require_gps()
        began, conditions = time.perf_counter(), conditions_of(recording)
        robot, trial = setup.robot or robot_of(conditions), Trial(recording, conditions, setup.route)
        if "camera" in recording.sources:
            parameters = setup.parameters.changed({"pilot.preview": True})
            run = StackRun(recording, trial, robot, parameters, setup.route, setup.compare)
            figures, highlights = run.play(draft, threads), run.highlights
            used = parameters.model_dump(exclude=NOT_REPLAYED)
        else:
            figures, highlights = _without_camera(recording, trial, robot, setup.parameters, draft), None
            used = setup.parameters.model_dump(include={"terrain_feel"})
        figures |= {"replay_s": round(time.perf_counter() - began, 3), "robot": robot.model_dump(), "parameters": used}
        summary = write_summary(draft, "replay", {"input": str(path), **figures})
        run_report.write_run(draft, summary, highlights)
        unwritten = [name for name in FILES if not (draft / name).exists()]
    for name in unwritten:  # An earlier run's would pass for this one's.
        (out / name).unlink(missing_ok=True)
    return summary


def _without_camera(recording: Recording, trial: Trial, robot: Robot, parameters: Parameters, draft: Path) -> Summary:
    """The trial's figures and terrain by feel, which need no frames."""
    feel, duration, last = parameters.terrain_feel.load(robot), 0.0, float("inf")
    with closing(TerrainLog(draft, feel, robot)) as terrain:
        for now, reading in track(recording.events(), f"replaying {recording.path.name}", recording.event_count):
            trial.feed(reading, now)
            terrain.add(reading, now, feel.feed(reading, now))
            duration, last = duration + max(now - last, 0), now
    scored, felt = trial.figures(), terrain.figures(recording)
    if not (scored or felt):
        lacks = f"no camera pictures, no decisions, no track from odometry or GPS, and not {NEEDS}"
        raise InputError(f"{recording.path} has {lacks}. {' '.join(recording.notes)}")
    return {
        "frames": 0,
        "duration_s": felt["trace"]["seconds"] if felt else round(duration, 3),
        "driver": [],
        "trial": scored,
        "terrain": felt,
        "parts": [asdict(part) for part in recording.parts() if part.runs],
        "notes": [*recording.notes, "There are no camera pictures, so the pilot was not replayed."],
    }
