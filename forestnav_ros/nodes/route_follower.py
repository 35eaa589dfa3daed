"""The waypoint manager's side of a route: its sensors, its saved progress, and what it shows."""

import cmath
import math
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple
from itertools import pairwise
from pathlib import Path

from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path as PathMessage

from forestnav_ros import messages, topics
from forestnav_ros.errors import SettingsError
from forestnav_ros.nodes import convert, sensor_messages
from forestnav_ros.nodes.base import ForestnavNode
from forestnav_ros.outgoing import ERROR, OK, WARN, Health
from forestnav_ros.route.files import read_route
from forestnav_ros.route.manager import WaypointManager
from forestnav_ros.route.progress import Stage
from forestnav_ros.route.readings import Fix, FusedFix, FusedHeading
from forestnav_ros.route.settings import RouteSettings
from forestnav_ros.route.state_file import StateFile

SAVE_EVERY = 2.0
"""Metres driven. Saving by the second would wear out an SD card under a rover that stands."""
PLACES_SHOWN = 200


class RouteFollower:
    def __init__(self, node: ForestnavNode, settings: RouteSettings) -> None:
        self._node, self.manager = node, WaypointManager(node.robot, settings, read_route(settings.route))
        self._file, self._written = self._open_state(settings), self._milestone()
        self._writer = ThreadPoolExecutor(1)
        self._path, self._position = node.publisher(topics.ROUTE), node.publisher(topics.POSITION)
        node.hear(topics.GPS, messages.read_fix, self.manager.feed)
        node.hear(topics.ODOMETRY, messages.read_odometry, self.manager.feed)
        node.hear(topics.IMU, messages.read_imu, self.manager.feed)
        node.hear(topics.FUSED_FIX, lambda fix: FusedFix(messages.read_fix(fix)), self.manager.feed)
        node.hear(
            topics.FUSED_POSE, lambda pose: FusedHeading(*astuple(messages.read_odometry(pose))), self.manager.feed
        )
        node.hear_transforms(self.manager.feed)
        node.every(1.0, self._show)

    def _open_state(self, settings: RouteSettings) -> StateFile | None:
        if not settings.state_file:
            return None
        path = self._node.own_path(settings.state_file)
        if path.resolve() == Path(settings.route).expanduser().resolve():
            raise SettingsError(f"waypoint_manager.state_file would overwrite the route, {path}")
        file = StateFile(path)
        if saved := file.read():
            self.manager.restore(saved, time.time())
        elif file.problem:
            self._node.get_logger().warning(file.problem)
        return file

    def save_if_due(self) -> None:
        if self._milestone() != self._written:
            self.save(wait=False)  # A memory card can take seconds.

    def _milestone(self) -> tuple[Stage, int, float]:
        """Progress is saved whenever this changes."""
        progress = self.manager.progress
        return progress.state, progress.target, self.manager.locator.driven // SAVE_EVERY

    def save(self, wait: bool = True) -> None:
        if self._file and (saved := self.manager.save()):
            writing = self._writer.submit(self._file.write, saved, time.time())
            if wait:
                writing.result()
        self._written = self._milestone()

    def _show(self) -> None:
        header = convert.header(self._node.now(), self._node.robot.frames.base)
        if self._path.get_subscription_count():
            places = self.manager.way_ahead(PLACES_SHOWN)
            yaws = [cmath.phase(after - place) for place, after in pairwise(places)]
            poses = [
                PoseStamped(header=header, pose=convert.pose(place.real, place.imag, yaw))
                for place, yaw in zip(places, yaws + yaws[-1:], strict=False)
            ]
            self._path.publish(PathMessage(header=header, poses=poses))
        if (pose := self.manager.pose) and (position := self.manager.position):
            self._position.publish(sensor_messages.fix(Fix(*position, pose.sigma), header))

    def health(self) -> Health:
        progress, locator, pose = self.manager.progress, self.manager.locator, self.manager.pose
        level = {Stage.STOPPED: ERROR, Stage.WAITING: WARN, Stage.PAUSED: WARN}.get(progress.state, OK)
        troubles = [
            self._file.problem if self._file else "",
            "the compass disagrees with GPS, and is ignored" if locator.own.distrusts_compass else "",
        ]
        figures = {
            "state": progress.state,
            "point": progress.target + 1,
            "metres_left": progress.metres_left,
            "off_route": progress.off_route,
            "missed": " ".join(str(index + 1) for index in progress.missed),
            "source": "robot_localization" if locator.is_fused else "own estimate",
            "sigma": pose.sigma if pose else math.inf,
            "fix_age": locator.time - locator.own.fix_time,
        }
        message = "; ".join([progress.reason, *filter(None, troubles)])
        return WARN if level == OK and (any(troubles) or progress.missed) else level, message, figures
