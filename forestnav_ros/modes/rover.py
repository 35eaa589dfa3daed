"""The modes that run on a real rover."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from forestnav_ros.errors import SettingsError
from forestnav_ros.hardware.disk import check_room
from forestnav_ros.hardware.settings import RecorderSettings
from forestnav_ros.hardware.webcam import is_device
from forestnav_ros.modes.navigation import NAVIGATION, add_navigation
from forestnav_ros.modes.plans import (
    COMMON,
    PERCEPTION,
    PLATFORM,
    ROUTE,
    Argument,
    Mode,
    Plan,
    choose_platform,
    follow_route,
    is_on,
)
from forestnav_ros.resources import resource
from forestnav_ros.robot import load_robot
from forestnav_ros.stock import motors, sensors


def _collect(plan: Plan, arguments: Mapping[str, str]) -> None:
    """With a joystick the pilot runs too. It sees nothing, so it only ever obeys."""
    driven = is_on(arguments, "motors")
    arguments = _with_usual(arguments, encoders=not driven, joystick=driven)
    pilot = ("pilot",) if driven or is_on(arguments, "joystick") else ()
    plan.nodes = ("camera", *_optional(arguments, "encoders"), "recorder", *pilot, "indicator")
    _add_stock(plan, arguments)
    _record(plan, arguments)
    plan.change({"indicator.shows": "recorder"})


def _drive(plan: Plan, arguments: Mapping[str, str]) -> None:
    if not is_device(source := plan.parameters.camera.source):
        raise SettingsError(f"camera.source is the recording {source}, which must never steer a rover; use replay")
    plan.nodes = (*PERCEPTION, *_optional(arguments, "encoders"), "pilot", *_optional(arguments, "back"), "indicator")
    _add_stock(plan, arguments, is_on(arguments, "localization"))
    follow_route(plan, arguments)
    add_navigation(plan, arguments)
    if arguments["model"]:
        plan.change({"steering_classifier.model": arguments["model"]})


def _field(plan: Plan, arguments: Mapping[str, str]) -> None:
    """A drive that is recorded."""
    _choose_profile(plan, arguments)
    choose_platform(plan, arguments)
    pushed = load_robot(plan.robot).platform == "pushed" and not is_on(arguments, "motors")
    _drive(plan, _with_usual(arguments, encoders=pushed))
    plan.nodes = ("recorder", *plan.nodes)  # Nodes close in reverse, so it outlasts what it records.
    _record(plan, arguments)
    route = {f"recorder.{name}": getattr(plan.parameters.waypoint_manager, name) for name in ROUTE}
    plan.change({**route, "recorder.trial": True, "indicator.shows": "pilot"})


def _record(plan: Plan, arguments: Mapping[str, str]) -> None:
    noted = {f"recorder.{name}": arguments[name] for name in NOTED if arguments[name]}
    plan.change(noted)
    recorder = plan.parameters.recorder  # The rover must not set off with no room for its recording.
    check_room(Path(recorder.folder).expanduser(), recorder.keep_free_mb)
    if not plan.one_process:  # The JPEG is made anyway, and is cheaper to pass between processes.
        plan.change({"camera.compressed": True})


def _choose_profile(plan: Plan, arguments: Mapping[str, str]) -> None:
    if is_on(arguments, "motors"):
        plan.robot = plan.robot or str(resource("config/driven.yaml"))


def _add_stock(plan: Plan, arguments: Mapping[str, str], fused: bool = False) -> None:
    if is_on(arguments, "motors"):
        if "encoders" in plan.nodes:
            raise SettingsError("motors:=true and encoders:=true would both publish the odometry; choose one")
        _choose_profile(plan, arguments)
        plan.change({"pilot.velocity_stamped": True})
        plan.programs += motors.motors(load_robot(plan.robot), arguments["motors_port"], owns_transform=not fused)
    if is_on(arguments, "joystick"):
        plan.programs.append(sensors.joystick(plan.parameters.pilot))
    if is_on(arguments, "imu"):
        plan.programs.append(sensors.imu())
    if is_on(arguments, "gps"):
        if not re.fullmatch(r"[1-9][0-9]{2,6}", arguments["gps_baud"]):
            raise SettingsError(f"gps_baud is {arguments['gps_baud']!r}, but should be a rate such as 9600")
        plan.programs.append(sensors.gps(arguments["gps_port"], int(arguments["gps_baud"])))


def _with_usual(arguments: Mapping[str, str], **usual: bool) -> dict[str, str]:
    return {**arguments, **{name: arguments[name] or str(on) for name, on in usual.items()}}


def _optional(arguments: Mapping[str, str], node: str) -> tuple[str, ...]:
    return (node,) if is_on(arguments, node) else ()


NOTED = {
    name: Argument("", RecorderSettings.model_fields[name].description or "")
    for name in ("folder", "site", "weather", "time_of_day", "group")
}
ENCODERS = "Read the wheel encoders' board. Without it, odometry comes from the robot's own base."
JOYSTICK = "Read a gamepad, with joy."
STOCK = {
    "motors": Argument("false", "Drive two DYNAMIXEL motors. The default profile is then config/driven.yaml."),
    "motors_port": Argument(motors.PORT, "The motors' serial port."),
    "imu": Argument("false", "Read a BNO055 IMU."),
    "gps": Argument("false", "Read an NMEA receiver."),
    "gps_port": Argument(sensors.GPS_PORT, "The receiver's serial port."),
    "gps_baud": Argument("9600", "The receiver's baud rate."),
}
COLLECT = Mode(
    {
        **NOTED,
        "encoders": Argument("", f"{ENCODERS} Empty for on unless motors is."),
        "joystick": Argument("", f"{JOYSTICK} Empty for on if motors is."),
        **STOCK,
        **COMMON,
    },
    _collect,
)
DRIVE = Mode(
    {
        **ROUTE,
        "model": Argument("", "A steering model of your own."),
        "encoders": Argument("false", ENCODERS),
        "joystick": Argument("false", JOYSTICK),
        "back": Argument("false", "Bend a jointed back by the body's tilt."),
        **STOCK,
        **NAVIGATION,
        **COMMON,
    },
    _drive,
)
NAV2 = Mode({**DRIVE.arguments, "nav2": replace(NAVIGATION["nav2"], default="true")}, _drive)
FIELD = Mode(
    {
        **PLATFORM,
        **NOTED,
        **DRIVE.arguments,
        "encoders": Argument("", f"{ENCODERS} Empty for on if the platform is pushed."),
    },
    _field,
)
