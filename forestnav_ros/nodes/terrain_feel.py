"""The IMU and the wheels in; the class and cost of the ground under them out."""

from typing import Any

from forestnav_ros import messages, topics
from forestnav_ros.nodes.base import ForestnavNode
from forestnav_ros.nodes.process import run_node
from forestnav_ros.nodes.sensor_messages import OUTGOING
from forestnav_ros.outgoing import OK, Health
from forestnav_ros.terrain.feel.settings import FeelSettings
from forestnav_ros.terrain.felt import Felt


class FeelNode(ForestnavNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("terrain_feel", **options)
        self._feel = self.declare_settings(FeelSettings).load(self.robot)
        self._latest: Felt | None = None
        self._felt = self.publisher(topics.TERRAIN_FELT)
        self.subscribe(topics.IMU, lambda imu: self._feed(messages.read_imu(imu), imu))
        self.subscribe(topics.JOINTS, lambda joints: self._feed(messages.read_joints(joints), joints))
        self.subscribe(topics.ODOMETRY, lambda pose: self._feed(messages.read_odometry(pose), pose))

    def _feed(self, reading: object, message: Any) -> None:
        stamp = messages.stamp_of(message) or self.now()
        if felt := self._feel.feed(reading, stamp):
            self._felt.publish(OUTGOING.felt(felt, OUTGOING.header(stamp, self.robot.frames.base)))
            self._latest = felt

    def health(self) -> Health:
        felt, self._latest = self._latest, None
        if not felt:
            return OK, "idle: no IMU", {}
        return OK, "running", {"terrain": felt.terrain, "cost": felt.cost}


NODE = FeelNode


def main() -> int:
    return run_node(NODE)
