"""A node's subscriptions to the transforms, as Nav2 sees them."""

from collections.abc import Callable
from typing import Any

from forestnav_ros import messages, topics
from forestnav_ros.nodes.base import ForestnavNode
from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.vision.transforms import TransformTree


class TransformInput:
    """The odometry's topic will not do: where a filter owns the transform, the two drift apart."""

    def __init__(self, node: ForestnavNode, on_move: Callable[[Odometry, float], None] | None = None) -> None:
        """`on_move` gets the base's pose in the odometry's frame, and its stamp."""
        self._tree, self._frames, self._on_move = TransformTree(), node.robot.frames, on_move
        self.missing = f"no transform from {self._frames.odom} to {self._frames.base}"
        node.subscribe(topics.TF_STATIC, self._on_transforms)
        node.subscribe(topics.TF, self._on_transforms)

    def in_odometry(self, frame: str) -> Odometry | None:
        """Where that frame is just now."""
        pose = self._tree.pose(frame, self._frames.odom)
        return None if pose is None else Odometry.of(pose[:2, 3], pose[:3, :3])

    def _on_transforms(self, message: Any) -> None:
        for link, stamped in zip(messages.read_transforms(message), message.transforms, strict=True):
            moved = self._tree.add(link) and link.parent == self._frames.odom
            if moved and self._on_move and (pose := self.in_odometry(self._frames.base)):
                self._on_move(pose, messages.stamp_of(stamped))
