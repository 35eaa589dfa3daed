"""`forestnav_ros.outgoing`, making rclpy's messages."""

import importlib
from functools import cache
from typing import Any

from forestnav_ros.outgoing import Outgoing


@cache
def message_type(name: str) -> Any:
    package, _, message = name.partition("/")
    return getattr(importlib.import_module(f"{package}.msg"), message)


def _new(kind: str, data: Any = None, **fields: Any) -> Any:
    message = message_type(kind)(**fields)
    if data is not None:
        message.data.frombytes(data.data)  # Assigning would check each byte.
    return message


OUTGOING = Outgoing(_new)
camera_info, compressed, fix, imu = OUTGOING.camera_info, OUTGOING.compressed, OUTGOING.fix, OUTGOING.imu
goal, joints, transforms = OUTGOING.goal, OUTGOING.joints, OUTGOING.transforms
odometry, odometry_transform = OUTGOING.odometry, OUTGOING.odometry_transform
