"""Sensor messages to the core's readings. They take rclpy's messages and a bag's alike, and import neither."""

import math
import re
from typing import Any

import numpy as np

from forestnav_ros.pilot.readings import Decision, Goal, Odometry, State
from forestnav_ros.route.readings import NO_FIX, Fix
from forestnav_ros.steering.actions import Action
from forestnav_ros.vision.body import Imu, Transform
from forestnav_ros.vision.camera import Lens
from forestnav_ros.vision.pixels import Array
from forestnav_ros.vision.rotations import from_quaternion

UNSTATED_SIGMA = 2.0
"""Of a receiver that gives no covariance, in metres."""


def seconds(stamp: Any) -> float:
    return float(stamp.sec + stamp.nanosec * 1e-9)


def stamp_of(message: Any) -> float:
    return seconds(message.header.stamp)


def frame_of(message: Any) -> str:
    return str(message.header.frame_id).lstrip("/")


def _vector(value: Any) -> Array:
    return np.array([value.x, value.y, value.z])


def _rotation(q: Any) -> Array:
    return from_quaternion(q.x, q.y, q.z, q.w) if math.isfinite(q.x + q.y + q.z + q.w) else np.full((3, 3), np.nan)


def read_lens(info: Any) -> Lens | None:
    """None for an uncalibrated camera, whose driver sends zeros."""
    k, d = (info.k, info.d) if hasattr(info, "k") else (info.K, info.D)  # ROS 1 spells them in capitals.
    if not (k[0] > 0 and k[4] > 0 and info.width and info.height and math.isfinite(sum(k) + sum(d))):
        return None
    width, height = info.roi.width or info.width, info.roi.height or info.height
    focal = float(k[0]) / width, float(k[4]) / height
    centre = float(k[2] + 0.5 - info.roi.x_offset) / width, float(k[5] + 0.5 - info.roi.y_offset) / height
    fisheye = info.distortion_model in ("equidistant", "fisheye")
    count = 4 if fisheye else 5 if len(d) <= 5 else 8
    return Lens(focal, centre, (*map(float, d), *[0.0] * count)[:count], fisheye)


def read_transforms(message: Any) -> list[Transform]:
    transforms = []
    for link in message.transforms:
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = _rotation(link.transform.rotation), _vector(link.transform.translation)
        transforms.append(Transform(frame_of(link), link.child_frame_id.lstrip("/"), matrix))
    return transforms


def read_imu(message: Any) -> Imu:
    q = message.orientation
    # Drivers without an orientation should set the covariance to -1, but many just leave the quaternion as it was.
    known = message.orientation_covariance[0] != -1 and (q.x, q.y, q.z) != (0, 0, 0)
    orientation = _rotation(q) if known else None
    return Imu(frame_of(message), orientation, _vector(message.angular_velocity), _vector(message.linear_acceleration))


def read_odometry(message: Any) -> Odometry:
    pose = message.pose.pose
    rotation = _rotation(pose.orientation)
    return Odometry(pose.position.x, pose.position.y, math.atan2(rotation[1, 0], rotation[0, 0]))


def read_fix(message: Any) -> Fix:
    if message.status.status < 0:
        return NO_FIX
    variance = float(message.position_covariance[0] + message.position_covariance[4]) / 2
    sigma = math.sqrt(variance) if variance > 0 else UNSTATED_SIGMA
    return Fix(float(message.latitude), float(message.longitude), sigma)


def read_decision(array: Any) -> Decision | None:
    """None for one that this version does not know."""
    try:
        (status,) = array.status
        values = {pair.key: pair.value for pair in status.values}
        figures = float(values["speed"]), float(values["turn_rate"]), int(values.get("cycle", 0))
        return Decision(State(values["state"]), Action(status.name), status.message, *figures)
    except (KeyError, ValueError):
        return None


def read_goal(message: Any) -> Goal:
    position, covariance = message.pose.pose.position, message.pose.covariance
    return Goal(position.x, position.y, math.sqrt(abs(covariance[[0, 7]]).max()))


def read_wheels(joints: Any) -> tuple[float, ...] | None:
    """The left and right angles, then speeds, each a mean over that side's wheels and NaN if it is not given."""
    names = [name.lower() for name in joints.name]
    rolling = [n for n, name in enumerate(names) if "wheel" in name and not re.search("caster|steer", name)]
    sides = [
        [n for n in rolling or range(len(names)) if re.search(f"{side}|(^|_)[frbm]?{side[0]}(_|$)", names[n])]
        for side in ("left", "right")
    ]
    if not all(sides):
        return None
    return tuple(
        sum(values[n] for n in side) / len(side) if len(values) == len(names) else math.nan
        for values in (joints.position, joints.velocity)
        for side in sides
    )
