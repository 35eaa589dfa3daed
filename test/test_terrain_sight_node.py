"""The terrain_sight node as a process, over DDS."""

import numpy as np
from striped_ground import BAD, FREE, drive, picture_at

from forestnav_ros import messages, topics
from forestnav_ros.nodes import convert
from forestnav_ros.nodes.sensor_messages import OUTGOING
from forestnav_ros.parameters import Parameters
from forestnav_ros.robot import Robot
from forestnav_ros.stack import Stack
from forestnav_ros.vision.decode import decode_image


class Rover:
    def __init__(self, ros, cameras=1):
        self._ros, self.costs = ros, ros.listen(topics.TERRAIN_COST)
        self._odom, self._felt = ros.publisher(topics.ODOMETRY), ros.publisher(topics.TERRAIN_FELT)
        self._camera, self._depth = ros.publisher(topics.IMAGE, cameras), ros.publisher(topics.DEPTH)
        self._mask = ros.publisher(topics.GROUND_MASK) if cameras == 1 else None

    def send(self, stamp, pose, felt):
        header = convert.header(stamp)
        self._odom.publish(OUTGOING.odometry(pose, header, "base_link"))
        self._felt.publish(OUTGOING.felt(felt, header))
        self._depth.publish(convert.image(np.zeros((2, 2), np.uint8), header))  # Not a depth encoding.
        if self._mask:
            self._mask.publish(convert.image(FREE * np.uint8(255), header))
        self._camera.publish(convert.image(picture_at(pose.x), header))

    def begin(self, stamp, pose, felt):
        """Best effort may lose the first frame, so the same place is sent again, a moment later each time."""
        stamps = iter(stamp + np.arange(1000) / 1e4)
        self._ros.until(lambda: self.costs, lambda: self.send(next(stamps), pose, felt), 0.5)
        return convert.read_grid(self.costs[0])

    def step(self, stamp, pose, felt):
        self.send(stamp, pose, felt)
        self._ros.until(lambda: messages.stamp_of(self.costs[-1]) == stamp)
        return convert.read_grid(self.costs[-1])


def test_the_nodes_give_the_stacks_costs_and_keep_what_they_learn(ros, tmp_path):
    state = tmp_path / "{node}.json"
    road, node = ros.start("road_centre"), ros.start("terrain_sight", state_file=state)
    overlays, rover, stack = ros.listen(topics.TERRAIN_OVERLAY), Rover(ros, 2), Stack(Robot(), Parameters())
    ros.until(lambda: ros.health("road_centre") and ros.health("terrain_sight"))
    for number, (stamp, pose, felt) in enumerate(drive(0, 7.7)):
        stack.feed(pose, stamp)
        stack.sight.feed(felt, stamp)
        ours = stack.step(picture_at(pose.x), stamp).terrain.patch
        theirs = (rover.step if number else rover.begin)(stamp, pose, felt)
        assert (ours.cells == theirs.cells).all() and (ours.origin, ours.resolution) == (theirs.origin, 0.1)
    assert (ours.cells == 100 * BAD).any() and rover.costs[-1].header.frame_id == "base_link"
    assert decode_image(overlays[-1]).shape == (120, 160, 3)
    ros.until(lambda: ros.says("terrain_sight", "dropped a depth image"))
    assert ros.stop(node) == ros.stop(road) == 0
    assert [path.name for path in tmp_path.iterdir()] == [f"{ros.namespace[1:]}.terrain_sight.json"]

    ros.start("terrain_sight", state_file=state)
    assert (Rover(ros).begin(*next(drive(1.6, 2))).cells == 100 * BAD).sum() > 100
