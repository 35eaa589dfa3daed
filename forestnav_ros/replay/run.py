"""Runs the stack over recordings, and writes a run folder for each."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from forestnav_ros.errors import FrameError, InputError
from forestnav_ros.parameters import Parameters
from forestnav_ros.pilot.readings import Decision
from forestnav_ros.progress import track
from forestnav_ros.replay import report
from forestnav_ros.replay.driver import Driver
from forestnav_ros.replay.folder import distinct, run_folder, write_summary
from forestnav_ros.replay.groups import compare_groups
from forestnav_ros.replay.highlights import Highlights, Moment, decision_row
from forestnav_ros.replay.inputs import open_with_camera
from forestnav_ros.replay.predict import frame_row
from forestnav_ros.replay.recording import Choices, Frame, Recording
from forestnav_ros.replay.stopwatch import Stopwatch
from forestnav_ros.replay.tally import Tally
from forestnav_ros.replay.trial import Trial, conditions_of
from forestnav_ros.replay.wheel_motion import read_motion
from forestnav_ros.robot import Robot, load_robot
from forestnav_ros.route.route import Route
from forestnav_ros.stack import Stack
from forestnav_ros.tables import Table


@dataclass(frozen=True)
class Setup:
    robot: Robot | None
    """None for the profile that a trial was recorded with, or else the shipped one."""
    parameters: Parameters
    choices: Choices
    compare: Path | None = None
    """A second steering model to score against the driver."""
    route: Route | None = None


def replay(path: Path, out: Path, setup: Setup) -> dict[str, Any]:
    """Returns the summary."""
    parameters = setup.parameters.changed({"pilot.preview": True})
    watch, tally, highlights = Stopwatch(), Tally(parameters.pilot.timeout), Highlights()
    with (
        closing(open_with_camera(path, replace(setup.choices, decisions=True))) as recording,
        run_folder(out, "replay", ["frames.csv", report.NAME]) as draft,
        closing(Table(draft / "frames.csv")) as table,
    ):
        if setup.route:
            recording.require_gps()
        conditions = conditions_of(recording)
        robot = setup.robot or (conditions.robot if conditions.trial else None) or load_robot()
        stack, trial = Stack(robot, parameters, watch.lap, setup.route), Trial(recording, conditions, setup.route)
        driver = Driver(read_motion(recording, robot.wheels), stack.classify, setup.compare)
        watch.restart()
        frames = _frames(recording, stack, tally, trial)
        for stamp, frame in track(frames, f"replaying {path.name}", recording.frame_count):
            watch.lap("reading")
            result = stack.step(frame.picture, stamp, frame.frame_id)
            tally.add(stamp, result)
            trial.replayed(stamp, result.decision)
            moment = Moment(tally.frames - 1, tally.elapsed, frame, result, driver.judge(stamp, frame.picture, result))
            row = frame_row(frame.file, result.steering, result.road)
            table.add({"time": f"{stamp:.6f}", **row, **decision_row(result.decision), **moment.beside})
            highlights.add(moment)
            watch.lap("report")
        if not tally.frames:
            raise InputError(f"no frame of {path} can be decoded: {tally.first_error or ' '.join(recording.notes)}")
        figures = {
            "input": str(path),
            **tally.figures(),
            "driver": driver.scores(),
            "trial": trial.figures(),
            "progress": asdict(stack.manager.progress) if stack.manager else None,
            "parts": [asdict(part) for part in recording.parts()],
            "notes": recording.notes + tally.notes(),
            "replay_s": round(watch.seconds, 3),
            "stage_ms": watch.milliseconds(),
            "robot": robot.model_dump(),
            "parameters": parameters.model_dump(
                include={"steering_classifier", "road_centre", "pilot", "waypoint_manager"}
            ),
        }
        summary = write_summary(draft, "replay", figures)
        report.write_run(draft, summary, highlights)
        return summary


def _frames(recording: Recording, stack: Stack, tally: Tally, trial: Trial) -> Iterator[tuple[float, Frame]]:
    """Feeds all else to the stack on the way."""
    for time, reading in recording.events():
        if isinstance(reading, FrameError):
            tally.drop(reading)
        elif isinstance(reading, Frame):
            stack.guide(time)
            if stack.pilot.inputs.problem(time):  # Live, the pilot's watchdog would have met this gap.
                trial.replayed(time, stack.pilot.decide(time))
            yield time, reading
        else:
            trial.feed(reading, time)
            if not isinstance(reading, Decision):
                stack.feed(reading, time)


def replay_all(paths: list[Path], out: Path, setup: Setup, group_by: str = "group") -> dict[str, Any]:
    """A subfolder for each recording and a page that compares them. One that fails is listed under `failed`."""
    runs, failed = {}, []
    inputs = {path.resolve() for path in paths}
    names = distinct([f"{name}-run" if (out / name).resolve() in inputs else name for name in map(_name, paths)])
    with run_folder(out, "replay of several", [report.NAME]) as draft:
        for path, name in zip(paths, names, strict=True):
            try:
                runs[name] = replay(path, out / name, setup)
            except InputError as error:
                failed.append(str(error))
        if not runs:
            raise InputError("\n".join(failed))
        for run in runs.values():
            (run["trial"] or {}).pop("map", None)  # It stays in the run's own summary.
        figures = {"runs": runs, "groups": compare_groups(runs, group_by), "failed": failed}
        summary = write_summary(draft, "replay of several", figures)
        report.write_comparison(draft, summary)
        return summary


def _name(path: Path) -> str:
    path = path.resolve()
    if path.name.lower() == "metadata.yaml":
        path = path.parent
    return (path.name if path.is_dir() else path.stem) or "input"
