"""`forestnav_ros.outgoing`, making rclpy's messages."""

from functools import cache
from typing import Any

from forestnav_ros.nodes.base import message_type
from forestnav_ros.outgoing import Outgoing

_message_type = cache(message_type)


def _new(kind: str, data: Any = None, **fields: Any) -> Any:
    message = _message_type(kind)(**fields)
    if data is not None:
        message.data.frombytes(data.data)  # Assigning would check each byte.
    return message


OUTGOING = Outgoing(_new)
camera_info, compressed, fix, imu = OUTGOING.camera_info, OUTGOING.compressed, OUTGOING.fix, OUTGOING.imu
goal, joints, transforms = OUTGOING.goal, OUTGOING.joints, OUTGOING.transforms
odometry, odometry_transform = OUTGOING.odometry, OUTGOING.odometry_transform
