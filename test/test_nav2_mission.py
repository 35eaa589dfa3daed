"""A route is never reported done because Nav2 could not drive."""

import pytest

from forestnav_ros.nav2.dispatcher import Feedback, Outcome
from forestnav_ros.nav2.mission import Mission
from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.robot import Robot
from forestnav_ros.route.geo import LocalFrame
from forestnav_ros.route.manager import WaypointManager
from forestnav_ros.route.progress import Stage
from forestnav_ros.route.readings import Fix, FusedFix, FusedHeading
from forestnav_ros.route.route import Point, Route
from forestnav_ros.route.settings import RouteSettings

FRAME = LocalFrame(50.9, -1.4)


class Failing:
    """Ends each goal at once, or with no `outcome` is not there at all."""

    def __init__(self, outcome):
        self.outcome, self.sent = outcome, False

    def problem(self):
        return None if self.outcome else "no action server"

    def serves_another(self):
        return False

    def send(self, goal):
        self.sent = True

    def cancel(self, others_too=False):
        self.sent = False


@pytest.mark.parametrize(
    ("outcome", "places", "stage", "missed", "waiting"),
    [
        (None, [(2.3, 0)], Stage.FOLLOWING, 0, "waiting for Nav2: no action server"),
        (Outcome.NOT_READY, [(2.3, 0)], Stage.FOLLOWING, 0, "waiting for Nav2: why"),
        (Outcome.ABORTED, [(4, 0), (4, 4), (0, 4)], Stage.STOPPED, 1, None),
    ],
)
def test_a_rover_that_never_moves_does_not_finish(outcome, places, stage, missed, waiting):
    route = Route((tuple(Point(*map(float, FRAME.to_degrees(*place))) for place in [(0, 0), *places]),))
    manager, nav2 = WaypointManager(Robot(), RouteSettings(), route), Failing(outcome)
    mission = Mission(nav2, manager, RouteSettings(), lambda frame: Odometry(0, 0, 0), "base_link")
    for tick in range(500):
        for reading in (FusedFix(Fix(FRAME.lat, FRAME.lon, 0.1)), FusedHeading(0, 0, 0)):
            manager.feed(reading, now := tick / 5)
        mission.guide(now)
        if nav2.sent:
            nav2.sent = False
            mission.dispatcher.hear(Feedback(1, 0), now)
            mission.dispatcher.end(outcome, "why", now)
    assert (manager.progress.state, len(manager.progress.missed), mission.waiting) == (stage, missed, waiting)
