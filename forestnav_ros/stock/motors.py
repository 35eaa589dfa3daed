"""The motors under diff_drive_controller, which then owns the odometry."""

import math

from forestnav_ros import topics
from forestnav_ros.errors import SettingsError
from forestnav_ros.robot import Robot
from forestnav_ros.stock.program import OnExit, Program
from forestnav_ros.stock.urdf import LEFT_JOINT, RIGHT_JOINT, TOP_WHEEL_RATE, describer

PORT = "/dev/forestnav-motors"
RATE_HZ = 50
TIMEOUT_S = 0.25
"""Half of the 0.5 s in which a dead pilot must stop the rover. The rest is for braking."""


def motors(robot: Robot, port: str, owns_transform: bool = True) -> list[Program]:
    _check(robot)
    remap = f"--remap ~/cmd_vel:={topics.CMD_VEL.name} --remap ~/odom:={topics.ODOMETRY.name}"
    drive = {**_drive(robot), "enable_odom_tf": owns_transform}
    return [
        describer(robot, port),
        # Started again by itself, it would have no controllers.
        Program("controller_manager", "ros2_control_node", {"update_rate": RATE_HZ}, on_exit=OnExit.END_ALL),
        _controller("joint_state_broadcaster", "JointStateBroadcaster", {}),
        _controller("diff_drive_controller", "DiffDriveController", drive, f"--controller-ros-args={remap}"),
    ]


def _controller(name: str, kind: str, parameters: dict[str, object], *arguments: str) -> Program:
    """The spawner hands its own parameters on to the controller, and ends."""
    parameters = {"type": f"{name}/{kind}", **parameters}
    return Program("controller_manager", "spawner", parameters, arguments=(name, *arguments), on_exit=OnExit.CARRY_ON)


def _drive(robot: Robot) -> dict[str, object]:
    """The pilot keeps to the acceleration limits. Set here too, they would slow every stop."""
    return {
        "left_wheel_names": [LEFT_JOINT],
        "right_wheel_names": [RIGHT_JOINT],
        "wheel_radius": robot.wheels.diameter / 2,
        "wheel_separation": robot.wheels.track,
        "linear.x.max_velocity": robot.limits.speed,
        "linear.x.min_velocity": -robot.limits.reverse_speed,
        "angular.z.max_velocity": robot.limits.turn_rate,
        "angular.z.min_velocity": -robot.limits.turn_rate,
        "cmd_vel_timeout": TIMEOUT_S,
        "base_frame_id": robot.frames.base,
        "odom_frame_id": robot.frames.odom,
        "tf_frame_prefix_enable": False,  # Or a namespace would rename the profile's frames.
    }


def _check(robot: Robot) -> None:
    """A motor refuses a speed past its limit, and keeps the one it had."""
    if robot.platform != "driven":
        raise SettingsError("motors:=true needs a robot profile with `platform: driven`")
    limits, rim = robot.limits, TOP_WHEEL_RATE * robot.wheels.diameter / 2
    left_over = math.floor(100 * (rim - limits.turn_rate * robot.wheels.track / 2)) / 100
    if max(limits.speed, limits.reverse_speed) > left_over:
        remedy = f"limits.speed and limits.reverse_speed to {left_over:g} or less, or " if left_over > 0 else ""
        raise SettingsError(
            f"the motors roll these wheels at {rim:.2f} m/s at most, also on the outside of a turn: "
            f"in the robot profile, lower {remedy}limits.turn_rate"
        )
