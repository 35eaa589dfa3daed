"""The receiver's fixes in; the good ones out, complete enough for navsat_transform."""

import math
from typing import Any

from forestnav_ros import messages, topics
from forestnav_ros.nodes import sensor_messages
from forestnav_ros.nodes.base import ForestnavNode
from forestnav_ros.nodes.process import run_node
from forestnav_ros.outgoing import OK, WARN, Health
from forestnav_ros.route.gate import Gate
from forestnav_ros.route.settings import GateSettings


class GateNode(ForestnavNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("gps_gate", **options)
        self._gate = gate = Gate(self.robot, self.declare_settings(GateSettings))
        self._good, self._passed, self._refused = self.publisher(topics.GATED_FIX), 0, 0
        self._refusal: str | None = f"no fixes on {self.resolve_topic_name(topics.GPS.name)}"
        self.subscribe(topics.ODOMETRY, lambda odometry: gate.feed(messages.read_odometry(odometry), self.now()))
        self.subscribe(topics.GPS, self._on_fix)

    def _on_fix(self, message: Any) -> None:
        fix = messages.read_fix(message)
        self._refusal = self._gate.refusal(fix, self.now())
        if self._refusal:
            self._refused += 1
            return
        # navsat_transform drops a fix with no altitude, and takes a missing covariance for a perfect fix.
        good = sensor_messages.fix(fix, message.header)
        good.altitude = message.altitude if math.isfinite(message.altitude) else 0.0
        self._good.publish(good)
        self._passed += 1

    def health(self) -> Health:
        figures: dict[str, object] = {"passed": self._passed, "refused": self._refused}
        return (WARN, self._refusal, figures) if self._refusal else (OK, "running", figures)


NODE = GateNode


def main() -> int:
    return run_node(NODE)
