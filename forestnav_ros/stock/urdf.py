"""A URDF of the robot profile, which can also drive two DYNAMIXEL XM430-W210 motors through ros2_control."""

import math
from collections.abc import Mapping
from xml.etree.ElementTree import Element, SubElement, tostring

from forestnav_ros.robot import Orientation, Robot
from forestnav_ros.stock.program import Program

LEFT_JOINT, RIGHT_JOINT = "left_wheel_joint", "right_wheel_joint"
MOUNT_FRAME, IMU_FRAME, GPS_FRAME = "camera_mount", "imu_link", "gps"
Three = tuple[float, float, float]
PLUGIN = "dynamixel_hardware_interface/DynamixelHardware"
VELOCITY_LIMIT = 330
TOP_WHEEL_RATE = VELOCITY_LIMIT * 0.02396
"""In rad/s."""
BUS = {
    "baud_rate": 1_000_000,
    "dynamixel_model_folder": "/param/dxl_model",
    "disable_torque_at_init": "true",
    "number_of_joints": 2,
    "number_of_transmissions": 2,
}
MOTOR = {
    "type": "dxl",
    "Operating Mode": 1,  # Velocity.
    "Velocity Limit": VELOCITY_LIMIT,
    "Return Delay Time": 0,
    "Bus Watchdog": 15,  # In 20 ms: the motor stops by itself when the computer or its cable fails.
    "Reboot": 1,  # Clears a watchdog or overload error left from the last run.
}


def describer(robot: Robot, port: str | None = None) -> Program:
    return Program("robot_state_publisher", "robot_state_publisher", {"robot_description": urdf(robot, port)})


def urdf(robot: Robot, port: str | None = None) -> str:
    """With the motors, if their `port` is given."""
    root, footprint, camera = Element("robot", name="forestnav"), robot.footprint, robot.camera
    body = SubElement(SubElement(root, "link", name=robot.frames.base), "visual")
    SubElement(body, "origin", xyz=_numbers(0, 0, robot.wheels.diameter / 2 - footprint.base_height))
    size = _numbers(footprint.length, footprint.width, robot.wheels.diameter / 2)
    SubElement(SubElement(body, "geometry"), "box", size=size)
    lens = (camera.forward, camera.left, camera.height - footprint.base_height)
    _add_link(root, robot.frames.base, MOUNT_FRAME, lens, _angles(camera))
    _add_link(root, MOUNT_FRAME, robot.frames.camera, angles=(-math.pi / 2, 0, -math.pi / 2))
    _add_link(root, robot.frames.base, IMU_FRAME, angles=_angles(robot.imu))
    _add_link(root, robot.frames.base, GPS_FRAME)
    if port is not None:
        _add_motors(root, robot, port)
    return tostring(root, encoding="unicode")


def _add_motors(root: Element, robot: Robot, port: str) -> None:
    control = SubElement(root, "ros2_control", name="wheels", type="system")
    hardware = SubElement(control, "hardware")
    SubElement(hardware, "plugin").text = PLUGIN
    _add_parameters(hardware, {"port_name": port, **BUS})
    for number, joint, side in ((1, LEFT_JOINT, 1), (2, RIGHT_JOINT, -1)):
        _add_wheel(root, robot, joint, side)
        _add_interfaces(SubElement(control, "joint", name=joint), "velocity", ("position", "velocity"))
        motor = SubElement(control, "gpio", name=f"motor_{number}")
        _add_parameters(motor, {"ID": number, "Drive Mode": int(side < 0), **MOTOR})  # The right one is mirrored.
        _add_interfaces(motor, "Goal Velocity", ("Present Position", "Present Velocity"))


def _add_wheel(root: Element, robot: Robot, name: str, side: int) -> None:
    place = (0, side * robot.wheels.track / 2, robot.wheels.diameter / 2 - robot.footprint.base_height)
    joint = _add_link(root, robot.frames.base, name.removesuffix("_joint"), place, kind="continuous")
    SubElement(joint, "axis", xyz="0 1 0")


def _add_link(
    root: Element, parent: str, name: str, place: Three = (0, 0, 0), angles: Three = (0, 0, 0), kind: str = "fixed"
) -> Element:
    """Returns its joint."""
    SubElement(root, "link", name=name)
    joint = SubElement(root, "joint", name=f"{name}_joint", type=kind)
    SubElement(joint, "parent", link=parent)
    SubElement(joint, "child", link=name)
    SubElement(joint, "origin", xyz=_numbers(*place), rpy=_numbers(*angles))
    return joint


def _angles(mount: Orientation) -> Three:
    return math.radians(mount.roll_deg), math.radians(mount.pitch_deg), math.radians(mount.yaw_deg)


def _numbers(*values: float) -> str:
    return " ".join(f"{value:.9g}" for value in values)


def _add_parameters(parent: Element, values: Mapping[str, object]) -> None:
    for name, value in values.items():
        SubElement(parent, "param", name=name).text = str(value)


def _add_interfaces(parent: Element, command: str, states: tuple[str, ...]) -> None:
    SubElement(parent, "command_interface", name=command)
    for state in states:
        SubElement(parent, "state_interface", name=state)
