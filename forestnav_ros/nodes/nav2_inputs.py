"""Free ground, road and terrain in; a scan, a grid of costs and a speed limit for Nav2 out."""

from collections.abc import Callable
from typing import Any

from nav2_msgs.msg import SpeedLimit

from forestnav_ros import messages, topics
from forestnav_ros.nav2.inputs import NavInputs, RoadCover
from forestnav_ros.nav2.settings import InputSettings
from forestnav_ros.nodes import convert
from forestnav_ros.nodes.base import ForestnavNode
from forestnav_ros.nodes.process import run_nodes
from forestnav_ros.nodes.transform_input import TransformInput
from forestnav_ros.outgoing import ERROR, OK, WARN, Health
from forestnav_ros.pilot.readings import Hazards, TerrainCost
from forestnav_ros.topics import Topic

PERIOD_S = 0.25


class InputsNode(ForestnavNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("nav2_inputs", **options)
        self._inputs = NavInputs(self.robot, self.declare_settings(InputSettings))
        self._scan, self._costs = self.publisher(topics.SCAN), self.publisher(topics.COSTS, depth=1)
        self._limit = self.publisher(topics.PACE)
        self._transforms = TransformInput(self, self._inputs.move)
        self._see(topics.STEERING, convert.read_classification)
        self._see(topics.GROUND_SEEN, convert.read_grid)
        self._see(topics.GROUND_ROAD, lambda grid: RoadCover(convert.read_grid(grid)))
        self._see(topics.TERRAIN_COST, lambda grid: TerrainCost(convert.read_grid(grid)))
        self._see(topics.HAZARD, lambda grid: Hazards(convert.read_grid(grid)))
        self.every(PERIOD_S, self._publish)

    def _see(self, topic: Topic, read: Callable[[Any], object]) -> None:
        def on_message(message: Any) -> None:
            for stamp, scan in self._inputs.see(read(message), messages.stamp_of(message), self.now()):
                self._scan.publish(convert.scan(scan, convert.header(stamp, self.robot.frames.base)))

        self.subscribe(topic, on_message)

    def _publish(self) -> None:
        now, frames = self.now(), self.robot.frames
        percent = 100 * self._inputs.share_of_top_speed(now)
        self._limit.publish(SpeedLimit(header=convert.header(now, frames.base), percentage=True, speed_limit=percent))
        if self._inputs.pose(now) and not self._inputs.problem(now):
            self._costs.publish(convert.grid(self._inputs.costs.as_patch(), convert.header(now, frames.odom)))

    def health(self) -> Health:
        now = self.now()
        figures: dict[str, object] = {"speed_limit": 100 * self._inputs.share_of_top_speed(now)}
        if problem := self._inputs.problem(now):
            return ERROR, f"no scan: {problem}", figures
        if not self._inputs.pose(now):
            return WARN, f"no cost grid: {self._transforms.missing}", figures
        return OK, "running", figures


NODE = InputsNode


def main() -> int:
    return run_nodes(NODE)
