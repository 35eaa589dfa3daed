"""Which nodes make up each mode. The launch files and `forestnav run` both start what `plan` gives."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from forestnav_ros import topics
from forestnav_ros.errors import InputError, SettingsError
from forestnav_ros.hardware.settings import RecorderSettings
from forestnav_ros.parameters import Parameters, load_parameters
from forestnav_ros.resources import resource
from forestnav_ros.robot import load_robot
from forestnav_ros.settings import unknown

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
}


def _replay(plan: Plan, arguments: Mapping[str, str]) -> None:
    """Three walls keep it from a real rover: its own namespace, its own velocity topic, and this machine only."""
    source = Path(arguments["source"] or resource("bags/sample")).expanduser()
    if not source.exists():
        raise InputError(f"{source} does not exist")
    plan.nodes = (*PERCEPTION, "pilot", "indicator")
    fixed = {"camera.source": str(source.absolute()), "camera.loop": arguments["loop"], "camera.fps": arguments["fps"]}
    plan.parameters = plan.parameters.changed({**fixed, "pilot.preview": True, "indicator.device": False})
    plan.namespace = f"{plan.namespace.rstrip('/')}/replay"
    plan.ends_with_any_node = True
    plan.remappings = {topics.TF_STATIC.name: "tf_static"}
    plan.environment = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_STATIC_PEERS": ""}


def _collect(plan: Plan, arguments: Mapping[str, str]) -> None:
    plan.nodes = ("camera", *_optional(arguments, "encoders"), "recorder", "indicator")
    noted = {f"recorder.{name}": arguments[name] for name in NOTED if arguments[name]}
    plan.parameters = plan.parameters.changed({**noted, "camera.compressed": True, "indicator.shows": "recorder"})


def _drive(plan: Plan, arguments: Mapping[str, str]) -> None:
    plan.nodes = (*PERCEPTION, *_optional(arguments, "encoders"), "pilot", "indicator")
    if arguments["model"]:
        plan.parameters = plan.parameters.changed({"steering_classifier.model": arguments["model"]})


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
    "collect": Mode({**NOTED, "encoders": Argument("true", ENCODERS), **COMMON}, _collect),
    "drive": Mode(
        {
            "model": Argument("", "A steering model of your own."),
            "encoders": Argument("false", ENCODERS),
            **COMMON,
        },
        _drive,
    ),
}


def plan(name: str, given: Mapping[str, str]) -> Plan:
    if name not in MODES:
        raise SettingsError(unknown("mode", name, MODES))
    mode = MODES[name]
    arguments = {name: argument.default for name, argument in mode.arguments.items()}
    for key, value in given.items():
        if "." not in key and key not in arguments:
            raise SettingsError(unknown("argument", key, arguments))
        arguments[key] = value
    if not re.fullmatch(r"(/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*)?/?", arguments["namespace"], re.ASCII):
        raise SettingsError(f"the namespace {arguments['namespace']!r} should be letters, digits and _, as in rover_1")
    parameters = load_parameters(arguments["params"]).changed({k: v for k, v in given.items() if "." in k})
    result = Plan((), parameters, arguments["robot"], "/" + arguments["namespace"].strip("/"))
    mode.arrange(result, arguments)
    # A mistake in the profile or a model is reported here, once, and not by nodes that start again and again.
    load_robot(result.robot)
    if "steering_classifier" in result.nodes:
        result.parameters.steering_classifier.load()
        result.parameters.road_centre.load()
    return result
