"""Which nodes make up each mode. The launch files and `forestnav run` both start what `plan` gives."""

import difflib
import re
from collections.abc import Iterable, Mapping

from forestnav_ros.errors import SettingsError
from forestnav_ros.modes import navigation, playback, rover, simulated
from forestnav_ros.modes.plans import Plan, is_on
from forestnav_ros.parameters import Parameters, load_parameters
from forestnav_ros.resources import resource
from forestnav_ros.robot import load_robot
from forestnav_ros.settings import unknown
from forestnav_ros.stock.program import OnExit, Program
from forestnav_ros.whegs.controller import load_controller

__all__ = ["MODES", "Plan", "absolute_namespace", "own_arguments", "plan"]

MODES = {
    "replay": playback.REPLAY,
    "collect": rover.COLLECT,
    "drive": rover.DRIVE,
    "field": rover.FIELD,
    "nav2": rover.NAV2,
    "perception": navigation.PERCEIVE,
    "sim": simulated.SIM,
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
            meant = [full for full in Parameters.names() if full.endswith(f".{key}")]
            raise SettingsError(unknown("argument", key, meant or arguments))
        arguments[key] = value
    parameters = load_parameters(arguments["params"]).changed({k: v for k, v in given.items() if "." in k})
    result = Plan((), parameters, arguments["robot"], absolute_namespace(arguments["namespace"]))
    result.one_process = is_on(arguments, "one_process")
    mode.arrange(result, arguments)
    result.change({"terrain_sight.feel_model": result.parameters.terrain_feel.model})
    result.nodes = tuple(node for node in result.nodes if getattr(getattr(result.parameters, node), "enabled", True))
    if is_on(arguments, "rviz"):
        layout = ("-d", str(resource(result.layout)))
        result.programs.append(Program("rviz2", "rviz2", arguments=layout, on_exit=OnExit.CARRY_ON))
    # A mistake in the profile or a model is reported here, once, and not by nodes that start again and again.
    robot = load_robot(result.robot)
    if "steering_classifier" in result.nodes:
        result.parameters.steering_classifier.load()
        result.parameters.road_centre.load()
        result.parameters.terrain_feel.load(robot)
        result.parameters.terrain_sight.load(robot)
    if "contour" in result.nodes:
        result.parameters.contour.load(robot)
    if "back" in result.nodes:
        load_controller(result.parameters.back.model)
    return result
