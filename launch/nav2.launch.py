"""Drives the rover with Nav2, through the pilot. `--show-args` lists the arguments."""

from launch import LaunchDescription

from forestnav_ros.launching import describe


def generate_launch_description() -> LaunchDescription:
    return describe("nav2")
