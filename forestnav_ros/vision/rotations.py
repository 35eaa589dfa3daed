"""Rotation matrices."""

import math

import cv2
import numpy as np

from forestnav_ros.vision.pixels import Array

UP = np.array([0.0, 0.0, 1.0])
FROM_OPTICAL = np.array([[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]])


def about(vector: Array) -> Array:
    """About `vector`, by its length."""
    return cv2.Rodrigues(np.asarray(vector, float))[0]


def from_degrees(roll: float, pitch: float, yaw: float) -> Array:
    x, y, z = (about(vector) for vector in np.diag(np.radians([roll, pitch, yaw])))
    return np.asarray(z @ y @ x)


def from_quaternion(x: float, y: float, z: float, w: float) -> Array:
    sine = math.hypot(x, y, z)
    return about(np.multiply((x, y, z), 2 * math.atan2(sine, w) / sine if sine else 0))


def to_quaternion(rotation: Array) -> tuple[float, float, float, float]:
    vector = cv2.Rodrigues(rotation)[0].ravel()
    angle = math.hypot(*vector)
    x, y, z = (vector * (math.sin(angle / 2) / angle if angle else 0)).tolist()
    return x, y, z, math.cos(angle / 2)


def righting(direction: Array, share: float = 1.0) -> Array:
    """The shortest rotation that points `direction` up, or a share of it."""
    x, y, z = direction.tolist()
    sine = math.hypot(x, y)
    axis = np.array([y / sine, -x / sine, 0.0] if sine else [1.0, 0.0, 0.0])
    return about(axis * (share * math.atan2(sine, z)))
