"""Which nodes make up each mode. The launch files and `forestnav run` both start what `plan` gives."""

import difflib
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from forestnav_ros import topics
from forestnav_ros.errors import SettingsError
from forestnav_ros.hardware.settings import RecorderSettings
from forestnav_ros.hardware.webcam import is_device
from forestnav_ros.parameters import Parameters, load_parameters
from forestnav_ros.replay.inputs import open_with_camera
from forestnav_ros.replay.recording import Choices
from forestnav_ros.resources import resource
from forestnav_ros.robot import load_robot
from forestnav_ros.settings import unknown
from forestnav_ros.stock import motors, sensors
from forestnav_ros.stock.program import OnExit, Program

PERCEPTION = ("camera", "steering_classifier", "road_centre")


@dataclass(frozen=True)
class Argument:
    default: str
    description: str


@dataclass
class Plan:
    nodes: tuple[str, ...]
    parameters: Parameters
    robot: str
    namespace: str
    remappings: dict[str, str] = field(default_factory=dict)
    environment: dict[str, str] = field(default_factory=dict)
    ends_with_any_node: bool = False
    """Otherwise `ros2 launch` starts a node again when it dies."""
    programs: list[Program] = field(default_factory=list)
    """Of other packages. Only `ros2 launch` can start them."""

    def parameters_of(self, node: str) -> dict[str, object]:
        return {"robot": self.robot, **getattr(self.parameters, node).model_dump()}


@dataclass(frozen=True)
class Mode:
    arguments: dict[str, Argument]
    arrange: Callable[[Plan, Mapping[str, str]], None]


COMMON = {
    "namespace": Argument("", "Of every node and topic."),
    "robot": Argument("", "A robot profile; empty for config/robot.yaml."),
    "params": Argument("", "A parameter file; empty for config/params.yaml. NODE.NAME:=VALUE sets one parameter."),
    "rviz": Argument("false", "Also open RViz."),
}


def _replay(plan: Plan, arguments: Mapping[str, str]) -> None:
    """Three walls keep it from a real rover: its own namespace, its own velocity topic, and this machine only."""
    source = Path(arguments["source"] or resource("bags/sample")).expanduser()
    open_with_camera(source, Choices()).close()  # A bad recording is reported before any node starts.
    plan.nodes = (*PERCEPTION, "pilot", "indicator")
    fixed = {"camera.source": str(source.absolute()), "camera.loop": arguments["loop"], "camera.fps": arguments["fps"]}
    plan.parameters = plan.parameters.changed(
        {**fixed, "camera.other_sensors": True, "pilot.preview": True, "indicator.device": False}
    )
    plan.namespace = f"{plan.namespace.rstrip('/')}/replay"
    plan.ends_with_any_node = True
    plan.remappings = {topic.name: topic.name.lstrip("/") for topic in (topics.TF, topics.TF_STATIC)}
    plan.environment = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_STATIC_PEERS": ""}


def _collect(plan: Plan, arguments: Mapping[str, str]) -> None:
    """With a joystick the pilot runs too. It sees nothing, so it only ever obeys."""
    driven = is_on(arguments, "motors")
    usual = {"encoders": not driven, "joystick": driven}
    arguments = {**arguments, **{name: arguments[name] or str(on) for name, on in usual.items()}}
    pilot = ("pilot",) if driven or is_on(arguments, "joystick") else ()
    plan.nodes = ("camera", *_optional(arguments, "encoders"), "recorder", *pilot, "indicator")
    _add_stock(plan, arguments)
    noted = {f"recorder.{name}": arguments[name] for name in NOTED if arguments[name]}
    plan.parameters = plan.parameters.changed({**noted, "camera.compressed": True, "indicator.shows": "recorder"})


def _drive(plan: Plan, arguments: Mapping[str, str]) -> None:
    if not is_device(source := plan.parameters.camera.source):
        raise SettingsError(f"camera.source is the recording {source}, which must never steer a rover; use replay")
    plan.nodes = (*PERCEPTION, *_optional(arguments, "encoders"), "pilot", "indicator")
    _add_stock(plan, arguments)
    if arguments["model"]:
        plan.parameters = plan.parameters.changed({"steering_classifier.model": arguments["model"]})


