"""Lets through only the fixes that robot_localization should believe, and gives it the true heading that it needs."""

from forestnav_ros.robot import Robot
from forestnav_ros.route.locator import Locator
from forestnav_ros.route.readings import Fix
from forestnav_ros.route.settings import GateSettings


class Gate:
    """Our own estimator judges each fix against the wheels, and the compass against the fixes."""

    def __init__(self, robot: Robot, settings: GateSettings) -> None:
        self._worst, self._locator = settings.worst_sigma, Locator(robot, settings, None)
        self.feed = self._locator.feed

    def heading(self, now: float) -> float | None:
        """Counter-clockwise from true east."""
        pose = self._locator.pose(now)
        return pose.yaw if pose else None

    def refusal(self, fix: Fix, now: float) -> str | None:
        if not fix.valid:
            return "the receiver has no fix"
        if fix.sigma > self._worst:
            return f"the receiver gives an error of more than {self._worst:g} m"
        # The filter must have its heading before its first fix, or that would place the map wrongly.
        before, heading = self._locator.own.accepted, self.heading(now)
        self.feed(fix, now)
        if self._locator.own.accepted == before:
            return "the fix has jumped further than the rover has driven"
        return "the heading is not known yet: with no compass, that takes a few metres" if heading is None else None
