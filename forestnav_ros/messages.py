"""Sensor messages to the core's readings. They take rclpy's messages and a bag's alike, and import neither."""

import math
import re
from functools import lru_cache
from typing import Any

import numpy as np

from forestnav_ros.pilot.readings import Decision, Goal, Odometry, State
from forestnav_ros.route.readings import NO_FIX, Fix
from forestnav_ros.steering.actions import Action
from forestnav_ros.terrain.feel.joints import WheelJoints
from forestnav_ros.terrain.felt import Felt
from forestnav_ros.vision.body import Imu
from forestnav_ros.vision.camera import Lens
from forestnav_ros.vision.pixels import Array
from forestnav_ros.vision.rotations import from_quaternion
from forestnav_ros.vision.transforms import Transform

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
    return from_quaternion(q.x, q.y, q.z, q.w)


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


def read_pose(pose: Any) -> Odometry:
    return Odometry.of(_vector(pose.position), _rotation(pose.orientation))


def read_odometry(message: Any) -> Odometry:
    return read_pose(message.pose.pose)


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


def read_felt(array: Any) -> Felt | None:
    """None for one that this version does not know, or whose figures are not valid."""
    try:
        (status,) = array.status
        values = {pair.key: pair.value for pair in status.values}
        confidence, cost, since = (float(values[name]) for name in ("confidence", "cost", "since"))
    except (KeyError, ValueError):
        return None
    valid = 0 <= confidence <= 1 and 0 <= cost <= 1 and math.isfinite(since)
    return Felt(status.name, confidence, cost, status.message == "moving", since) if valid else None


def read_joints(joints: Any) -> WheelJoints | None:
    """Each figure is a mean over that side's wheels. None unless both sides have a wheel."""
    left, right = _sides(tuple(joints.name))
    if not (left and right):
        return None

    def means(values: Any) -> tuple[float, float]:
        if len(values) != len(joints.name):
            return math.nan, math.nan
        return float(sum(values[n] for n in left)) / len(left), float(sum(values[n] for n in right)) / len(right)

    currents = means(joints.effort)
    return WheelJoints(means(joints.position), means(joints.velocity), None if math.isnan(sum(currents)) else currents)


def read_wheels(joints: Any) -> tuple[float, ...] | None:
    """The left and right angles, then speeds."""
    return (*wheels.angles, *wheels.rates) if (wheels := read_joints(joints)) else None


@lru_cache(maxsize=16)
def _sides(joints: tuple[str, ...]) -> list[list[int]]:
    """Which of the joints are left wheels, and which right."""
    names = [name.lower() for name in joints]
    rolling = [n for n, name in enumerate(names) if "wheel" in name and not re.search("caster|steer", name)]
    return [
        [n for n in rolling or range(len(names)) if re.search(f"{side}|(^|_)[frbm]?{side[0]}(_|$)", names[n])]
        for side in ("left", "right")
    ]
