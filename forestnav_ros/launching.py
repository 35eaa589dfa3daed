"""A mode's plan as a ROS launch description."""

from typing import Any

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from forestnav_ros import modes
from forestnav_ros.parameters import Parameters
from forestnav_ros.resources import resource


def describe(mode: str) -> LaunchDescription:
    arguments = {**modes.MODES[mode].arguments, "rviz": modes.Argument("false", "Also open RViz.")}
    declared = [
        DeclareLaunchArgument(n, default_value=a.default, description=a.description) for n, a in arguments.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=_nodes, args=[mode])])


def _nodes(context: Any, mode: str) -> list[Node]:
    # A launch file that includes ours passes its own arguments down too, so others' names are no mistake.
    configured = context.launch_configurations
    prefixes = tuple(f"{node}." for node in Parameters.model_fields)
    given = {n: v for n, v in configured.items() if n in modes.MODES[mode].arguments or n.startswith(prefixes)}
    plan = modes.plan(mode, given)
    shared = {
        "namespace": plan.namespace,
        "remappings": list(plan.remappings.items()),
        "additional_env": plan.environment,
    }
    nodes = [
        Node(
            package="forestnav_ros",
            executable=name,
            name=name,
            parameters=[{k: ParameterValue(v, value_type=type(v)) for k, v in plan.parameters_of(name).items()}],
            output="screen",
            on_exit=Shutdown(reason=f"{name} has ended") if plan.ends_with_any_node else None,
            respawn=not plan.ends_with_any_node,
            respawn_delay=2.0,
            **shared,
        )
        for name in plan.nodes
    ]
    if modes.is_on(configured, "rviz"):
        layout = str(resource("rviz/forestnav.rviz"))
        nodes.append(Node(package="rviz2", executable="rviz2", arguments=["-d", layout], **shared))
    return nodes
