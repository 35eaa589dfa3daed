"""A rover whose sensors drift, slip and drop out, for the waypoint manager to guide."""

import cmath
import math
import random
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.robot import Robot
from forestnav_ros.route.geo import LocalFrame
from forestnav_ros.route.manager import WaypointManager
from forestnav_ros.route.readings import NO_FIX, Fix
from forestnav_ros.route.route import Point, Route
from forestnav_ros.route.settings import RouteSettings
from forestnav_ros.vision.body import Imu

FRAME = LocalFrame(50.936648, -1.40122)
STEP_S = 0.2


def degrees(place):
    return tuple(map(float, FRAME.to_degrees(place.real, place.imag)))


def route(*tracks):
    return Route(tuple(tuple(Point(*degrees(place)) for place in track) for track in tracks))


def manage(places, robot=None, **settings):
    return WaypointManager(robot or Robot(), RouteSettings(**settings), route(places))


def imu(yaw, rate=0.0, frame=""):
    cos, sin = math.cos(yaw), math.sin(yaw)
    orientation = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
    return Imu(frame, orientation, np.array([0, 0, rate]), np.array([0, 0, 9.8]))


def stand_at(manager, place, now=0.0, yaw=0.0):
    for reading in (imu(yaw), Odometry(5, 5, 0), Fix(*degrees(place), 1.0)):
        manager.feed(reading, now)
    return manager.goal(now)


@dataclass
class Rover:
    manager: WaypointManager
    seed: int = 0
    place: complex = 0j
    yaw: float = 2.0
    drift_sigma: float = 1.0
    scatter: float = 0.0
    has_imu: bool = True
    has_gps: bool = True
    dropouts: bool = True
    compass_error: float = math.radians(4)
    gps_error: complex = 0j
    clock: float = 1000.0
    bush: tuple[complex, float] | None = None
    odometry: tuple[complex, float] = (0j, 0.0)
    steps: int = 0
    track: list = field(default_factory=list)
    goals: list = field(default_factory=list)

    def __post_init__(self):
        self.random = random.Random(self.seed)
        self.drift, self.rate = self.noise(self.drift_sigma), 0.0

    def noise(self, sigma):
        return complex(self.random.gauss(0, sigma), self.random.gauss(0, sigma))

    def sense(self):
        if self.has_imu:
            yaw = self.yaw + self.compass_error + self.random.gauss(0, 0.02)
            self.manager.feed(imu(yaw, self.rate + self.random.gauss(0.002, 0.005)), self.clock)
        self.manager.feed(Odometry(self.odometry[0].real, self.odometry[0].imag, self.odometry[1]), self.clock)
        if self.steps % 5 == 0:
            kept = math.exp(-1 / 60)
            self.drift = kept * self.drift + self.noise(self.drift_sigma * math.sqrt(1 - kept**2))
            lost = not self.has_gps or (self.dropouts and self.steps * STEP_S % 40 >= 30)
            place = self.place + self.drift + self.gps_error + self.noise(self.scatter)
            self.manager.feed(NO_FIX if lost else Fix(*degrees(place), 1.0), self.clock)

    def move(self, metres, turn):
        before = self.place
        self.place, self.yaw, self.rate = (
            before + cmath.rect(metres, self.yaw + turn / 2),
            self.yaw + turn,
            turn / STEP_S,
        )
        place, yaw = self.odometry
        turn = 1.08 * turn + self.random.gauss(0, 0.02 * math.sqrt(metres))
        self.odometry = place + cmath.rect(1.03 * metres, yaw + turn / 2), yaw + turn
        self.steps, self.clock = self.steps + 1, self.clock + STEP_S
        self.track.append(self.place)

    def steer(self, goal, road):
        """As the pilot does: along a road that leads toward the goal, round a bush, and otherwise at the goal."""
        wanted = self.yaw + goal.bearing
        if road and (along := road(self.place)) is not None and math.cos(along - wanted) > math.cos(math.radians(75)):
            wanted = along
        if self.bush and abs(inward := self.bush[0] - self.place) < self.bush[1]:
            wanted = cmath.phase(inward * 1j) if math.cos(cmath.phase(inward) - wanted) > 0 else wanted
        return math.remainder(wanted - self.yaw, math.tau)

    def drive(self, seconds=600.0, road=None):
        for _ in range(round(seconds / STEP_S)):
            self.sense()
            self.goals.append(goal := self.manager.goal(self.clock))
            if self.manager.done:
                break
            if not goal or math.hypot(goal.x, goal.y) <= 0.3:
                self.move(0, 0)
                continue
            bearing = self.steer(goal, road)
            self.move(0.5 * STEP_S * (abs(bearing) < 0.6), max(-1, min(1, 2 * bearing)) * STEP_S)
        return self

    def nearest(self, place):
        return min(abs(place - passed) for passed in self.track)

    @property
    def distance(self):
        return sum(abs(b - a) for a, b in pairwise(self.track))

    @property
    def error(self):
        return abs(complex(*FRAME.to_metres(*self.manager.position)) - self.place)

    @property
    def heading_error(self):
        return abs(math.degrees(math.remainder(self.manager.pose.yaw - self.yaw, math.tau)))
