"""GPS, odometry and the IMU in; the route's next goal out, to the pilot and, if asked, to Nav2."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from std_srvs.srv import Trigger

from forestnav_ros import topics
from forestnav_ros.errors import SettingsError
from forestnav_ros.nodes import convert, sensor_messages
from forestnav_ros.nodes.base import ForestnavNode
from forestnav_ros.nodes.nav2_client import Nav2Client
from forestnav_ros.nodes.process import run_nodes
from forestnav_ros.nodes.route_follower import RouteFollower
from forestnav_ros.outgoing import OK, WARN, Health
from forestnav_ros.route.settings import RouteSettings

GOAL_PERIOD_S = 0.1


class WaypointManagerNode(ForestnavNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("waypoint_manager", **options)
        settings = self.declare_settings(RouteSettings)
        if not (settings.route or settings.nav2):
            raise SettingsError("waypoint_manager needs a route: give route:=FILE")
        self._route = RouteFollower(self, settings) if settings.route else None
        manager = self._route.manager if self._route else None
        self._mission = Nav2Client(self, manager, settings).mission if settings.nav2 else None
        self._goal, self._reported = self.publisher(topics.GOAL), self._news()
        if manager:
            for command in (manager.pause, manager.resume, manager.skip, manager.return_home, manager.restart):
                self._serve(command.__name__, command)
        else:
            self._serve("pause", lambda: None)
        self.every(GOAL_PERIOD_S, self._guide)

    def _serve(self, name: str, command: Callable[[], str | None]) -> None:
        def on_request(_: Any, response: Any) -> Any:
            refusal = command()
            if self._mission and not refusal:
                self._mission.overrule()
            self._guide()
            if self._route:
                self._route.save()
            reason = self._route.manager.progress.reason if self._route else "stopped"
            response.success, response.message = not refusal, refusal or reason
            return response

        self.create_service(Trigger, f"~/{name}", on_request)

    def _guide(self) -> None:
        now = self.now()
        if goal := self._mission.guide(now) if self._mission else self._route and self._route.manager.goal(now):
            self._goal.publish(sensor_messages.goal(goal, convert.header(now, self.robot.frames.base)))
        if self._route:
            self._route.save_if_due()
        if (news := self._news()) != self._reported:
            self._reported = news
            self.report_health()

    def _news(self) -> tuple[object, ...]:
        """A change in this is reported at once."""
        route, mission = self._route, self._mission
        return route and route.manager.progress.state, mission and (mission.waiting, mission.reason)

    def health(self) -> Health:
        level, message, figures = self._route.health() if self._route else (OK, "", {})
        if not (mission := self._mission):
            return level, message, figures
        if feedback := mission.dispatcher.feedback:
            figures |= {f"nav2_{name}": value for name, value in asdict(feedback).items()}
        figures["nav2_failures"] = mission.dispatcher.failures
        return (WARN, mission.waiting, figures) if mission.waiting else (level, message or mission.reason, figures)

    def close(self) -> None:
        if self._mission:
            self._mission.interrupt()
        if self._route:
            self._route.save()


NODE = WaypointManagerNode


def main() -> int:
    return run_nodes(NODE)
