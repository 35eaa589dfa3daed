"""Lets through only the fixes that robot_localization should believe."""

from forestnav_ros.robot import Robot
from forestnav_ros.route.geo import LocalFrame
from forestnav_ros.route.locator import Locator
from forestnav_ros.route.readings import Fix
from forestnav_ros.route.settings import GateSettings, RouteSettings


class Gate:
    """Our own estimator judges each fix against the wheels. Wild fixes that go on agreeing pass in the end."""

    def __init__(self, robot: Robot, settings: GateSettings) -> None:
        self._robot, self._worst = robot, settings.worst_sigma
        self._locator: Locator | None = None

    def feed(self, reading: object, now: float) -> None:
        if self._locator:
            self._locator.feed(reading, now)

    def refusal(self, fix: Fix, now: float) -> str | None:
        if not fix.valid:
            return "the receiver has no fix"
        if fix.sigma > self._worst:
            return f"the receiver gives an error of more than {self._worst:g} m"
        if not self._locator:
            self._locator = Locator(self._robot, RouteSettings(compass=False), LocalFrame(fix.lat, fix.lon))
        before = self._locator.own.accepted
        self._locator.feed(fix, now)
        return None if self._locator.own.accepted > before else "the fix has jumped further than the rover has driven"
