"""A mode's plan as a ROS launch description."""

import json
from collections.abc import Mapping
from typing import Any, List  # noqa: UP035

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from forestnav_ros import modes
from forestnav_ros.files import temporary_file
from forestnav_ros.modes.plans import RESTART_AFTER_S, SHARED_PROCESS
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
    return [_node(plan, program) for program in [*(_ours(plan, nodes) for nodes in plan.processes()), *plan.programs]]


def _ours(plan: modes.Plan, nodes: tuple[str, ...]) -> Program:
    on_exit = OnExit.END_ALL if plan.ends_with_any_node else OnExit.RESTART
    if len(nodes) == 1:
        return Program(PACKAGE, nodes[0], plan.parameters_of(nodes[0]), on_exit=on_exit, name=nodes[0])
    sections = {f"/**/{node}": {"ros__parameters": plan.parameters_of(node)} for node in nodes}
    file = temporary_file(json.dumps(sections, ensure_ascii=False), ".yaml")  # Quoted, a site named 1e3 stays text.
    return Program(PACKAGE, SHARED_PROCESS, parameter_file=file, arguments=nodes, on_exit=on_exit)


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
        sigterm_timeout="15",  # On a slow processor, a recording can take longer than the usual 5 s to close.
    )


def _typed(parameters: Mapping[str, object]) -> dict[str, ParameterValue]:
    """Launch would read text as YAML, and write a list as a Python tuple. It knows `List`, and not `list`."""
    return {
        name: ParameterValue(value, value_type=List[str] if isinstance(value, list) else type(value))  # noqa: UP006
        for name, value in parameters.items()
    }
