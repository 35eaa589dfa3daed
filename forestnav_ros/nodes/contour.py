"""Depth in; the evolved agent's direction, and the slopes, drops and water that it refuses, out."""

import math
import time
from typing import Any

from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Vector3, Vector3Stamped
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker

from forestnav_ros import messages, topics
from forestnav_ros.contour.adviser import Advice
from forestnav_ros.contour.settings import ContourSettings
from forestnav_ros.errors import SettingsError
from forestnav_ros.nodes import convert
from forestnav_ros.nodes.base import ForestnavNode
from forestnav_ros.nodes.depth_input import DepthInput
from forestnav_ros.nodes.process import run_nodes
from forestnav_ros.outgoing import ERROR, OK, WARN, Health
from forestnav_ros.vision.depth import Depth


class ContourNode(ForestnavNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("contour", **options)
        settings = self.declare_settings(ContourSettings)
        if not (adviser := settings.load(self.robot)):
            raise SettingsError("contour.enabled is false, so this node has nothing to do")
        self._adviser, self._cell = adviser, settings.cell
        self._advice: Advice | None = None
        self._images, self._busy = 0, 0.0
        self._hazard, self._direction, self._arrow, self._view = map(
            self.publisher, (topics.HAZARD, topics.DIRECTION, topics.ARROW, topics.CONTOUR_VIEW)
        )
        self.hear_transforms(adviser.feed)
        self._depth = DepthInput(self, self._on_depth)
        self.hear(topics.CAMERA_INFO, messages.read_lens, adviser.feed, stamped=True)

    def _on_depth(self, depth: Depth, stamp: float) -> None:
        if not self._adviser.has_depth:  # A rover without depth does not pay for these.
            self.hear(topics.ODOMETRY, messages.read_odometry, self._adviser.feed, stamped=True)
            self.hear(topics.IMU, messages.read_imu, self._adviser.feed, stamped=True)
            self.hear(topics.GOAL, messages.read_goal, self._adviser.feed, stamped=True)
        start = time.perf_counter()
        self._advice = self._adviser.look(depth, stamp)
        self._publish(self._advice, convert.header(stamp, self.robot.frames.base))
        self._images, self._busy = self._images + 1, self._busy + time.perf_counter() - start

    def _publish(self, advice: Advice, header: Any) -> None:
        self._hazard.publish(convert.grid(advice.patch, header))
        bearing = advice.bearing
        vector = Vector3() if bearing is None else Vector3(x=math.cos(bearing), y=math.sin(bearing))
        self._direction.publish(Vector3Stamped(header=header, vector=vector))
        if self._arrow.get_subscription_count():
            arrow = Marker(header=header, ns="contour", type=Marker.ARROW, lifetime=Duration(sec=1))
            arrow.action, arrow.pose = (
                Marker.DELETE if bearing is None else Marker.ADD,
                convert.pose(0, 0, bearing or 0),
            )
            arrow.scale = Vector3(x=2 * self._cell, y=self._cell / 8, z=self._cell / 8)
            arrow.color = ColorRGBA(r=0.8, g=0.2, b=0.1, a=1.0)
            self._arrow.publish(arrow)
        if self._view.get_subscription_count():
            self._view.publish(convert.image(advice.view * self._cell, header))

    def health(self) -> Health:
        images, busy, error = self._images, self._busy, self._depth.error
        self._images, self._busy, self._depth.error = 0, 0.0, ""
        if not (images and self._advice):
            if error or self._advice:
                return ERROR, error or "depth images have stopped", {}
            return OK, f"idle: no depth on {self._depth.name}, and no stereo pair", {}
        figures: dict[str, object] = {"images": images, "ms_per_image": 1000 * busy / images}
        figures["slope_limit_deg"] = math.degrees(math.atan(self._adviser.limit))
        if not self._advice.patch.cells.size:
            return ERROR, "the depth camera is covered, or faces no near ground: check its mount", figures
        if not self._adviser.remembers:
            error = error or "with no odometry or no IMU, each depth image is judged alone"
        return (WARN, error, figures) if error else (OK, "running", figures)


NODE = ContourNode


def main() -> int:
    return run_nodes(NODE)
