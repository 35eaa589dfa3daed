"""Runs the stack over a recording, and writes a run folder."""

import math
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from forestnav_ros.errors import FrameError, InputError
from forestnav_ros.hardware.conditions import Conditions
from forestnav_ros.parameters import Parameters
from forestnav_ros.pilot.readings import Decision
from forestnav_ros.progress import track
from forestnav_ros.replay import report, terrain_log
from forestnav_ros.replay.driver import Driver
from forestnav_ros.replay.folder import run_folder, write_summary
from forestnav_ros.replay.highlights import Highlights, Moment, decision_row
from forestnav_ros.replay.inputs import open_with_camera
from forestnav_ros.replay.predict import frame_row
from forestnav_ros.replay.recording import Choices, Frame, Recording
from forestnav_ros.replay.stopwatch import Stopwatch
from forestnav_ros.replay.tally import Tally
from forestnav_ros.replay.terrain_log import TerrainLog
from forestnav_ros.replay.trial import Trial, conditions_of, robot_of
from forestnav_ros.replay.wheel_motion import read_motion
from forestnav_ros.robot import Robot
from forestnav_ros.route.route import Route
from forestnav_ros.stack import Result, Stack
from forestnav_ros.tables import Table
from forestnav_ros.terrain.feel.window import NEEDS
from forestnav_ros.vision.depth import Depth

FRAMES = "frames.csv"
NOT_REPLAYED = {
    "camera",
    "encoders",
    "recorder",
    "indicator",
    "simulator",
    "nav2_inputs",
    "gps_gate",
    "row_planner",
    "back",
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


def replay(path: Path, out: Path, setup: Setup) -> Summary:
    """Returns the summary."""
    setup = replace(setup, parameters=setup.parameters.changed({"pilot.preview": True}))
    choices, needs_camera = replace(setup.choices, decisions=True, depth=True), setup.route or setup.compare
    with (
        closing(open_with_camera(path, choices, or_imu=not needs_camera)) as recording,
        run_folder(out, "replay", [FRAMES, terrain_log.NAME, report.NAME]) as draft,
    ):
        conditions = conditions_of(recording)
        robot = setup.robot or robot_of(conditions)
        if "camera" in recording.sources:
            summary = _replay_stack(recording, draft, setup, robot, conditions)
        else:
            summary = _replay_feel(recording, draft, setup, robot)
        unwritten = [name for name in (FRAMES, terrain_log.NAME) if not (draft / name).exists()]
    for name in unwritten:  # An earlier run's would pass for this one's.
        (out / name).unlink(missing_ok=True)
    return summary


def _replay_stack(recording: Recording, draft: Path, setup: Setup, robot: Robot, conditions: Conditions) -> Summary:
    if setup.route:
        recording.require_gps()
    path, watch, tally, highlights = recording.path, Stopwatch(), Tally(setup.parameters.pilot.timeout), Highlights()
    stack, trial = Stack(robot, setup.parameters, watch.lap, setup.route), Trial(recording, conditions, setup.route)
    driver = Driver(read_motion(recording, robot.wheels), stack.classify, setup.compare)
    with closing(Table(draft / FRAMES)) as table, closing(TerrainLog(draft, stack.feel, robot)) as terrain:
        watch.restart()
        frames = _frames(recording, stack, tally, trial, terrain)
        for stamp, frame in track(frames, f"replaying {path.name}", recording.frame_count):
            watch.lap("reading")
            result = stack.step(frame.picture, stamp, frame.frame_id)
            tally.add(stamp, result)
            trial.replayed(stamp, result.decision)
            moment = Moment(tally.frames - 1, tally.elapsed, frame, result, driver.judge(stamp, frame.picture, result))
            row = frame_row(frame.file, result.steering, result.road)
            decided = decision_row(result.decision) | (_contour_row(result) if "depth" in recording.sources else {})
            table.add({"time": f"{stamp:.6f}", **row, **decided, **moment.beside})
            highlights.add(moment)
            watch.lap("report")
    if not tally.frames:
        raise InputError(f"no frame of {path} can be decoded: {tally.first_error or ' '.join(recording.notes)}")
    figures = {
        "input": str(path),
        **tally.figures(),
        "driver": driver.scores(),
        "trial": trial.figures(),
        "terrain": terrain.figures(recording),
        "progress": asdict(stack.manager.progress) if stack.manager else None,
        "parts": [asdict(part) for part in recording.parts()],
        "notes": recording.notes + tally.notes(),
        "replay_s": round(watch.seconds, 3),
        "stage_ms": watch.milliseconds(),
        "robot": robot.model_dump(),
        "parameters": setup.parameters.model_dump(exclude=NOT_REPLAYED),
    }
    summary = write_summary(draft, "replay", figures)
    report.write_run(draft, summary, highlights)
    return summary


def _contour_row(result: Result) -> dict[str, object]:
    bearing = result.contour.bearing if result.contour else None
    return {"contour_deg": None if bearing is None else round(math.degrees(bearing))}


def _replay_feel(recording: Recording, draft: Path, setup: Setup, robot: Robot) -> Summary:
    """Of a bag with no camera."""
    feel, watch = setup.parameters.terrain_feel.load(robot), Stopwatch()
    with closing(TerrainLog(draft, feel, robot)) as terrain:
        for time, reading in track(recording.events(), f"replaying {recording.path.name}", recording.event_count):
            terrain.add(reading, time, feel.feed(reading, time))
    watch.lap("terrain by feel")
    if not (felt := terrain.figures(recording)):
        raise InputError(f"{recording.path} has no camera pictures, and {NEEDS} is missing too")
    figures = {
        "input": str(recording.path),
        "frames": 0,
        "duration_s": felt["trace"]["seconds"],
        "driver": [],
        "trial": None,
        "terrain": felt,
        "parts": [asdict(part) for part in recording.parts() if part.runs],
        "notes": [*recording.notes, "There are no camera pictures, so only terrain by feel ran."],
        "replay_s": round(watch.seconds, 3),
        "robot": robot.model_dump(),
        "parameters": setup.parameters.model_dump(include={"terrain_feel"}),
    }
    summary = write_summary(draft, "replay", figures)
    report.write_terrain_run(draft, summary)
    return summary


def _frames(
    recording: Recording, stack: Stack, tally: Tally, trial: Trial, terrain: TerrainLog
) -> Iterator[tuple[float, Frame]]:
    """Feeds all else to the stack on the way."""
    for time, reading in recording.events():
        if isinstance(reading, FrameError):
            tally.drop(reading)
        elif isinstance(reading, Frame):
            stack.guide(time)
            if stack.pilot.inputs.problem(time):  # Live, the pilot's watchdog would have met this gap.
                trial.replayed(time, stack.pilot.decide(time))
            yield time, reading
        elif isinstance(reading, Depth):
            stack.feed(reading, time)
        else:
            trial.feed(reading, time)
            if not isinstance(reading, Decision):
                stack.feed(reading, time)
                terrain.add(reading, time, stack.felt)
