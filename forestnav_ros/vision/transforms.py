"""Transforms between frames, and the tree that the newest of them make."""

from dataclasses import dataclass

import numpy as np

from forestnav_ros.vision.pixels import Array


@dataclass(frozen=True)
class Transform:
    parent: str
    child: str
    matrix: Array
    """4x4, from the child's frame to the parent's."""


class TransformTree:
    def __init__(self) -> None:
        self._links: dict[str, Transform] = {}

    def add(self, link: Transform) -> bool:
        """Returns whether it is valid."""
        if valid := bool(np.isfinite(link.matrix).all()):
            self._links[link.child] = link
        return valid

    def pose(self, frame: str, within: str) -> Array | None:
        """4x4, from `frame` to `within`, if the two are joined."""
        (root, pose), (other_root, other) = self._to_root(frame), self._to_root(within)
        return np.linalg.solve(other, pose) if root == other_root else None

    def _to_root(self, frame: str) -> tuple[str, Array]:
        pose, links = np.eye(4), dict(self._links)
        while link := links.pop(frame, None):
            frame, pose = link.parent, link.matrix @ pose
        return frame, pose
