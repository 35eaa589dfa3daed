"""Drives a simulated forest through the real nodes. `--show-args` lists the arguments."""

from launch import LaunchDescription

from forestnav_ros.launching import describe


def generate_launch_description() -> LaunchDescription:
    return describe("sim")
