"""The least URDF that drives two DYNAMIXEL XM430-W210 motors through ros2_control."""

from collections.abc import Mapping
from xml.etree.ElementTree import Element, SubElement, tostring

from forestnav_ros.robot import Robot

LEFT_JOINT, RIGHT_JOINT = "left_wheel_joint", "right_wheel_joint"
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


def urdf(robot: Robot, port: str) -> str:
    root = Element("robot", name="forestnav")
    SubElement(root, "link", name=robot.frames.base)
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
    return tostring(root, encoding="unicode")


def _add_wheel(root: Element, robot: Robot, name: str, side: int) -> None:
    link, height = name.removesuffix("_joint"), robot.wheels.diameter / 2 - robot.footprint.base_height
    SubElement(root, "link", name=link)
    joint = SubElement(root, "joint", name=name, type="continuous")
    SubElement(joint, "parent", link=robot.frames.base)
    SubElement(joint, "child", link=link)
    SubElement(joint, "origin", xyz=f"0 {side * robot.wheels.track / 2:g} {height:g}")
    SubElement(joint, "axis", xyz="0 1 0")


def _add_parameters(parent: Element, values: Mapping[str, object]) -> None:
    for name, value in values.items():
        SubElement(parent, "param", name=name).text = str(value)


def _add_interfaces(parent: Element, command: str, states: tuple[str, ...]) -> None:
    SubElement(parent, "command_interface", name=command)
    for state in states:
        SubElement(parent, "state_interface", name=state)
