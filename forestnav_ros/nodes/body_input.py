"""A node's subscriptions to what places the camera over the ground."""

from typing import Any

from forestnav_ros import messages, topics
from forestnav_ros.nodes.base import ForestnavNode
from forestnav_ros.vision.body import Body
from forestnav_ros.vision.camera import Camera
from forestnav_ros.vision.pixels import Picture, size_of


class BodyInput:
    def __init__(self, node: ForestnavNode) -> None:
        self._body = Body(node.robot)
        node.hear(topics.CAMERA_INFO, messages.read_lens, self._body.feed)
        node.hear_transforms(self._body.feed)
        node.hear(topics.IMU, messages.read_imu, self._body.feed)

    def camera(self, picture: Picture, header: Any) -> Camera:
        """That took this frame, as it stands just now."""
        return self._body.camera(header.frame_id.lstrip("/"), size_of(picture))
