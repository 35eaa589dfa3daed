"""The IMU in; the angle of the back's joint out, for a position controller."""

from typing import Any

from std_msgs.msg import Float64MultiArray

from forestnav_ros import messages, topics
from forestnav_ros.nodes.base import ForestnavNode
from forestnav_ros.nodes.process import run_nodes
from forestnav_ros.nodes.stop_input import hear_emergency_stop
from forestnav_ros.outgoing import OK, WARN, Health
from forestnav_ros.whegs.back import PERIOD_S, Back, JointAngle
from forestnav_ros.whegs.controller import load_controller
from forestnav_ros.whegs.interlock import Interlock
from forestnav_ros.whegs.settings import BackSettings


class BackNode(ForestnavNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("back", **options)
        self._settings = settings = self.declare_settings(BackSettings)
        self._back = Back(load_controller(settings.model), self.robot, settings)
        self._interlock = Interlock(settings.needs_pilot)
        self._commands = self.publisher(topics.BACK_COMMAND)
        hear_emergency_stop(self, lambda stop: self._interlock.press(stop.data))
        self.hear(topics.DECISION, messages.read_decision, self._interlock.hear)
        self.hear_transforms(self._back.feed)
        self.subscribe(topics.JOINTS, self._on_joints)
        self.hear(topics.IMU, messages.read_imu, self._back.feed)
        self.every(PERIOD_S, self._command)

    def _on_joints(self, joints: Any) -> None:
        for name, position in zip(joints.name, joints.position, strict=False):
            if name == self._settings.joint:
                self._back.feed(JointAngle(position), self.now())

    def _command(self) -> None:
        """With no message, a position controller holds the last angle."""
        if (angle := self._back.command(now := self.now(), self._interlock.objection(now))) is not None:
            self._commands.publish(Float64MultiArray(data=[angle]))

    def health(self) -> Health:
        return (WARN, f"keeping still: {self._back.trouble}", {}) if self._back.trouble else (OK, "running", {})


NODE = BackNode


def main() -> int:
    return run_nodes(NODE)
