"""Nav2's servers, set up from the robot profile. Their velocity ends at the pilot, never at the motors."""

import math
from pathlib import Path

import numpy as np

from forestnav_ros import topics
from forestnav_ros.errors import SettingsError
from forestnav_ros.nav2.scan import scan_of
from forestnav_ros.pilot.moves import SPIN_RATE
from forestnav_ros.road.ground import see_ground
from forestnav_ros.robot import Robot
from forestnav_ros.stock.parameter_file import fitted
from forestnav_ros.stock.program import Program
from forestnav_ros.vision.body import Body

SERVERS = {
    "controller_server": "nav2_controller",
    "planner_server": "nav2_planner",
    "behavior_server": "nav2_behaviors",
    "collision_monitor": "nav2_collision_monitor",
    "bt_navigator": "nav2_bt_navigator",
    "lifecycle_manager": "nav2_lifecycle_manager",
}
REMAPPINGS = {
    topics.CMD_VEL.name: f"{topics.NAV2_VEL.name}_raw",
    topics.RVIZ_GOAL.name: f"nav2/{topics.RVIZ_GOAL.name}",  # The waypoint manager takes RViz's goals.
}
BESIDE, WELL_CLEAR = 0.05, 0.6
"""In metres: the least room that a plan leaves, and the room that it prefers."""


def nav2(robot: Robot, parameters: Path, namespace: str) -> list[Program]:
    file = fitted(parameters, list(SERVERS), from_profile(robot), namespace)
    return [Program(package, server, remappings=REMAPPINGS, parameter_file=file) for server, package in SERVERS.items()]


def from_profile(robot: Robot) -> dict[str, object]:
    limits, frames, x, y = robot.limits, robot.frames, robot.footprint.length / 2, robot.footprint.width / 2
    patch = see_ground(np.ones((60, 80), bool), Body(robot).camera("", (80, 60)))
    if not (view := scan_of(patch, np.zeros((0, 2)))):
        raise SettingsError("the camera sees no ground: check its height and pitch in the robot profile")
    numbers = {
        "robot_radius": y + BESIDE,
        "inflation_radius": y + BESIDE + WELL_CLEAR,
        "raytrace_min_range": view.nearest,
        "raytrace_max_range": view.furthest - 3 * patch.resolution,
        "obstacle_max_range": view.furthest - 5 * patch.resolution,
        "desired_linear_vel": limits.speed,
        "rotate_to_heading_min_angle": min(0.9 * math.radians(robot.camera.fov_deg) / 2, math.pi / 4),
        **dict.fromkeys(("rotate_to_heading_angular_vel", "max_rotational_vel"), SPIN_RATE * limits.turn_rate),
        **dict.fromkeys(("max_angular_accel", "rotational_acc_lim"), limits.turn_acceleration),
    }
    return {
        **{name: round(float(value), 2) for name, value in numbers.items()},
        **dict.fromkeys(("global_frame", "local_frame", "odom_frame_id"), frames.odom),
        **dict.fromkeys(("robot_base_frame", "base_frame_id"), frames.base),
        "footprint": str([[x, y], [x, -y], [-x, -y], [-x, y]]),
    }
