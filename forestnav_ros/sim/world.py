"""A world: the truth that the simulator runs on and that a trial is judged by. The stack never sees it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from forestnav_ros.errors import SettingsError
from forestnav_ros.parameters import Parameters
from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.route.geo import LocalFrame
from forestnav_ros.route.route import Point, Route
from forestnav_ros.route.settings import RouteSettings
from forestnav_ros.sim.land import Land, Trail
from forestnav_ros.sim.obstacles import Obstacles
from forestnav_ros.vision.pixels import Array

GLOBE = LocalFrame(50.936648, -1.401220)
"""Every world's origin is where the steering paper's trail begins."""


@dataclass(frozen=True)
class Gps:
    """Standard deviations in metres on each axis. The default is a plain receiver under trees."""

    drift: float = 1.0
    noise: float = 0.1


@dataclass(frozen=True)
class World:
    land: Land
    trails: list[Trail]
    obstacles: Obstacles
    start: Odometry
    goal: Array
    round_trip: bool
    corridor: float
    """How far from the straight line between the waypoints the rover may go."""
    barriers: int = 0
    """So many of the last obstacles have no way round."""
    via: Sequence[Array] = ()
    """Waypoints between the start and the goal, in order."""
    lanes: Sequence[Array] = ()
    """In a plantation, the true middle of each lane."""
    gps: Gps = field(default_factory=Gps)

    @property
    def home(self) -> Array:
        return np.array([self.start.x, self.start.y])

    @property
    def targets(self) -> list[Array]:
        """The end of each leg."""
        back = [*self.via[::-1], self.home] if self.round_trip else []
        return [*self.via, self.goal, *back]

    @property
    def avoidable(self) -> Obstacles:
        return self.obstacles[: len(self.obstacles) - self.barriers]

    def with_mission(self, parameters: Parameters) -> Parameters:
        """The scenario sets the route and, unless the user has, the corridor."""
        given = parameters.waypoint_manager
        if given.route or given.round_trip > self.round_trip:
            raise SettingsError("the scenario sets waypoint_manager.route and round_trip; leave them out")
        corridor = self.corridor if given.corridor == RouteSettings().corridor else given.corridor
        return parameters.changed(
            {"waypoint_manager.round_trip": self.round_trip, "waypoint_manager.corridor": corridor}
        )

    def route(self) -> Route:
        named = [(self.home, "start"), *((place, "") for place in self.via), (self.goal, "goal")]
        planned = bool(self.lanes)
        degrees = [(*GLOBE.to_degrees(*place), name) for place, name in named]
        return Route((tuple(Point(float(lat), float(lon), name, planned) for lat, lon, name in degrees),))
