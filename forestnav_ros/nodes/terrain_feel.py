"""The IMU and the wheels in; the class and cost of the ground under them out."""

from typing import Any

from forestnav_ros import messages, topics
from forestnav_ros.nodes.base import EVERY_READING, ForestnavNode
from forestnav_ros.nodes.process import run_nodes
from forestnav_ros.nodes.sensor_messages import OUTGOING
from forestnav_ros.outgoing import OK, WARN, Health
from forestnav_ros.terrain.feel.settings import FeelSettings
from forestnav_ros.terrain.felt import Felt


class FeelNode(ForestnavNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("terrain_feel", **options)
        self._feel = self.declare_settings(FeelSettings).load(self.robot)
        self._latest: Felt | None = None
        self._felt = self.publisher(topics.TERRAIN_FELT)
        self.hear_transforms(self._feel.feed)
        self.hear(topics.JOINTS, messages.read_joints, self._feed, stamped=True, depth=EVERY_READING)
        self.hear(topics.ODOMETRY, messages.read_odometry, self._feed, stamped=True, depth=EVERY_READING)
        self.hear(topics.IMU, messages.read_imu, self._feed, stamped=True, depth=EVERY_READING)

    def _feed(self, reading: object, stamp: float) -> None:
        if felt := self._feel.feed(reading, stamp):
            self._felt.publish(OUTGOING.felt(felt, OUTGOING.header(stamp, self.robot.frames.base)))
            self._latest = felt

    def health(self) -> Health:
        """A robot with no IMU is in order, unless it was given a model."""
        felt, self._latest = self._latest, None
        if not felt:
            return (WARN, "no IMU, so the terrain model is not used", {}) if self._feel.model else (OK, "no IMU", {})
        figures: dict[str, object] = {"terrain": felt.terrain, "cost": felt.cost}
        return (
            (WARN, f"{self._feel.misfit}, so it is not used", figures)
            if self._feel.misfit
            else (OK, "running", figures)
        )


NODE = FeelNode


def main() -> int:
    return run_nodes(NODE)
