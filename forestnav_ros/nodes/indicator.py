"""Shows the pilot's decision on the LED rings, and as a picture."""

import contextlib
import time
from typing import Any

from forestnav_ros import topics
from forestnav_ros.errors import DeviceError
from forestnav_ros.hardware.rings import Rings
from forestnav_ros.hardware.settings import RingSettings
from forestnav_ros.nodes import convert
from forestnav_ros.nodes.base import ForestnavNode
from forestnav_ros.nodes.process import run_nodes
from forestnav_ros.outgoing import ERROR, OK, WARN, Health
from forestnav_ros.pilot.rings import PATTERNS, RECORDING, draw_rings, ring_colours
from forestnav_ros.steering.actions import Action

SILENCE_S = 0.4
RETRY_S = 5.0


class IndicatorNode(ForestnavNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("indicator", **options)
        self._settings = self.declare_settings(RingSettings)
        self._pattern: str = Action.FAULT
        self._heard = -SILENCE_S
        self._rings: Rings | None = None
        self._trouble = ""
        self._picture = self.publisher(topics.RINGS)
        if self._settings.shows == "pilot":
            self.subscribe(topics.DECISION, lambda decision: self._hear("".join(s.name for s in decision.status)))
        else:
            self.subscribe(topics.RECORDING, lambda on: self._hear(RECORDING if on.data else Action.STOP))
        self.every(0.1, self._show)
        if self._settings.device:
            self._connect()
            self.every(RETRY_S, self._connect)

    @property
    def _silent(self) -> bool:
        return time.monotonic() - self._heard > SILENCE_S

    def _hear(self, pattern: str) -> None:
        self._pattern, self._heard = pattern if pattern in PATTERNS else Action.FAULT, time.monotonic()

    def _connect(self) -> None:
        try:
            self._rings, self._trouble = self._rings or Rings(self._settings), ""
        except DeviceError as error:
            self._lose_rings(error)

    def _lose_rings(self, error: DeviceError) -> None:
        self._rings, self._trouble = None, f"{error}; the pattern is drawn on {self._picture.topic_name}"

    def _show(self) -> None:
        pattern = Action.FAULT if self._silent else self._pattern
        colours = ring_colours(pattern, (self._settings.outer, self._settings.inner))
        if self._picture.get_subscription_count():
            self._picture.publish(convert.image(draw_rings(colours), convert.header(self.now())))
        if self._rings:
            try:
                self._rings.show(colours)
            except DeviceError as error:
                self._lose_rings(error)

    def health(self) -> Health:
        if self._silent:
            return ERROR, "; ".join(filter(None, [f"the {self._settings.shows} is silent", self._trouble])), {}
        if self._trouble:
            return WARN, self._trouble, {}
        return OK, "running", {"pattern": self._pattern}

    def close(self) -> None:
        if self._rings:
            with contextlib.suppress(DeviceError):
                self._rings.darken()


NODE = IndicatorNode


def main() -> int:
    return run_nodes(NODE)
