"""Writes a trial's bag as `field.launch.py` records it, with no ROS installed."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from forestnav_ros import topics
from forestnav_ros.errors import InputError
from forestnav_ros.hardware.bag_messages import new_message, serialised
from forestnav_ros.hardware.bag_writer import BagWriter
from forestnav_ros.hardware.conditions import Conditions
from forestnav_ros.hardware.recorder import OF_A_TRIAL
from forestnav_ros.outgoing import JPEG_QUALITY, Outgoing
from forestnav_ros.pilot.readings import Decision, Goal, Odometry
from forestnav_ros.replay.recording import Frame
from forestnav_ros.robot import Robot
from forestnav_ros.route.readings import Fix
from forestnav_ros.terrain.feel.joints import WheelJoints
from forestnav_ros.vision.body import Imu
from forestnav_ros.vision.camera import Lens
from forestnav_ros.vision.depth import Depth
from forestnav_ros.vision.pixels import size_of
from forestnav_ros.vision.transforms import Transform


class TrialBag:
    def __init__(
        self, folder: Path, robot: Robot, conditions: Conditions | None = None, quality: int = JPEG_QUALITY
    ) -> None:
        """`folder` is new or empty. `conditions` may give the site, the group and the route."""
        if folder.exists() and (folder.is_file() or any(folder.iterdir())):
            raise InputError(f"{folder} already exists, and a recording is never overwritten")
        folder.mkdir(parents=True, exist_ok=True)
        (conditions or Conditions()).model_copy(update={"robot": robot, "trial": True}).write(folder)
        self._writer = BagWriter(folder, map(_absolute, OF_A_TRIAL))
        self._robot, self._quality, self._out = robot, quality, Outgoing(new_message)
        self._lens: Lens | None = None
        self._frame_stamp: float | None = None
        self._velocity = 0.0, 0.0

    def add(self, time: float, reading: object) -> None:
        """A `Lens` is written with each later frame, and the speeds of `WheelJoints` with each later `Odometry`."""
        out, frames = self._out, self._robot.frames
        match reading:
            case Frame():
                self._add_frame(time, reading)
            case Lens():
                self._lens = reading
            case Depth():
                header = out.header(time, reading.frame_id or frames.camera)
                self._write(topics.DEPTH, time, out.image(reading.metres.astype(float), header))
            case Imu():
                self._write(topics.IMU, time, out.imu(reading, time))
            case WheelJoints():
                self._velocity = self._robot.wheels.motion(*reading.rates)
                self._write(topics.JOINTS, time, out.joints(reading, time))
            case Odometry():
                header = out.header(time, frames.odom)
                self._write(topics.ODOMETRY, time, out.odometry(reading, header, frames.base, self._velocity))
            case Fix():
                self._write(topics.GPS, time, out.fix(reading, out.header(time, frames.base)))
            case Transform():
                self._write(topics.TF_STATIC, time, out.transforms([reading], time))
            case Goal():
                self._write(topics.GOAL, time, out.goal(reading, out.header(time, frames.base)))
            case Decision():
                header = out.header(time, frames.base)
                self._write(topics.DECISION, time, out.decision(reading, header, self._frame_stamp))
            case _:
                raise TypeError(f"a bag has no topic for {type(reading).__name__}")

    def close(self) -> None:
        self._writer.close()

    def _add_frame(self, time: float, frame: Frame) -> None:
        header, size = self._out.header(time, frame.frame_id or self._robot.frames.camera), size_of(frame.picture)
        lens, self._frame_stamp = self._lens or Lens.from_fov(self._robot.camera.fov_deg, size), time
        self._write(topics.CAMERA_INFO, time, self._out.camera_info(lens, size, header))
        self._write(topics.COMPRESSED, time, self._out.compressed(frame.picture, header, self._quality))

    def _write(self, topic: topics.Topic, time: float, message: Any) -> None:
        topic = _absolute(topic)
        self._writer.declare(topic)
        self._writer.add(topic.name, max(round(time * 1e9), 0), serialised(message))


def _absolute(topic: topics.Topic) -> topics.Topic:
    return replace(topic, name="/" + topic.name.lstrip("/"))
