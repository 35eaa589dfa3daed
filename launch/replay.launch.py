"""Plays a recording through the real nodes, where it cannot reach a rover. `--show-args` lists the arguments."""

from launch import LaunchDescription

from forestnav_ros.launching import describe


def generate_launch_description() -> LaunchDescription:
    return describe("replay")
