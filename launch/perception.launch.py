"""Adds the camera's inputs to a robot that already runs Nav2. `--show-args` lists the arguments."""

from launch import LaunchDescription

from forestnav_ros.launching import describe


def generate_launch_description() -> LaunchDescription:
    return describe("perception")
