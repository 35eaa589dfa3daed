"""Frames in, one of four actions out."""

from typing import Any

from forestnav_ros import messages, overlay, topics
from forestnav_ros.nodes import convert
from forestnav_ros.nodes.base import ForestnavNode
from forestnav_ros.nodes.camera_input import CameraInput
from forestnav_ros.nodes.process import run_nodes
from forestnav_ros.outgoing import WARN, Health
from forestnav_ros.steering.settings import SteeringSettings
from forestnav_ros.vision.health import Blindness, CameraHealth
from forestnav_ros.vision.pixels import Picture, halved


class SteeringNode(ForestnavNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("steering_classifier", **options)
        self._classify = self.declare_settings(SteeringSettings).load()
        self._camera_health = CameraHealth()
        self._blindness: Blindness | None = None
        self._action, self._overlay = self.publisher(topics.STEERING), self.publisher(topics.STEERING_OVERLAY)
        self._camera = CameraInput(self, self._on_frame)

    def _on_frame(self, picture: Picture, header: Any) -> None:
        small = halved(picture, self._classify.network.size)
        steering = self._classify(small)
        self._blindness = self._camera_health.check(small, messages.seconds(header.stamp))
        self._action.publish(convert.classification(self._blindness or steering, header))
        if self._overlay.get_subscription_count():
            label = self._blindness or f"{steering.action} {steering.confidence:.0%}"
            self._overlay.publish(convert.image(overlay.draw_label(overlay.canvas(picture), label), header))

    def health(self) -> Health:
        level, message, figures = self._camera.health()
        return (WARN, self._blindness.value, figures) if self._blindness and figures else (level, message, figures)


NODE = SteeringNode


def main() -> int:
    return run_nodes(NODE)
