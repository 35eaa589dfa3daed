"""Follows a route, and gives the pilot its goal."""

import math
from dataclasses import dataclass

import numpy as np

from forestnav_ros.pilot.readings import Goal, Odometry
from forestnav_ros.robot import Robot
from forestnav_ros.route.geo import LocalFrame
from forestnav_ros.route.readings import Fix
from forestnav_ros.route.route import Route
from forestnav_ros.route.settings import RouteSettings
from forestnav_ros.vision.body import Imu


@dataclass(frozen=True)
class Progress:
    state: str
    reason: str
    target: int
    metres_left: float


class WaypointManager:
    def __init__(self, robot: Robot, settings: RouteSettings, route: Route) -> None:
        points = route.points + (route.points[-2::-1] if settings.round_trip else [])
        self._settings, self._frame = settings, LocalFrame(points[0].lat, points[0].lon)
        self._points = np.array([self._frame.to_metres(point.lat, point.lon) for point in points])
        self._at: tuple[float, float] | None = None
        self._yaw, self._target = 0.0, 0

    def feed(self, reading: object, now: float) -> None:
        if isinstance(reading, Fix) and reading.valid:
            self._at = self._frame.to_metres(reading.lat, reading.lon)
        elif isinstance(reading, Imu) and reading.orientation is not None:
            self._yaw = math.atan2(reading.orientation[1, 0], reading.orientation[0, 0])

    def goal(self, now: float) -> Goal | None:
        if not self._at:
            return None
        while not self.done and math.dist(self._at, self._points[self._target]) < self._settings.arrival:
            self._target += 1
        return Goal(0, 0) if self.done else Goal(*Odometry(*self._at, self._yaw).to_base(self._points[self._target]))

    @property
    def done(self) -> bool:
        return self._target == len(self._points)

    @property
    def position(self) -> tuple[float, float] | None:
        return self._frame.to_degrees(*self._at) if self._at else None

    @property
    def progress(self) -> Progress:
        return Progress("finished" if self.done else "following", "", self._target, 0.0)
