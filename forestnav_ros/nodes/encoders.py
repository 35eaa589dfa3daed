"""The encoder board's lines in; `JointState`, `Odometry` and, if asked, the transform out."""

import contextlib
import threading
import time
from typing import Any

import numpy as np

from forestnav_ros import topics
from forestnav_ros.errors import DeviceError
from forestnav_ros.hardware.encoder_link import EncoderLink
from forestnav_ros.hardware.settings import EncoderSettings
from forestnav_ros.hardware.wheel_odometry import WheelOdometry, WheelState
from forestnav_ros.nodes import convert, sensor_messages
from forestnav_ros.nodes.base import ForestnavNode
from forestnav_ros.nodes.process import run_nodes
from forestnav_ros.nodes.reconnecting import Reconnecting
from forestnav_ros.outgoing import ERROR, OK, Health
from forestnav_ros.terrain.feel.joints import WheelJoints

SILENCE_S = 2.0
NOT_MEASURED, AT_LEAST, SKID = 1e6, 1e-9, 0.1
"""Variances; and sideways slip, as a share of the forward speed."""
LEAST_COVARIANCE = np.diag([AT_LEAST, AT_LEAST, NOT_MEASURED, NOT_MEASURED, NOT_MEASURED, AT_LEAST]).ravel()
_CELLS = np.arange(36).reshape(6, 6)
POSE_CELLS, TWIST_CELLS, SIDEWAYS_CELL = _CELLS[np.ix_([0, 1, 5], [0, 1, 5])], _CELLS[::5, ::5], _CELLS[1, 1]


class EncoderNode(ForestnavNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("encoders", **options)
        self._settings = self.declare_settings(EncoderSettings)
        self._odometry = WheelOdometry(self.robot.wheels, self._settings)
        self._joints, self._odom = self.publisher(topics.JOINTS), self.publisher(topics.ODOMETRY)
        self._tf = self.publisher(topics.TF) if self._settings.publish_tf else None
        self._board = Reconnecting(self._read)
        self._board.start()

    @property
    def finished(self) -> bool:
        return self._board.ended

    def _read(self, stop: threading.Event) -> None:
        with contextlib.closing(EncoderLink(self._settings.port)) as link:
            heard = time.monotonic()
            while not stop.is_set():
                if lines := link.read():
                    heard, self._board.trouble = time.monotonic(), ""
                    *_, newest = (self._odometry.add(ticks, heard) for ticks in lines)
                    self._publish(newest)  # It holds the totals, so a processor that is behind can catch up.
                if time.monotonic() - heard > SILENCE_S:
                    raise DeviceError(f"{link.path} sends no encoder lines: is the firmware on it?")

    def _publish(self, state: WheelState) -> None:
        frames, stamp = self.robot.frames, self.now() - (time.monotonic() - state.time)
        self._joints.publish(sensor_messages.joints(WheelJoints(state.angles.tolist(), state.rates.tolist()), stamp))

        message = sensor_messages.odometry(state.pose, convert.header(stamp, frames.odom), frames.base, state.velocity)
        pose, twist = message.pose.covariance, message.twist.covariance
        pose[:] = twist[:] = LEAST_COVARIANCE
        pose[POSE_CELLS] += state.pose_covariance
        twist[TWIST_CELLS] += state.velocity_covariance
        twist[SIDEWAYS_CELL] += (SKID * state.velocity[0]) ** 2 + state.velocity_covariance[0, 0]
        self._odom.publish(message)

        if self._tf:
            self._tf.publish(sensor_messages.odometry_transform(message))

    def health(self) -> Health:
        figures: dict[str, object] = {"lost_lines": self._odometry.lost_lines, "reboots": self._odometry.reboots}
        return (ERROR, self._board.trouble, figures) if self._board.trouble else (OK, "running", figures)

    def close(self) -> None:
        self._board.close()


NODE = EncoderNode


def main() -> int:
    return run_nodes(NODE)
