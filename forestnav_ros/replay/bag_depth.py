"""A bag's source of depth: a depth camera's images, or else a calibrated stereo pair."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from forestnav_ros import messages
from forestnav_ros.contour.stereo import Side, Stereo, read_eye
from forestnav_ros.errors import FrameError
from forestnav_ros.replay.bag import Bag
from forestnav_ros.replay.recording import Event
from forestnav_ros.vision.decode import decode_depth, decode_image
from forestnav_ros.vision.depth import Depth

SAME_CLOCK_S = 0.5


def namespace(topic: str) -> str:
    """That of a camera's image and its CameraInfo, whatever the transport."""
    topic = topic.removesuffix("/compressed").removesuffix("/compressedDepth")
    return topic[: topic.rfind("/") + 1]


def stereo_pairs(images: list[str], infos: dict[str, Any]) -> dict[str, str]:
    """Each left topic's right one. `infos` has a CameraInfo for each namespace."""
    pairs = {left: right for left in images if (right := left.replace("left", "right")) != left and right in images}
    eyes = {name: read_eye(info) for name, info in infos.items()}
    return {
        left: right
        for left, right in pairs.items()
        if (one := eyes.get(namespace(left)))
        and (other := eyes.get(namespace(right)))
        and other.baseline > one.baseline
    }


class BagDepth:
    """For one pass through the bag. With a `right` topic, `topic` is the left camera's."""

    def __init__(self, bag: Bag, infos: dict[str, Any], topic: str, right: str | None) -> None:
        self._notes, self._noted, self._stereo = bag.notes, False, Stereo()
        self._sides: dict[str, Side] = {topic: "left", right: "right"} if right else {}
        self.topics = list(self._sides) or [topic]
        self._info = infos.get(namespace(topic))
        for name, side in self._sides.items():
            eye = read_eye(infos[namespace(name)])
            if eye and "rect" in name.removeprefix(namespace(name)):
                eye = replace(eye, lens=eye.rectified, rotation=tuple(np.eye(3).ravel().tolist()))
            self._stereo.eyes[side] = eye

    def read(self, topic: str, image: Any, arrived: float) -> Iterator[Event]:
        """Depth is placed by when it was taken, if its stamp is on the frames' clock."""
        stamp, frame = messages.stamp_of(image) or arrived, messages.frame_of(image)
        try:
            if topic in self._sides:
                found = self._stereo.add(self._sides[topic], decode_image(image), stamp, frame)
            else:
                is_own = self._info and messages.frame_of(self._info) in (frame, "")
                found = stamp, Depth(decode_depth(image), frame, messages.read_lens(self._info) if is_own else None)
        except FrameError as error:
            if not self._noted:
                self._notes.append(f"Depth from {topic} was dropped; the first reason: {error}.")
            self._noted, found = True, None
        if found:
            yield found[0] if abs(found[0] - arrived) < SAME_CLOCK_S else arrived, found[1]
