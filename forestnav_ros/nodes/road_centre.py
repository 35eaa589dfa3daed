"""Frames in; the road's branches, centre line and offset, and the free ground, out."""

from typing import Any

import numpy as np
from std_msgs.msg import Header

from forestnav_ros import overlay, topics
from forestnav_ros.nodes import convert
from forestnav_ros.nodes.base import ForestnavNode
from forestnav_ros.nodes.body_input import BodyInput
from forestnav_ros.nodes.camera_input import CameraInput
from forestnav_ros.nodes.process import run_nodes
from forestnav_ros.outgoing import Health
from forestnav_ros.road.ground import see_ground, see_road
from forestnav_ros.road.settings import RoadSettings
from forestnav_ros.vision.pixels import Picture


class RoadNode(ForestnavNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("road_centre", **options)
        self._extract = self.declare_settings(RoadSettings).load()
        self._measures: dict[str, float | None] = {}
        self._branches, self._ground = self.publisher(topics.ROAD_BRANCHES), self.publisher(topics.GROUND_SEEN)
        self._centre, self._offset = self.publisher(topics.ROAD_CENTRE), self.publisher(topics.ROAD_OFFSET)
        self._mask, self._overlay = self.publisher(topics.ROAD_MASK), self.publisher(topics.ROAD_OVERLAY)
        self._free, self._cover = self.publisher(topics.GROUND_MASK), self.publisher(topics.GROUND_ROAD)
        self._body = BodyInput(self)
        self._camera = CameraInput(self, self._on_frame)

    def _on_frame(self, picture: Picture, header: Any) -> None:
        camera = self._body.camera(picture, header)
        road = self._extract(picture, camera)
        on_ground = Header(stamp=header.stamp, frame_id=self.robot.frames.base)
        self._branches.publish(convert.branches(road, on_ground))
        self._ground.publish(convert.grid(see_ground(road.free, camera), on_ground))
        self._measures = road.measures()

        # The pilot needs none of these, so each is made only while someone listens.
        if self._free.get_subscription_count():
            self._free.publish(convert.image(road.free * np.uint8(255), header))
        if self._cover.get_subscription_count():
            self._cover.publish(convert.grid(see_road(road.logits > 0, road.free, camera), on_ground))
        if road.main and self._offset.get_subscription_count():
            self._offset.publish(convert.offset(road.main, on_ground))
        if self._centre.get_subscription_count():
            self._centre.publish(convert.path(road.main, on_ground))
        if self._mask.get_subscription_count():
            self._mask.publish(convert.image(road.mask() * np.uint8(255), header))
        if self._overlay.get_subscription_count():
            self._overlay.publish(convert.image(overlay.draw_road(overlay.canvas(picture), road), header))

    def health(self) -> Health:
        level, message, figures = self._camera.health()
        return level, message, {**figures, **self._measures} if figures else {}


NODE = RoadNode


def main() -> int:
    return run_nodes(NODE)
