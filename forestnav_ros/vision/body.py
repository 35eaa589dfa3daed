"""Where the sensors sit and how the chassis leans. Calibration and static transforms win over the robot profile."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forestnav_ros.bounds import clamp
from forestnav_ros.robot import Orientation, Robot
from forestnav_ros.vision.camera import Camera, Lens
from forestnav_ros.vision.pixels import Array, Size
from forestnav_ros.vision.rotations import FROM_OPTICAL, UNTURNED, UP, about, from_degrees, righting
from forestnav_ros.vision.transforms import Transform, TransformTree

GRAVITY, GRAVITY_SETTLES_S = 9.81, 1.0
SLOPE_SETTLES_S = 2.0
LONGEST_STEP_S = 0.1
MIN_CAMERA_HEIGHT = 0.02
WILDEST = 1e6
"""A reading of this size is a fault, as is one that is not a number."""


@dataclass(frozen=True)
class Imu:
    frame: str
    orientation: Array | None
    turn_rates: Array
    acceleration: Array

    @cached_property
    def finite(self) -> bool:
        turned = [] if self.orientation is None else self.orientation.ravel().tolist()
        return math.hypot(*self.turn_rates.tolist(), *self.acceleration.tolist(), *turned) < WILDEST


def _rotation(mount: Orientation) -> Array:
    return from_degrees(mount.roll_deg, mount.pitch_deg, mount.yaw_deg)


class Body:
    def __init__(self, robot: Robot, bounces: bool = False) -> None:
        """Where the chassis `bounces`, only the force averages to gravity. Elsewhere a bump has no extra weight."""
        self._robot, self._bounces = robot, bounces
        self._imu_mount, self._camera_mount = _rotation(robot.imu), _rotation(robot.camera) @ FROM_OPTICAL
        self._lens: Lens | None = None
        self._transforms = TransformTree()
        self._poses: dict[str, Array | None] = {}
        self._attitude: Array | None = None
        self._slope, self._imu_time = UP, 0.0
        self._cameras: dict[tuple[str, Size], Camera] = {}

    def feed(self, reading: object, now: float) -> None:
        match reading:
            case Lens() if reading != self._lens:
                self._lens = reading
            case Transform() if self._transforms.add(reading):
                self._poses.clear()
                self._attitude = None
            case Imu() if reading.finite:
                self._lean(reading, now)
            case _:
                return
        self._cameras.clear()

    @property
    def tilt(self) -> float:
        """From upright, in radians."""
        return 0.0 if self._attitude is None else math.acos(clamp(self._attitude[2, 2], -1, 1))

    @property
    def up(self) -> Array | None:
        """A unit vector in the base frame, once the IMU has given one."""
        return None if self._attitude is None else self._attitude[2]

    def camera(self, frame: str, size: Size) -> Camera:
        """The camera that takes pictures in `frame`, as it stands over the ground just now."""
        if (frame, size) not in self._cameras:
            mount = self._robot.camera
            rotation, position = self._camera_mount, np.array([mount.forward, mount.left, mount.height])
            if (pose := self.camera_pose(frame)) is not None:
                rotation, position = pose[:3, :3], pose[:3, 3]
            if self._attitude is not None:
                rotation = righting(self._slope @ self._attitude) @ rotation
            lens = self._lens or Lens.from_fov(mount.fov_deg, size)
            self._cameras = {(frame, size): Camera(lens, rotation, position)}
        return self._cameras[frame, size]

    def camera_pose(self, frame: str) -> Array | None:
        """Of the optical frame over the ground, if the static transforms give one that can be right."""
        pose, ground = self._pose(frame), self._pose("base_footprint")
        if pose is None:
            return None
        pose = pose.copy()
        pose[2, 3] += self._robot.footprint.base_height if ground is None else -ground[2, 3]
        if pose[2, 2] > max(0, -pose[2, 1]):  # Its z is up, so it is the camera's link and not its optical frame.
            pose[:3, :3] = pose[:3, :3] @ FROM_OPTICAL
        return pose if pose[2, 3] >= MIN_CAMERA_HEIGHT else None

    def imu_mount(self, frame: str) -> Array:
        """From the IMU's frame to the base frame."""
        pose = self._pose(frame)
        return UNTURNED if frame == self._robot.frames.base else self._imu_mount if pose is None else pose[:3, :3]

    def _pose(self, frame: str) -> Array | None:
        """In the base frame."""
        if frame not in self._poses:
            base = self._robot.frames.base
            self._poses[frame] = None if frame == base else self._transforms.pose(frame, base)
        return self._poses[frame]

    def _lean(self, imu: Imu, now: float) -> None:
        """Tracks the attitude, and the slope as its slow average: only a jolt off the slope moves the picture."""
        mount = self.imu_mount(imu.frame)
        step, first = clamp(now - self._imu_time, 0, LONGEST_STEP_S), self._attitude is None
        if imu.orientation is not None:
            attitude = imu.orientation @ mount.T
        elif self._attitude is not None:
            turned, gravity = self._attitude @ about(mount @ imu.turn_rates * step), mount @ imu.acceleration
            weight = min(math.hypot(*gravity) / GRAVITY, 10) if self._bounces else 1
            attitude = righting(turned @ gravity, weight * step / GRAVITY_SETTLES_S) @ turned
        elif imu.acceleration.any():
            attitude = righting(mount @ imu.acceleration)
        else:
            return
        self._slope = self._slope + (attitude[:, 2] - self._slope) * (1 if first else step / SLOPE_SETTLES_S)
        self._attitude, self._imu_time = attitude, now
