"""Runs a field trial on either platform, and records it. `--show-args` lists the arguments."""

from launch import LaunchDescription

from forestnav_ros.launching import describe


def generate_launch_description() -> LaunchDescription:
    return describe("field")
