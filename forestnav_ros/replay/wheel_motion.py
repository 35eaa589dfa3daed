"""A bag's wheel motion, from any robot's `Odometry` or from wheel encoders' `JointState`."""

from array import array
from collections.abc import Iterable
from typing import Any

import numpy as np

from forestnav_ros import messages
from forestnav_ros.labelling.motion import Motion
from forestnav_ros.replay.bag import Message
from forestnav_ros.replay.bag_recording import BagRecording
from forestnav_ros.replay.recording import Recording
from forestnav_ros.robot import Wheels
from forestnav_ros.vision.pixels import Array

CLOCK_SLACK_S, LONGEST_LAG_S, SAME_CLOCK_S = 0.05, 2.0, 0.2


def read_motion(recording: Recording, wheels: Wheels) -> Motion | None:
    """On the frames' clock. None for a recording with no wheel motion."""
    if not isinstance(recording, BagRecording) or not (topic := recording.sources.get("wheels")):
        return None
    is_odometry = topic == recording.sources.get("odometry")
    table = _table(recording.bag.messages([topic]), _pose if is_odometry else messages.read_wheels, recording)
    if len(table) < 2:
        return None
    if is_odometry:
        times, x, y, yaw = table.T
        turns = (np.diff(yaw) + np.pi) % (2 * np.pi) - np.pi
        headings = yaw[:-1] + turns / 2
        return Motion(times, np.diff(x) * np.cos(headings) + np.diff(y) * np.sin(headings), turns)
    return Motion(table[:, 0], *wheels.motion(*_rolled(table).T))


def total_rolled(recording: BagRecording) -> Array:
    """The radians that the left and right wheels turn over the whole bag."""
    table = _table(recording.bag.messages([recording.sources["joints"]]), messages.read_wheels, recording)
    return np.asarray(np.nansum(_rolled(table), axis=0))


def _pose(message: Any) -> tuple[float, ...]:
    return tuple(vars(messages.read_odometry(message)).values())


def _rolled(table: Array) -> Array:
    """From angles where the joints give them, and otherwise from their speeds."""
    by_angle, by_speed = (
        np.diff(table[:, 1:3], axis=0),
        (table[1:, 3:] + table[:-1, 3:]) / 2 * np.diff(table[:, :1], axis=0),
    )
    if np.nanmax(np.abs(table[:, 1:3]), initial=0) <= 2 * np.pi:  # Some drivers wrap the angle; speeds tell how often.
        by_angle += 2 * np.pi * np.round((np.nan_to_num(by_speed) - by_angle) / (2 * np.pi))
    return by_angle if np.nan_to_num(by_angle).any() else by_speed


def _table(stream: Iterable[Message], read: Any, recording: BagRecording) -> Array:
    """A row for each message: a time that only rises, then what `read` gives."""
    cells, count = array("d"), 0
    for message in stream:
        if row := read(message.data):
            cells.extend((messages.stamp_of(message.data), message.log_time, *row))
            count += 1
    if not count:
        return np.zeros((0, 5))
    stamps, logged, *values = np.reshape(cells, (count, -1)).T
    # A message is logged after its stamp. Where that holds for both sensors, they share the recorder's clock.
    lags, on_camera_clock = (np.median(logged - stamps), -recording.clock_offset), logged + recording.clock_offset
    shared = all(-CLOCK_SLACK_S < lag < LONGEST_LAG_S for lag in lags) or abs(lags[0] - lags[1]) < SAME_CLOCK_S
    times = stamps if shared else on_camera_clock
    # Each column in one piece, or every interpolation in it would copy it whole.
    return np.asfortranarray(np.column_stack([times, *values])[np.unique(times, return_index=True)[1]])
