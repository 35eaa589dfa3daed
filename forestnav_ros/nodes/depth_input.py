"""A node's subscriptions to depth: a depth camera's raw or compressed images, or a stereo pair."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from forestnav_ros import messages, topics
from forestnav_ros.contour.stereo import Side, Stereo, read_eye
from forestnav_ros.errors import FrameError
from forestnav_ros.nodes.base import ForestnavNode
from forestnav_ros.vision.camera import Lens
from forestnav_ros.vision.decode import decode_depth, decode_image
from forestnav_ros.vision.depth import Depth

EYES: dict[Side, tuple[topics.Topic, topics.Topic]] = {
    "left": (topics.LEFT, topics.LEFT_INFO),
    "right": (topics.RIGHT, topics.RIGHT_INFO),
}


class DepthInput:
    """The first source that gives a depth image is kept, and the others are dropped, so that none works for nothing."""

    def __init__(self, node: ForestnavNode, on_depth: Callable[[Depth, float], None]) -> None:
        self._node, self._on_depth, self._stereo = node, on_depth, Stereo()
        self._lens: Lens | None = None
        self.error = ""
        self.name = node.resolve_topic_name(topics.DEPTH.name)
        compressed = replace(topics.DEPTH_COMPRESSED, name=f"{self.name}/compressedDepth")
        self._sources = {
            "raw": [self._listen("raw", topics.DEPTH, self._read)],
            "compressed": [self._listen("compressed", compressed, self._read)],
            "stereo": [self._listen("stereo", image, partial(self._pair, side)) for side, (image, _) in EYES.items()],
        }
        node.subscribe(topics.DEPTH_INFO, self._on_info)
        for side, (_, info) in EYES.items():
            node.subscribe(info, partial(self._on_eye, side))

    def _listen(
        self, source: str, topic: topics.Topic, read: Callable[[Any, float], tuple[float, Depth] | None]
    ) -> Any:
        def on_image(image: Any) -> None:
            try:
                found = read(image, self._node.time_of(image))
            except FrameError as error:
                self.error, found = f"dropped an image from {topic.name}: {error}", None
            if found:
                for other in set(self._sources) - {source}:
                    for subscription in self._sources.pop(other):
                        self._node.unsubscribe(subscription)
                self._on_depth(found[1], found[0])

        return self._node.subscribe(topic, on_image)

    def _read(self, image: Any, stamp: float) -> tuple[float, Depth]:
        return stamp, Depth(decode_depth(image), messages.frame_of(image), self._lens)

    def _pair(self, side: Side, image: Any, stamp: float) -> tuple[float, Depth] | None:
        return self._stereo.add(side, decode_image(image), stamp, messages.frame_of(image))

    def _on_info(self, info: Any) -> None:
        self._lens = messages.read_lens(info)

    def _on_eye(self, side: Side, info: Any) -> None:
        self._stereo.eyes[side] = read_eye(info)