def _add_stock(plan: Plan, arguments: Mapping[str, str]) -> None:
    if is_on(arguments, "motors"):
        if "encoders" in plan.nodes:
            raise SettingsError("motors:=true and encoders:=true would both publish the odometry; choose one")
        plan.robot = plan.robot or str(resource("config/driven.yaml"))
        plan.parameters = plan.parameters.changed({"pilot.velocity_stamped": True})
        plan.programs += motors.motors(load_robot(plan.robot), arguments["motors_port"])
    if is_on(arguments, "joystick"):
        plan.programs.append(sensors.joystick(plan.parameters.pilot))
    if is_on(arguments, "imu"):
        plan.programs.append(sensors.imu())
    if is_on(arguments, "gps"):
        if not re.fullmatch(r"[1-9][0-9]{2,6}", arguments["gps_baud"]):
            raise SettingsError(f"gps_baud is {arguments['gps_baud']!r}, but should be a rate such as 9600")
        plan.programs.append(sensors.gps(arguments["gps_port"], int(arguments["gps_baud"])))


def is_on(arguments: Mapping[str, str], name: str) -> bool:
    try:
        return TypeAdapter(bool).validate_python(arguments[name])
    except ValidationError:
        raise SettingsError(f"{name} is {arguments[name]!r}, but should be true or false") from None


def _optional(arguments: Mapping[str, str], node: str) -> tuple[str, ...]:
    return (node,) if is_on(arguments, node) else ()


NOTED = {
    name: Argument("", RecorderSettings.model_fields[name].description or "")
    for name in ("folder", "site", "weather", "time_of_day")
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
MODES = {
    "replay": Mode(
        {
            "source": Argument("", "A bag, video or picture folder; empty for the sample bag."),
            "loop": Argument("false", "Play it again and again; otherwise everything ends with it."),
            "fps": Argument("10", "The rate at which a picture folder is played."),
            **COMMON,
        },
        _replay,
    ),
    "collect": Mode(
        {
            **NOTED,
            "encoders": Argument("", f"{ENCODERS} Empty for on unless motors is."),
            "joystick": Argument("", f"{JOYSTICK} Empty for on if motors is."),
            **STOCK,
            **COMMON,
        },
        _collect,
    ),
    "drive": Mode(
        {
            "model": Argument("", "A steering model of your own."),
            "encoders": Argument("false", ENCODERS),
            "joystick": Argument("false", JOYSTICK),
            **STOCK,
            **COMMON,
        },
        _drive,
    ),
}


def absolute_namespace(text: str) -> str:
    if not re.fullmatch(r"(/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*)?/?", text, re.ASCII):
        raise SettingsError(f"the namespace {text!r} should be letters, digits and _, as in rover_1")
    return "/" + text.strip("/")


def own_arguments(mode: str, configured: Mapping[str, str], typed: Iterable[str]) -> dict[str, str]:
    """A launch file that includes ours passes its own arguments down too, so others' names are no mistake.

    But a name that was `typed` on the command line, and is nearly one of ours, is refused.
    """

    def known(name: str) -> Iterable[str]:
        return Parameters.model_fields if "." in name else MODES[mode].arguments

    for name in typed:
        head, dot, rest = name.partition(".")
        if head not in known(name) and (meant := [n + dot + rest for n in known(name) if _is_slip(head.lower(), n)]):
            raise SettingsError(unknown("argument", name, meant))
    return {name: value for name, value in configured.items() if name.partition(".")[0] in known(name)}


def _is_slip(typed: str, name: str) -> bool:
    """Of a letter or two, so that Nav2's `use_namespace` is not taken for our `namespace`."""
    alike = difflib.SequenceMatcher(a=typed, b=name).ratio() >= 0.75 and abs(len(typed) - len(name)) <= 2
    return alike or sorted(typed) == sorted(name)


def plan(name: str, given: Mapping[str, str]) -> Plan:
    if name not in MODES:
        raise SettingsError(unknown("mode", name, MODES))
    mode = MODES[name]
    arguments = {name: argument.default for name, argument in mode.arguments.items()}
    for key, value in given.items():
        if "." not in key and key not in arguments:
            raise SettingsError(unknown("argument", key, arguments))
        arguments[key] = value
    parameters = load_parameters(arguments["params"]).changed({k: v for k, v in given.items() if "." in k})
    result = Plan((), parameters, arguments["robot"], absolute_namespace(arguments["namespace"]))
    mode.arrange(result, arguments)
    if is_on(arguments, "rviz"):
        layout = str(resource("rviz/forestnav.rviz"))
        result.programs.append(Program("rviz2", "rviz2", arguments=("-d", layout), on_exit=OnExit.CARRY_ON))
    # A mistake in the profile or a model is reported here, once, and not by nodes that start again and again.
    load_robot(result.robot)
    if "steering_classifier" in result.nodes:
        result.parameters.steering_classifier.load()
        result.parameters.road_centre.load()
    return result
