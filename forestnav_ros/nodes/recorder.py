"""Records compressed frames, encoders, IMU and GPS to a bag, and in a trial the goal and the pilot's decisions."""

import time
from dataclasses import replace
from functools import partial
from typing import Any

from std_msgs.msg import Bool

from forestnav_ros import topics
from forestnav_ros.hardware.recorder import OF_A_TRIAL, SENSORS, Recorder
from forestnav_ros.hardware.settings import RecorderSettings
from forestnav_ros.nodes.base import ForestnavNode, qos_profile
from forestnav_ros.nodes.process import run_node
from forestnav_ros.nodes.sensor_messages import message_type
from forestnav_ros.outgoing import ERROR, OK, WARN, Health
from forestnav_ros.topics import Qos

DEPTH = (topics.DEPTH_COMPRESSED, topics.DEPTH_INFO)
SILENCE_S = 1.0
STALLED_S = 2.0


class RecorderNode(ForestnavNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("recorder", **options)
        settings = self.declare_settings(RecorderSettings)
        recorded = [*(OF_A_TRIAL if settings.trial else SENSORS), *(DEPTH if settings.depth else ())]
        named = {topic: self.resolve_topic_name(topic.name) for topic in recorded}
        resolved = [replace(topic, name=name) for topic, name in named.items()]
        self._recorder = Recorder(settings, self.robot, resolved)
        self._names, self._heard = named, dict.fromkeys(recorded, -SILENCE_S)
        for topic in recorded:
            qos = qos_profile(topic.qos if topic.qos is Qos.LATCHED else Qos.SENSOR)
            qos.depth = 100  # Unlike the other nodes, it wants every message and not just the newest.
            self.create_subscription(
                message_type(topic.type), topic.name, partial(self._on_message, topic), qos, raw=True
            )
        self._recording = self.publisher(topics.RECORDING)
        self.create_timer(0.1, lambda: self._recording.publish(Bool(data=self.health()[0] == OK)))

    def _on_message(self, topic: topics.Topic, data: bytes) -> None:
        self._heard[topic] = time.monotonic()
        self._recorder.add(self._names[topic], self.get_clock().now().nanoseconds, data)

    def health(self) -> Health:
        """All is well only while the recording can be labelled, which takes frames and wheel motion."""
        now, figures = time.monotonic(), dict[str, object](dropped=self._recorder.dropped)
        if self._recorder.stopped:
            return ERROR, self._recorder.stopped, figures
        if self._recorder.without_frames:
            return WARN, "the disk is nearly full, so the trial is recorded without its frames", figures
        if now - self._recorder.synced > STALLED_S:
            return WARN, "the disk is not keeping up", figures
        for needed in ([topics.COMPRESSED], [topics.JOINTS, topics.ODOMETRY]):
            if now - max(self._heard[topic] for topic in needed) > SILENCE_S:
                return WARN, f"nothing to record on {' or '.join(self._names[topic] for topic in needed)}", figures
        return OK, f"recording to {self._recorder.folder}", figures

    def close(self) -> None:
        self._recorder.close()
        self.get_logger().info(f"the recording is in {self._recorder.folder}")


NODE = RecorderNode


def main() -> int:
    return run_node(NODE)
