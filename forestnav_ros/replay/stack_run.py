"""One pass of the whole stack through a recording that has a camera."""

import math
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from forestnav_ros.errors import FrameError, InputError
from forestnav_ros.parameters import Parameters
from forestnav_ros.pilot.readings import Decision
from forestnav_ros.progress import track
from forestnav_ros.replay.agreement import Agreement
from forestnav_ros.replay.frame_table import FRAMES, decision_row, frame_row
from forestnav_ros.replay.highlights import Highlights, Moment
from forestnav_ros.replay.recording import Event, Frame, Recording
from forestnav_ros.replay.stopwatch import Stopwatch
from forestnav_ros.replay.tally import Tally
from forestnav_ros.replay.terrain_log import TerrainLog
from forestnav_ros.replay.trial import Trial
from forestnav_ros.replay.wheel_motion import read_motion
from forestnav_ros.robot import Robot
from forestnav_ros.route.route import Route
from forestnav_ros.stack import Glance, Stack
from forestnav_ros.tables import Table
from forestnav_ros.vision.depth import Depth
from forestnav_ros.workers.threads import ahead

LONGEST_STRETCH = 500


class StackRun:
    def __init__(
        self,
        recording: Recording,
        trial: Trial,
        robot: Robot,
        parameters: Parameters,
        route: Route | None,
        compare: Path | None,
    ) -> None:
        self._recording, self._trial, self._robot, self._parameters = recording, trial, robot, parameters
        self._watch, self._tally = Stopwatch(), Tally(parameters.pilot.timeout)
        self._stack = Stack(robot, parameters, self._watch.lap, route)
        self._agreement = Agreement(read_motion(recording, robot.wheels), self._stack.classify, compare)
        self.highlights = Highlights(recording.frame_count or 0)

    def play(self, folder: Path, threads: int) -> dict[str, Any]:
        """Writes the tables, and returns the figures."""
        recording, stack, tally = self._recording, self._stack, self._tally
        with (
            closing(Table(folder / FRAMES)) as table,
            closing(TerrainLog(folder, stack.feel, self._robot)) as terrain,
            closing(self._frames(terrain, threads)) as frames,
        ):
            for stamp, frame, glance in track(frames, f"replaying {recording.path.name}", recording.frame_count):
                table.add(self._step(stamp, frame, glance))
                self._watch.lap("report")
        if not tally.frames:
            cause = tally.first_error or " ".join(recording.notes)
            raise InputError(f"no frame of {recording.path} can be decoded: {cause}")
        return {
            **tally.figures(),
            "driver": self._agreement.scores(),
            "trial": self._trial.figures(),
            "terrain": terrain.figures(recording),
            "progress": asdict(stack.manager.progress) if stack.manager else None,
            "parts": [asdict(part) for part in recording.parts()],
            "notes": recording.notes + tally.notes(),
            "stage_ms": self._watch.milliseconds(),
        }

    def _frames(self, terrain: TerrainLog, threads: int) -> Generator[tuple[float, Frame, Glance], None, None]:
        """Each with what the networks, which run ahead, make of it. All else is fed to the stack on the way."""
        stacks = [self._stack, *(Stack(self._robot, self._parameters) for _ in range(threads - 1))]
        self._watch.restart()
        with closing(ahead([partial(_glance, s) for s in stacks], _stretches(self._recording.events()))) as stretches:
            for stretch, (glance, seconds) in stretches:
                for stamp, reading in stretch:
                    if isinstance(reading, Frame) and glance:
                        self._watch.lap("reading")
                        self._watch.add("networks", seconds)
                        yield stamp, reading, glance
                    else:
                        self._feed(reading, stamp, terrain)

    def _feed(self, reading: object, now: float, terrain: TerrainLog) -> None:
        if isinstance(reading, FrameError):
            self._tally.drop(reading)
            return
        self._trial.feed(reading, now)
        if not isinstance(reading, Decision):
            self._stack.feed(reading, now)
            terrain.add(reading, now, self._stack.felt)

    def _step(self, stamp: float, frame: Frame, glance: Glance) -> dict[str, object]:
        """Returns the frame's row."""
        stack, tally = self._stack, self._tally
        stack.guide(stamp)
        if stack.pilot.inputs.problem(stamp):  # Live, the pilot's watchdog would have met this gap.
            self._trial.replayed(stamp, stack.pilot.decide(stamp))
        result = stack.step(frame.picture, stamp, frame.frame_id, glance)
        tally.add(stamp, result)
        self._trial.replayed(stamp, result.decision)
        judged = self._agreement.judge(stamp, frame.picture, result)
        self.highlights.add(Moment(tally.frames - 1, tally.elapsed, frame, result, judged))
        row = frame_row(frame.file, result.steering, result.road) | decision_row(result.decision)
        if "depth" in self._recording.sources:
            bearing = result.contour.bearing if result.contour else None
            row["contour_deg"] = None if bearing is None else round(math.degrees(bearing))
        return {"time": f"{stamp:.6f}", **row, **judged}


def _stretches(events: Iterable[Event]) -> Iterator[list[Event]]:
    """Each ends with its only image, if it has one, so that a few of them take little memory."""
    stretch = []
    for event in events:
        stretch.append(event)
        if isinstance(event[1], Frame | Depth) or len(stretch) == LONGEST_STRETCH:
            yield stretch
            stretch = []
    if stretch:
        yield stretch


def _glance(stack: Stack, stretch: list[Event]) -> tuple[Glance | None, float]:
    """At the stretch's frame, with the CPU seconds that it took."""
    began, (_, last) = time.thread_time(), stretch[-1]
    return stack.glance(last.picture) if isinstance(last, Frame) else None, time.thread_time() - began
