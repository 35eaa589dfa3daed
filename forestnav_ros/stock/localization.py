"""robot_localization's two filters and navsat_transform, behind our GPS gate."""

from pathlib import Path

from forestnav_ros import topics
from forestnav_ros.robot import Robot
from forestnav_ros.stock.parameter_file import fitted
from forestnav_ros.stock.program import Program

FILTERED = "odometry/filtered"
NODES = {
    "ekf_local": ("ekf_node", {FILTERED: "odometry/local", "set_pose": "ekf_local/set_pose"}),
    "ekf_global": ("ekf_node", {FILTERED: topics.FUSED_POSE.name}),
    "navsat_transform": (
        "navsat_transform_node",
        {FILTERED: topics.FUSED_POSE.name, topics.GPS.name: topics.GATED_FIX.name},
    ),
}


def localization(robot: Robot, parameters: Path, namespace: str) -> list[Program]:
    values = {"odom_frame": robot.frames.odom, "world_frame": robot.frames.odom, "base_link_frame": robot.frames.base}
    file = fitted(parameters, list(NODES), values, namespace)
    return [
        Program("robot_localization", executable, remappings=remappings, name=name, parameter_file=file)
        for name, (executable, remappings) in NODES.items()
    ]
