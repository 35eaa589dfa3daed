"""The core's readings as messages, the reverse of `messages`. They are rclpy's or a bag's, as the factory is."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import cv2
import numpy as np

from forestnav_ros.pilot.readings import Decision, Goal, Odometry, State
from forestnav_ros.route.readings import Fix
from forestnav_ros.stock.urdf import LEFT_JOINT, RIGHT_JOINT
from forestnav_ros.terrain.feel.joints import WheelJoints
from forestnav_ros.terrain.felt import Felt
from forestnav_ros.vision.body import Imu
from forestnav_ros.vision.camera import Lens
from forestnav_ros.vision.pixels import Array, Picture, Size
from forestnav_ros.vision.rotations import UNTURNED, to_quaternion
from forestnav_ros.vision.transforms import Transform

JPEG_QUALITY = 90
OK, WARN, ERROR = b"\0", b"\1", b"\2"
NO_FIX, FIX, SERVICE_GPS = -1, 0, 1
COVARIANCE_UNKNOWN, COVARIANCE_DIAGONAL = 0, 2
Health = tuple[bytes, str, dict[str, object]]
"""Level, message and figures."""


def decision_health(decision: Decision) -> Health:
    level = {State.FAULT: ERROR, State.HOLD: WARN, State.DISARMED: WARN}.get(decision.state, OK)
    return level, decision.reason, {"state": decision.state, "speed": decision.speed, "turn_rate": decision.turn_rate}


class Outgoing:
    def __init__(self, new: Callable[..., Any]) -> None:
        """`new("package/Type", **fields)` fills in the other fields. It gets `data` as a NumPy array of bytes."""
        self._new = new

    def header(self, seconds: float, frame: str = "") -> Any:
        sec, nanosec = divmod(max(round(seconds * 1e9), 0), 10**9)
        stamp = self._new("builtin_interfaces/Time", sec=sec, nanosec=nanosec)
        return self._new("std_msgs/Header", stamp=stamp, frame_id=frame)

    def image(self, picture: Array, header: Any) -> Any:
        """Colour, grey, or depth in metres."""
        if picture.dtype.kind == "f":
            picture, encoding = picture.astype("<f4"), "32FC1"
        else:
            encoding = "bgr8" if picture.ndim == 3 else "mono8"
        (height, width), data = picture.shape[:2], np.ascontiguousarray(picture).ravel().view(np.uint8)
        shape = {"height": height, "width": width, "step": len(data) // height}
        return self._new("sensor_msgs/Image", header=header, encoding=encoding, data=data, **shape)

    def compressed(self, picture: Picture, header: Any, quality: int = JPEG_QUALITY) -> Any:
        data = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].ravel()
        return self._new("sensor_msgs/CompressedImage", header=header, format="bgr8; jpeg compressed bgr8", data=data)

    def camera_info(self, lens: Lens, size: Size, header: Any) -> Any:
        k = lens.matrix(size)
        k[:2, 2] -= 0.5  # ROS counts from the middle of the first pixel.
        d = list(lens.distortion or [0.0] * 5)
        return self._new(
            "sensor_msgs/CameraInfo",
            header=header,
            width=size[0],
            height=size[1],
            distortion_model="equidistant" if lens.fisheye else "plumb_bob" if len(d) == 5 else "rational_polynomial",
            d=d,
            k=k.ravel(),
            r=UNTURNED.ravel(),
            p=np.column_stack([k, np.zeros(3)]).ravel(),
        )

    def transforms(self, links: Iterable[Transform], time: float) -> Any:
        stamped = [
            self._link(
                self.header(time, link.parent), link.child, link.matrix[:3, 3], self._quaternion(link.matrix[:3, :3])
            )
            for link in links
        ]
        return self._new("tf2_msgs/TFMessage", transforms=stamped)

    def imu(self, reading: Imu, time: float) -> Any:
        message = self._new(
            "sensor_msgs/Imu",
            header=self.header(time, reading.frame),
            angular_velocity=self._xyz(reading.turn_rates),
            linear_acceleration=self._xyz(reading.acceleration),
        )
        if reading.orientation is None:
            message.orientation_covariance[0] = -1.0
        else:
            message.orientation = self._quaternion(reading.orientation)
        return message

    def pose(self, x: float, y: float, yaw: float) -> Any:
        heading = self._new("geometry_msgs/Quaternion", z=math.sin(yaw / 2), w=math.cos(yaw / 2))
        return self._new("geometry_msgs/Pose", position=self._xyz((x, y, 0), "Point"), orientation=heading)

    def odometry(self, pose: Odometry, header: Any, base_frame: str, velocity: tuple[float, float] = (0, 0)) -> Any:
        """`velocity` is the speed and the turn rate."""
        placed = self._new("geometry_msgs/PoseWithCovariance", pose=self.pose(pose.x, pose.y, pose.yaw))
        message = self._new("nav_msgs/Odometry", header=header, child_frame_id=base_frame, pose=placed)
        message.twist.twist.linear.x, message.twist.twist.angular.z = map(float, velocity)
        return message

    def odometry_transform(self, message: Any) -> Any:
        at, heading = message.pose.pose.position, message.pose.pose.orientation
        link = self._link(message.header, message.child_frame_id, (at.x, at.y, at.z), heading)
        return self._new("tf2_msgs/TFMessage", transforms=[link])

    def joints(self, wheels: WheelJoints, time: float) -> Any:
        values = {"position": wheels.angles, "velocity": wheels.rates, "effort": wheels.currents or ()}
        lists = {name: [float(value) for value in pair] for name, pair in values.items()}
        return self._new("sensor_msgs/JointState", header=self.header(time), name=[LEFT_JOINT, RIGHT_JOINT], **lists)

    def fix(self, reading: Fix, header: Any) -> Any:
        status = self._new("sensor_msgs/NavSatStatus", status=FIX if reading.valid else NO_FIX, service=SERVICE_GPS)
        lat, lon = (float(reading.lat), float(reading.lon)) if reading.valid else (math.nan, math.nan)
        return self._new(
            "sensor_msgs/NavSatFix",
            header=header,
            status=status,
            latitude=lat,
            longitude=lon,
            altitude=math.nan,
            position_covariance=np.eye(3).ravel() * (reading.sigma**2 if reading.valid else 0.0),
            position_covariance_type=COVARIANCE_DIAGONAL if reading.valid else COVARIANCE_UNKNOWN,
        )

    def goal(self, reading: Goal, header: Any) -> Any:
        message = self._new("geometry_msgs/PoseWithCovarianceStamped", header=header)
        message.pose.pose = self.pose(reading.x, reading.y, reading.bearing)
        message.pose.covariance[[0, 7]] = reading.uncertainty**2
        return message

    def status(self, name: str, health: Health) -> Any:
        level, message, figures = health
        named = {"level": level, "name": name, "message": message, "hardware_id": "forestnav"}
        return self._new("diagnostic_msgs/DiagnosticStatus", values=self._values(figures), **named)

    def decision(self, made: Decision, header: Any, frame_stamp: float | None) -> Any:
        """One status, whose name is the action and whose message is the reason."""
        level, reason, figures = decision_health(made)
        figures |= {"cycle": made.cycle, "frame": "" if frame_stamp is None else f"{frame_stamp:.6f}"}
        status = self.status(str(made.action), (level, reason, figures))
        return self._new("diagnostic_msgs/DiagnosticArray", header=header, status=[status])

    def felt(self, felt: Felt, header: Any) -> Any:
        """One status, whose name is the terrain. The header's stamp is the end of the stretch that it describes."""
        figures: dict[str, object] = {
            name: repr(float(getattr(felt, name))) for name in ("confidence", "cost", "since")
        }
        status = self.status(felt.terrain, (OK, "moving" if felt.moving else "held", figures))
        return self._new("diagnostic_msgs/DiagnosticArray", header=header, status=[status])

    def _values(self, figures: Mapping[str, object]) -> list[Any]:
        return [
            self._new("diagnostic_msgs/KeyValue", key=key, value=f"{v:.4g}" if isinstance(v, float) else str(v))
            for key, v in figures.items()
        ]

    def _xyz(self, values: Iterable[float], kind: str = "Vector3") -> Any:
        x, y, z = map(float, values)
        return self._new(f"geometry_msgs/{kind}", x=x, y=y, z=z)

    def _quaternion(self, rotation: Array) -> Any:
        return self._new("geometry_msgs/Quaternion", **dict(zip("xyzw", to_quaternion(rotation), strict=True)))

    def _link(self, header: Any, child: str, place: Iterable[float], rotation: Any) -> Any:
        transform = self._new("geometry_msgs/Transform", translation=self._xyz(place), rotation=rotation)
        return self._new("geometry_msgs/TransformStamped", header=header, child_frame_id=child, transform=transform)
