"""Rotation matrices."""

import math

import cv2
import numpy as np

from forestnav_ros.vision.pixels import Array

UNTURNED = np.eye(3)
UP = np.array([0.0, 0.0, 1.0])
FROM_OPTICAL = np.array([[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]])


def about(vector: Array) -> Array:
    """About `vector`, by its length."""
    return _about(*np.asarray(vector, float).tolist())


def _about(x: float, y: float, z: float) -> Array:
    angle = math.hypot(x, y, z)
    scale = math.sin(angle / 2) / angle if 0 < angle < math.inf else 0.0
    return from_quaternion(x * scale, y * scale, z * scale, math.cos(angle / 2) if angle < math.inf else math.nan)


def from_degrees(roll: float, pitch: float, yaw: float) -> Array:
    x, y, z = (about(vector) for vector in np.diag(np.radians([roll, pitch, yaw])))
    return np.asarray(z @ y @ x)


def from_quaternion(x: float, y: float, z: float, w: float) -> Array:
    """Of any length. These few figures take NumPy far longer than plain floats, for each reading of the IMU."""
    length = math.hypot(x, y, z, w) or 1.0
    x, y, z, w = x / length, y / length, z / length, w / length
    return np.array(
        [
            [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
            [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
            [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
        ]
    )


def to_quaternion(rotation: Array) -> tuple[float, float, float, float]:
    vector = cv2.Rodrigues(rotation)[0].ravel()
    angle = math.hypot(*vector)
    x, y, z = (vector * (math.sin(angle / 2) / angle if angle else 0)).tolist()
    return x, y, z, math.cos(angle / 2)


def righting(direction: Array, share: float = 1.0) -> Array:
    """The shortest rotation that points `direction` up, or a share of it."""
    x, y, z = direction.tolist()
    sine = math.hypot(x, y)
    angle = share * math.atan2(sine, z)
    return _about(y / sine * angle, -x / sine * angle, 0.0) if sine else _about(angle, 0.0, 0.0)
