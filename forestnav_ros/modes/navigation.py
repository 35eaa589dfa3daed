"""Adds Nav2 and robot_localization to a mode, or only Nav2's inputs to a robot that has its own."""

import posixpath
from collections.abc import Mapping
from pathlib import Path

from forestnav_ros import topics
from forestnav_ros.errors import SettingsError
from forestnav_ros.modes.plans import COMMON, PERCEPTION, Argument, Mode, Plan, is_on, own_transforms
from forestnav_ros.nav2.settings import InputSettings
from forestnav_ros.resources import resource
from forestnav_ros.robot import load_robot
from forestnav_ros.route.settings import CompassSettings
from forestnav_ros.stock.localization import localization
from forestnav_ros.stock.nav2 import nav2
from forestnav_ros.stock.urdf import describer

NAVIGATION = {
    "nav2": Argument("false", "Let Nav2 plan and steer. Its velocity passes through the pilot."),
    "nav2_params": Argument("", "Nav2's parameter file; empty for config/nav2.yaml."),
    "localization": Argument("false", "Fuse wheels, IMU and GPS with robot_localization, which owns the transforms."),
    "localization_params": Argument("", "Its parameter file; empty for config/localization.yaml."),
}
COSTMAP_SIZE, UNSEEN_EXTRA = 17.0, 5
"""Unseen ground costs a little more than seen ground beside the road, or plans would flee the camera's view."""
SENSOR_TOPICS = {
    "image": topics.IMAGE,
    "camera_info": topics.CAMERA_INFO,
    "imu": topics.IMU,
    "odom": topics.ODOMETRY,
    "depth": topics.DEPTH,
}


def add_navigation(plan: Plan, arguments: Mapping[str, str]) -> None:
    """Call it once the plan has its namespace and its other nodes."""
    robot, fused, planned = load_robot(plan.robot), is_on(arguments, "localization"), is_on(arguments, "nav2")
    if not (fused or planned):
        return
    own_transforms(plan)
    plan.change({"encoders.publish_tf": not fused, "simulator.publish_tf": not fused})
    if not any(program.package == "robot_state_publisher" for program in plan.programs):
        plan.programs.append(describer(robot))
    if fused:
        file = _file(arguments["localization_params"], "config/localization.yaml")
        plan.programs += localization(robot, file, plan.namespace)
        plan.nodes = (*plan.nodes, "gps_gate")
        compass = plan.parameters.waypoint_manager.model_dump(include=set(CompassSettings.model_fields))
        plan.change({"pilot.grid_in_base": True, **{f"gps_gate.{name}": value for name, value in compass.items()}})
    if planned:
        if robot.platform != "driven":
            raise SettingsError("nav2:=true needs a robot profile with `platform: driven`")
        plan.programs += nav2(robot, _file(arguments["nav2_params"], "config/nav2.yaml"), plan.namespace)
        plan.nodes = tuple(dict.fromkeys((*plan.nodes, "nav2_inputs", "waypoint_manager")))
        plan.change({"pilot.nav2": True, "pilot.needs_goal": True, "waypoint_manager.nav2": True})
        inputs, usual = plan.parameters.nav2_inputs, InputSettings()
        if (inputs.unseen_cost, inputs.size) == (usual.unseen_cost, usual.size):
            plan.change(
                {"nav2_inputs.unseen_cost": inputs.off_road_cost + UNSEEN_EXTRA, "nav2_inputs.size": COSTMAP_SIZE}
            )
        plan.layout = "rviz/nav2.rviz"


def _file(given: str, shipped: str) -> Path:
    return Path(given).expanduser() if given else resource(shipped)


def _perceive(plan: Plan, arguments: Mapping[str, str]) -> None:
    plan.nodes = (*(node for node in PERCEPTION if node != "camera" or is_on(arguments, "camera")), "nav2_inputs")
    plan.remappings = {topic.name: arguments[name] for name, topic in SENSOR_TOPICS.items() if arguments[name]}
    for name, info in (("image", topics.CAMERA_INFO), ("depth", topics.DEPTH_INFO)):
        if arguments[name]:
            plan.remappings.setdefault(info.name, posixpath.join(posixpath.dirname(arguments[name]), "camera_info"))
    if arguments["depth"]:
        plan.change({"nav2_inputs.needs_depth": True})
    own_transforms(plan)
    plan.clock, plan.layout = {"use_sim_time": is_on(arguments, "use_sim_time")}, "rviz/nav2.rviz"


PERCEIVE = Mode(
    {
        "image": Argument("", f"The camera's topic; empty for {topics.IMAGE.name}."),
        "camera_info": Argument("", "Its calibration; empty for the one beside the picture."),
        "imu": Argument("", f"The IMU's topic; empty for {topics.IMU.name}."),
        "odom": Argument("", f"The odometry's topic; empty for {topics.ODOMETRY.name}."),
        "depth": Argument("", f"A depth camera's topic, if there is one; empty for {topics.DEPTH.name}."),
        "camera": Argument("false", "Also open a USB camera, where the robot has no driver for it."),
        "use_sim_time": Argument("false", "As for Nav2."),
        **COMMON,
    },
    _perceive,
)
