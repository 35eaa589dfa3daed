"""A recording as a trial: its figures, its conditions and its map."""

from typing import Any

import numpy as np

from forestnav_ros.errors import SettingsError
from forestnav_ros.field.score import TrialScore
from forestnav_ros.field.track import Place, TrackLog, thinned
from forestnav_ros.hardware.conditions import Conditions, read_conditions
from forestnav_ros.pilot.readings import Decision, Odometry
from forestnav_ros.replay.recording import Recording
from forestnav_ros.replay.track_map import MOST_MARKS, Line, Map, Mark, end_marks
from forestnav_ros.robot import Robot, load_robot
from forestnav_ros.route.geo import LocalFrame
from forestnav_ros.route.readings import Fix
from forestnav_ros.route.route import Route
from forestnav_ros.vision.pixels import Array


def conditions_of(recording: Recording) -> Conditions:
    try:
        return read_conditions(recording.path)
    except SettingsError as error:
        recording.notes.append(f"The conditions are left out: {error}.")
        return Conditions()


def robot_of(conditions: Conditions) -> Robot:
    """The profile that a trial was recorded with, or else the shipped one."""
    return (conditions.robot if conditions.trial else None) or load_robot()


class Trial:
    """Scores the recorded decisions, which are what happened; without any the replayed ones; or else the motion."""

    def __init__(self, recording: Recording, conditions: Conditions, route: Route | None) -> None:
        self._conditions, self._route = conditions, route or conditions.route
        sources = recording.sources
        self._decisions = "recorded" if "decisions" in sources else "replayed" if "camera" in sources else "none"
        self._score, self._log, self._places = TrialScore(), TrackLog(), list[Place]()
        self._pose: Odometry | None = None

    def feed(self, reading: object, time: float) -> None:
        match reading:
            case Odometry():
                self._pose = reading
                self._log.add_pose(time, reading)
                if self._decisions == "none":
                    self._score.add_motion(time, reading)
            case Fix():
                self._log.add_fix(time, reading)
            case Decision():
                self._add(time, reading)

    def replayed(self, time: float, decision: Decision) -> None:
        if self._decisions == "replayed":
            self._add(time, decision)

    def _add(self, time: float, decision: Decision) -> None:
        self._score.add(time, decision, self._pose)
        self._places += [self._log.place] * (len(self._score.incidents) - len(self._places))

    def figures(self) -> dict[str, Any] | None:
        """None for a recording that shows neither where the rover went nor what it decided."""
        drawn = self._map()
        if self._decisions != "recorded" and not drawn:
            return None
        if self._decisions == "none" and drawn and len(drawn.lines[-1].points) < 2:
            return None
        return {
            "decisions": self._decisions,
            **self._score.figures(),
            **dict.fromkeys(self._unknown()),
            "conditions": self._conditions.model_dump(include={"group", "site", "weather", "time_of_day", "started"}),
            "map": drawn.model_dump() if drawn else None,
        }

    def _unknown(self) -> list[str]:
        """The figures that motion alone cannot give."""
        return [] if self._decisions != "none" else ["lifts", "stops"] + ([] if self._pose else ["duration_s"])

    def _map(self) -> Map | None:
        if not (track := self._log.track(self._places)):
            return None
        lines = [_line("GPS fixes", track.gps, "faint")] if len(track.gps) else []
        if self._route and track.frame:
            lines += _route_lines(self._route, track.frame)
        lines.append(line := _line(f"track, from {track.source}", track.points, "track"))
        marks = end_marks(line.points)
        for number in thinned(np.arange(len(self._places)), MOST_MARKS - len(marks)):
            incident, (x, y) = self._score.incidents[number], track.places[number].round(2)
            marks.append(Mark(kind=incident.kind, x=x, y=y, note=incident.reason))
        origin = (track.frame.lat, track.frame.lon) if track.frame else None
        return Map(lines=lines, marks=marks, origin=origin, north_up=origin is not None)


def _route_lines(route: Route, frame: LocalFrame) -> list[Line]:
    degrees = (thinned(np.array([(point.lat, point.lon) for point in track])) for track in route.tracks if track)
    return [_line("route", np.column_stack(frame.to_metres(*points.T)), "route") for points in degrees]


def _line(name: str, points: Array, kind: Any) -> Line:
    return Line(name=name, points=points.round(2).tolist(), kind=kind)
