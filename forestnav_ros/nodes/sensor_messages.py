"""The core's readings as sensor messages: the reverse of `forestnav_ros.messages`."""

import cv2
import numpy as np
from geometry_msgs import msg as geometry
from nav_msgs import msg as nav
from sensor_msgs import msg as sensor
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from forestnav_ros.nodes import convert
from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.vision.body import Imu, Transform
from forestnav_ros.vision.camera import Lens
from forestnav_ros.vision.pixels import Array, Picture, Size
from forestnav_ros.vision.rotations import to_quaternion

JPEG_QUALITY = 90


def _vector(values: Array) -> geometry.Vector3:
    return geometry.Vector3(**dict(zip("xyz", map(float, values), strict=True)))


def _quaternion(rotation: Array) -> geometry.Quaternion:
    return geometry.Quaternion(**dict(zip("xyzw", to_quaternion(rotation), strict=True)))


def compressed(picture: Picture, header: Header) -> sensor.CompressedImage:
    message = sensor.CompressedImage(header=header, format="bgr8; jpeg compressed bgr8")
    message.data.frombytes(cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes())
    return message


def camera_info(lens: Lens, size: Size, header: Header) -> sensor.CameraInfo:
    k = lens.matrix(size)
    k[:2, 2] -= 0.5  # ROS counts from the middle of the first pixel.
    distortion = list(lens.distortion or [0.0] * 5)
    model = "equidistant" if lens.fisheye else "plumb_bob" if len(distortion) == 5 else "rational_polynomial"
    message = sensor.CameraInfo(header=header, width=size[0], height=size[1], distortion_model=model, d=distortion)
    message.k, message.r, message.p = k.ravel(), np.eye(3).ravel(), np.column_stack([k, np.zeros(3)]).ravel()
    return message


def transform(link: Transform, time: float) -> geometry.TransformStamped:
    pose = geometry.Transform(translation=_vector(link.matrix[:3, 3]), rotation=_quaternion(link.matrix[:3, :3]))
    return geometry.TransformStamped(
        header=convert.header(time, link.parent), child_frame_id=link.child, transform=pose
    )


def imu(reading: Imu, time: float) -> sensor.Imu:
    message = sensor.Imu(header=convert.header(time, reading.frame))
    message.angular_velocity, message.linear_acceleration = _vector(reading.turn_rates), _vector(reading.acceleration)
    if reading.orientation is None:
        message.orientation_covariance[0] = -1.0
    else:
        message.orientation = _quaternion(reading.orientation)
    return message


def odometry(pose: Odometry, header: Header, base_frame: str) -> nav.Odometry:
    message = nav.Odometry(header=header, child_frame_id=base_frame)
    message.pose.pose = convert.pose(pose.x, pose.y, pose.yaw)
    return message


def odometry_transform(message: nav.Odometry) -> TFMessage:
    link = geometry.TransformStamped(header=message.header, child_frame_id=message.child_frame_id)
    position, link.transform.rotation = message.pose.pose.position, message.pose.pose.orientation
    link.transform.translation.x, link.transform.translation.y = position.x, position.y
    return TFMessage(transforms=[link])
