"""A node's subscriptions to what places the camera over the ground."""

from typing import Any

from forestnav_ros import messages, topics
from forestnav_ros.nodes.base import ForestnavNode
from forestnav_ros.vision.body import Body
from forestnav_ros.vision.camera import Camera
from forestnav_ros.vision.pixels import Picture, size_of


class BodyInput:
    def __init__(self, node: ForestnavNode) -> None:
        self._body, self._now = Body(node.robot), node.now
        node.subscribe(topics.CAMERA_INFO, self._on_info)
        node.hear_transforms(self._body.feed)
        node.subscribe(topics.IMU, lambda imu: self._body.feed(messages.read_imu(imu), self._now()))

    def camera(self, picture: Picture, header: Any) -> Camera:
        """That took this frame, as it stands just now."""
        return self._body.camera(header.frame_id.lstrip("/"), size_of(picture))

    def _on_info(self, info: Any) -> None:
        if lens := messages.read_lens(info):
            self._body.feed(lens, self._now())
