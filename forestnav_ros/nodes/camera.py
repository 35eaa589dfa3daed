"""Publishes frames and `CameraInfo` from a device, or plays a recording with the other sensors that it holds."""

import math
import threading
import time
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from forestnav_ros import topics
from forestnav_ros.bounds import clamp
from forestnav_ros.errors import FrameError
from forestnav_ros.hardware.settings import CameraSettings
from forestnav_ros.hardware.webcam import Webcam, is_device
from forestnav_ros.nodes import convert, sensor_messages
from forestnav_ros.nodes.base import ForestnavNode
from forestnav_ros.nodes.process import run_nodes
from forestnav_ros.nodes.reconnecting import Reconnecting
from forestnav_ros.outgoing import ERROR, OK, WARN, Health
from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.replay.inputs import open_with_camera
from forestnav_ros.replay.recording import Choices, Frame, Recording
from forestnav_ros.route.readings import Fix
from forestnav_ros.terrain.feel.joints import WheelJoints
from forestnav_ros.vision.body import Imu
from forestnav_ros.vision.camera import Lens
from forestnav_ros.vision.depth import Depth
from forestnav_ros.vision.pixels import size_of
from forestnav_ros.vision.transforms import Transform

LISTENERS, AWAIT_LISTENERS_S, SETTLE_S = 2, 5.0, 0.7
LONGEST_GAP_S = 2.0
PLAYED = (
    ("odometry", topics.ODOMETRY),
    ("odometry", topics.TF),
    ("imu", topics.IMU),
    ("joints", topics.JOINTS),
    ("gps", topics.GPS),
    ("transforms", topics.TF_STATIC),
    ("depth", topics.DEPTH),
    ("depth", topics.DEPTH_INFO),
)


class CameraNode(ForestnavNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("camera", **options)
        self._settings = settings = self.declare_settings(CameraSettings)
        self._lens: Lens | None = None
        self._frames = 0
        self._raw = None if settings.compressed else self.publisher(topics.IMAGE)
        self._compressed = self.publisher(topics.COMPRESSED)
        self._info = self.publisher(topics.CAMERA_INFO)
        self._source = Reconnecting(self._capture if is_device(settings.source) else partial(self._play, self._open()))
        self._source.start()

    @property
    def finished(self) -> bool:
        return self._source.ended

    def _capture(self, stop: threading.Event) -> None:
        with closing(Webcam(self._settings)) as webcam:
            while not stop.is_set():
                picture, age = webcam.read()
                self._publish_frame(Frame(picture), self.now() - age)

    def _open(self) -> Recording:
        choices = Choices(fps=self._settings.fps, depth=self._settings.other_sensors)
        recording = open_with_camera(Path(self._settings.source).expanduser(), choices)
        for note in recording.notes:
            self.get_logger().info(note)
        self._others = {
            topic: self.publisher(topic)
            for role, topic in PLAYED
            if role in recording.sources and self._settings.other_sensors
        }
        self._transforms: dict[str, Transform] = {}
        return recording

    def _play(self, recording: Recording, stop: threading.Event) -> None:
        """At the recording's own pace, stamped with the present time."""
        with closing(recording):
            self._await_listeners(stop)
            while True:
                due, latest = time.monotonic(), math.inf
                for moment, reading in recording.events():
                    if not isinstance(reading, Depth):  # Its time is when it was taken, which may lie behind.
                        due, latest = due + clamp(moment - latest, 0, LONGEST_GAP_S), moment
                    if stop.wait(due - time.monotonic()):
                        return
                    self._publish(reading, self.now())
                if stop.wait(1 / self._settings.fps) or not self._settings.loop:
                    return

    def _await_listeners(self, stop: threading.Event) -> None:
        """The nodes start together, and the start of the recording would otherwise be lost."""
        deadline = time.monotonic() + AWAIT_LISTENERS_S
        images = self._raw or self._compressed
        while images.get_subscription_count() < LISTENERS and time.monotonic() < deadline and not stop.wait(0.1):
            pass
        stop.wait(SETTLE_S)

    def _publish(self, reading: object, now: float) -> None:
        match reading:
            case Frame():
                self._publish_frame(reading, now)
            case FrameError():
                self._source.trouble = f"dropped a frame: {reading}"
            case Lens():
                self._lens = reading
            case _ if not self._others:
                pass
            case Imu():
                self._others[topics.IMU].publish(sensor_messages.imu(reading, now))
            case WheelJoints():
                self._others[topics.JOINTS].publish(sensor_messages.joints(reading, now))
            case Odometry():
                frames = self.robot.frames
                message = sensor_messages.odometry(reading, convert.header(now, frames.odom), frames.base)
                self._others[topics.ODOMETRY].publish(message)
                self._others[topics.TF].publish(sensor_messages.odometry_transform(message))
            case Fix():
                self._others[topics.GPS].publish(
                    sensor_messages.fix(reading, convert.header(now, self.robot.frames.base))
                )
            case Depth(metres, frame_id, lens):
                header = convert.header(now, frame_id or self.robot.frames.camera)
                if lens:
                    self._others[topics.DEPTH_INFO].publish(sensor_messages.camera_info(lens, size_of(metres), header))
                self._others[topics.DEPTH].publish(convert.image(metres, header))
            case Transform():
                self._transforms[reading.child] = reading
                self._others[topics.TF_STATIC].publish(sensor_messages.transforms(self._transforms.values(), now))

    def _publish_frame(self, frame: Frame, stamp: float) -> None:
        header, size = convert.header(stamp, frame.frame_id or self.robot.frames.camera), size_of(frame.picture)
        lens = self._lens or Lens.from_fov(self.robot.camera.fov_deg, size)
        raw = self._raw if self._raw and self._raw.get_subscription_count() else None
        jpeg = None
        if not (raw and raw.is_behind):  # A processor that drops frames has no time for what goes with them.
            if self._compressed.get_subscription_count():  # First, or on one core it would disturb the networks.
                jpeg = sensor_messages.compressed(frame.picture, header)
            self._info.publish(sensor_messages.camera_info(lens, size, header))
        if raw:
            raw.publish(convert.image(frame.picture, header))
        if jpeg:
            self._compressed.publish(jpeg)
        self._frames, self._source.trouble = self._frames + 1, ""

    def health(self) -> Health:
        frames, self._frames = self._frames, 0
        if self._source.trouble:
            return ERROR, self._source.trouble, {}
        return (OK, "running", {"rate_hz": frames}) if frames else (WARN, "waiting for a frame", {})

    def close(self) -> None:
        self._source.close()


NODE = CameraNode


def main() -> int:
    return run_nodes(NODE)
