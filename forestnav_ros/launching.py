"""A mode's plan as a ROS launch description."""

from collections.abc import Mapping
from typing import Any, List  # noqa: UP035

import yaml
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from forestnav_ros import modes
from forestnav_ros.files import temporary_file
from forestnav_ros.modes.plans import RESTART_AFTER_S
from forestnav_ros.stock.program import OnExit, Program

PACKAGE = "forestnav_ros"


def describe(mode: str) -> LaunchDescription:
    declared = [
        DeclareLaunchArgument(name, default_value=argument.default, description=argument.description)
        for name, argument in modes.MODES[mode].arguments.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=_nodes, args=[mode])])


def _nodes(context: Any, mode: str) -> list[Node]:
    typed = [word.partition(":=")[0] for word in context.argv]
    return actions(modes.plan(mode, modes.own_arguments(mode, context.launch_configurations, typed)))


def actions(plan: modes.Plan) -> list[Node]:
    on_exit = OnExit.END_ALL if plan.ends_with_any_node else OnExit.RESTART
    if plan.one_process:
        file = temporary_file(yaml.safe_dump(_sections(plan)), ".yaml")
        ours = [Program(PACKAGE, "together", parameter_file=file, arguments=plan.nodes, on_exit=on_exit)]
    else:
        ours = [Program(PACKAGE, node, plan.parameters_of(node), on_exit=on_exit, name=node) for node in plan.nodes]
    return [_node(plan, program) for program in ours + plan.programs]


def _sections(plan: modes.Plan) -> dict[str, object]:
    return {f"/**/{node}": {"ros__parameters": plan.parameters_of(node)} for node in plan.nodes}


def _node(plan: modes.Plan, program: Program) -> Node:
    given = (program.parameter_file, _typed(plan.clock | program.parameters))
    return Node(
        package=program.package,
        executable=program.executable,
        name=program.name,
        namespace=plan.namespace,
        arguments=list(program.arguments),
        parameters=[parameters for parameters in given if parameters] or None,
        remappings=list((plan.remappings | program.remappings).items()),
        additional_env=plan.environment,
        output="screen",
        on_exit=Shutdown(reason=f"{program.executable} has ended") if program.on_exit is OnExit.END_ALL else None,
        respawn=program.on_exit is OnExit.RESTART,
        respawn_delay=RESTART_AFTER_S,
    )


def _typed(parameters: Mapping[str, object]) -> dict[str, ParameterValue]:
    """Launch would read text as YAML, and write a list as a Python tuple. It knows `List`, and not `list`."""
    return {
        name: ParameterValue(value, value_type=List[str] if isinstance(value, list) else type(value))  # noqa: UP006
        for name, value in parameters.items()
    }
