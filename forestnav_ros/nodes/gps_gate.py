"""The receiver's fixes in; the good ones out, complete enough for navsat_transform, and the true heading."""

import math
from typing import Any

from sensor_msgs.msg import Imu

from forestnav_ros import messages, topics
from forestnav_ros.nodes import convert, sensor_messages
from forestnav_ros.nodes.base import ForestnavNode
from forestnav_ros.nodes.process import run_nodes
from forestnav_ros.outgoing import OK, WARN, Health
from forestnav_ros.route.gate import Gate
from forestnav_ros.route.settings import GateSettings

YAW_VARIANCE = math.radians(2) ** 2


class GateNode(ForestnavNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("gps_gate", **options)
        self._gate = gate = Gate(self.robot, self.declare_settings(GateSettings))
        self._good, self._passed, self._refused = self.publisher(topics.GATED_FIX), 0, 0
        self._refusal: str | None = f"no fixes on {self.resolve_topic_name(topics.GPS.name)}"
        self._heading = self.publisher(topics.HEADING)
        self.hear(topics.ODOMETRY, messages.read_odometry, gate.feed)
        self.hear(topics.IMU, messages.read_imu, gate.feed)
        self.hear_transforms(gate.feed)
        self.subscribe(topics.GPS, self._on_fix)
        self.every(0.1, self._publish_heading)

    def _publish_heading(self) -> None:
        if (yaw := self._gate.heading(now := self.now())) is not None:
            message = Imu(header=convert.header(now, self.robot.frames.base))
            message.orientation, message.orientation_covariance[8] = convert.pose(0, 0, yaw).orientation, YAW_VARIANCE
            self._heading.publish(message)

    def _on_fix(self, message: Any) -> None:
        fix = messages.read_fix(message)
        self._refusal = self._gate.refusal(fix, self.now())
        if self._refusal:
            self._refused += 1
            return
        # navsat_transform drops a fix with no altitude, and takes a missing covariance for a perfect fix.
        good = sensor_messages.fix(fix, convert.header(messages.stamp_of(message), messages.frame_of(message)))
        good.altitude = message.altitude if math.isfinite(message.altitude) else 0.0
        self._good.publish(good)
        self._passed += 1

    def health(self) -> Health:
        figures: dict[str, object] = {"passed": self._passed, "refused": self._refused}
        return (WARN, self._refusal, figures) if self._refusal else (OK, "running", figures)


NODE = GateNode


def main() -> int:
    return run_nodes(NODE)
