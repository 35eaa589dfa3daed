"""A node's subscription to the camera: the newest frame, raw or compressed, decoded."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from forestnav_ros import messages, topics
from forestnav_ros.errors import FrameError
from forestnav_ros.nodes import convert
from forestnav_ros.nodes.base import ForestnavNode
from forestnav_ros.outgoing import ERROR, OK, WARN, Health
from forestnav_ros.vision.decode import decode_image
from forestnav_ros.vision.pixels import Picture


class CameraInput:
    def __init__(
        self,
        node: ForestnavNode,
        on_frame: Callable[[Picture, Any], None],
        wanted: Callable[[float], bool] = lambda stamp: True,
    ) -> None:
        """`on_frame` gets the picture and its header. A frame that is not `wanted` is counted, but not decoded."""
        self._node, self._on_frame, self._wanted = node, on_frame, wanted
        self._name = node.resolve_topic_name(topics.IMAGE.name)
        # As with image_transport, remapping the raw topic moves the compressed one too.
        self._compressed_topic = replace(topics.COMPRESSED, name=f"{self._name}/compressed")
        node.subscribe(topics.IMAGE, self._on_raw)
        self._compressed = node.subscribe(self._compressed_topic, self._on_image)
        self._frames, self._busy, self._error, self._stamp = 0, 0.0, "", 0.0
        self._since = time.monotonic()

    def health(self) -> Health:
        """Since it was last asked."""
        frames, busy, error, since = self._frames, self._busy, self._error, self._since
        self._frames, self._busy, self._error, self._since = 0, 0.0, "", time.monotonic()
        if not frames:
            self._compressed = self._compressed or self._node.subscribe(self._compressed_topic, self._on_image)
            return ERROR, error or f"no frames on {self._name} or {self._compressed_topic.name}", {}
        figures: dict[str, object] = {"rate_hz": frames / (self._since - since), "ms_per_frame": 1000 * busy / frames}
        return (WARN, error, figures) if error else (OK, "running", figures)

    def _on_raw(self, message: Any) -> None:
        if self._on_image(message) and self._compressed:  # Or the camera would compress each frame for nothing.
            self._node.unsubscribe(self._compressed)
            self._compressed = None

    def _on_image(self, message: Any) -> bool:
        start, stamp = time.perf_counter(), self._node.time_of(message)
        if stamp == self._stamp:
            return True  # The same frame, on the other topic.
        try:
            picture = self._node.exchange.read(decode_image, message) if self._wanted(stamp) else None
        except FrameError as error:
            self._error = f"dropped a frame: {error}"
            return False
        self._stamp, header = stamp, message.header
        if picture is not None:
            self._on_frame(picture, header if messages.stamp_of(message) else convert.header(stamp, header.frame_id))
        self._frames, self._busy = self._frames + 1, self._busy + time.perf_counter() - start
        return True
