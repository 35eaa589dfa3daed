"""Records compressed frames, encoders, IMU and GPS to a bag, and in a trial the goal and the pilot's decisions."""

import time
from collections import deque
from dataclasses import replace
from functools import partial
from typing import Any

from std_msgs.msg import Bool

from forestnav_ros import topics
from forestnav_ros.errors import DeviceError
from forestnav_ros.hardware.recorder import OF_A_TRIAL, SENSORS, Recorder
from forestnav_ros.hardware.settings import RecorderSettings
from forestnav_ros.nodes.base import EVERY_READING, ForestnavNode
from forestnav_ros.nodes.process import run_nodes
from forestnav_ros.outgoing import ERROR, OK, WARN, Health
from forestnav_ros.topics import Qos

DEPTH = (topics.DEPTH_COMPRESSED, topics.DEPTH_INFO)
SILENCE_S = 1.0
STALLED_S = 2.0
RETRY_S = 1.0


class RecorderNode(ForestnavNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("recorder", **options)
        settings = self.declare_settings(RecorderSettings)
        recorded = [*(OF_A_TRIAL if settings.trial else SENSORS), *(DEPTH if settings.depth else ())]
        named = {topic: self.resolve_topic_name(topic.name) for topic in recorded}
        resolved = [replace(topic, name=name) for topic, name in named.items()]
        self._begin = partial(Recorder, settings, self.robot, resolved)
        self._recorder: Recorder | None = None
        self._latched, self._trouble = deque[tuple[str, bytes]](maxlen=EVERY_READING), ""
        self._keep_recording()
        self._names, self._heard = named, dict.fromkeys(named.values(), -SILENCE_S)
        for topic in recorded:
            heard_as = topic if topic.qos is Qos.LATCHED else replace(topic, qos=Qos.SENSOR)
            self.subscribe(heard_as, partial(self._on_message, topic), depth=EVERY_READING, raw=True)
        self._recording = self.publisher(topics.RECORDING)
        self.every(0.1, lambda: self._recording.publish(Bool(data=self.health()[0] == OK)))
        self.every(RETRY_S, self._keep_recording)

    def _keep_recording(self) -> None:
        """A disk that fails must not take down the nodes that share this process. Once it works, a new bag begins."""
        if self._recorder and self._recorder.stopped:
            self._trouble = self._recorder.stopped
            self.close()
        if not self._recorder:
            try:
                self._recorder = self._begin()
            except DeviceError as error:
                self._trouble = self._trouble or str(error)
                return
            for name, data in self._latched:
                self._recorder.add(name, round(self.now() * 1e9), data)

    def _on_message(self, topic: topics.Topic, data: bytes) -> None:
        name = self._names[topic]
        self._heard[name] = time.monotonic()
        if topic.qos is Qos.LATCHED:
            self._latched.append((name, data))
        if self._recorder:
            self._recorder.add(name, round(self.now() * 1e9), data)

    def health(self) -> Health:
        """All is well only while the recording can be labelled, which takes frames and wheel motion."""
        if not self._recorder or self._recorder.stopped:
            return ERROR, self._recorder.stopped if self._recorder else self._trouble, {}
        now, figures = time.monotonic(), dict[str, object](dropped=self._recorder.dropped)
        if self._recorder.without_frames:
            return WARN, "the disk is nearly full, so the trial is recorded without its frames", figures
        if now - self._recorder.synced > STALLED_S:
            return WARN, "the disk is not keeping up", figures
        for needed in ([topics.COMPRESSED], [topics.JOINTS, topics.ODOMETRY]):
            if now - max(self._heard[self._names[topic]] for topic in needed) > SILENCE_S:
                return WARN, f"nothing to record on {' or '.join(self._names[topic] for topic in needed)}", figures
        return OK, f"recording to {self._recorder.folder}", figures

    def close(self) -> None:
        if self._recorder:
            self._recorder.close()
            self.get_logger().info(f"the recording is in {self._recorder.folder}")
        self._recorder = None


NODE = RecorderNode


def main() -> int:
    return run_nodes(NODE)
