"""Runs nodes in this process until one finishes or a signal arrives."""

import importlib
import os
import signal
import sys
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

import cv2
import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions

from forestnav_ros.errors import ForestnavError
from forestnav_ros.nodes.base import ForestnavNode

if TYPE_CHECKING:  # The modes import much that a node has no use for.
    from forestnav_ros.modes import Plan


def spin(makers: Iterable[Callable[[], ForestnavNode]], args: list[str] | None = None) -> None:
    cv2.setNumThreads(1)
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: signals.append(received))
    # rclpy's own handlers would shut ROS down before the pilot could send its last, zero velocity.
    rclpy.init(args=args, signal_handler_options=SignalHandlerOptions.NO)
    executor, nodes = SingleThreadedExecutor(), []
    try:
        for make in makers:
            nodes.append(make())
            executor.add_node(nodes[-1])
        while not signals and not any(node.finished for node in nodes):
            executor.spin_once(timeout_sec=0.2)
    finally:
        for node in reversed(nodes):
            node.close()
        executor.shutdown()
        for node in nodes:
            node.destroy_node()
        rclpy.shutdown()


def run_node(kind: Callable[[], ForestnavNode]) -> int:
    """The body of a node's executable."""
    try:
        spin([kind])
    except ForestnavError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0


def run_plan(plan: "Plan") -> None:
    """Each node's module names its class `NODE`."""
    os.environ.update(plan.environment)
    remappings = [word for old, new in plan.remappings.items() for word in ("--remap", f"{old}:={new}")]
    makers = [
        partial(
            importlib.import_module(f"forestnav_ros.nodes.{name}").NODE,
            namespace=plan.namespace,
            parameter_overrides=[Parameter(key, value=value) for key, value in plan.parameters_of(name).items()],
        )
        for name in plan.nodes
    ]
    spin(makers, ["forestnav", "--ros-args", *remappings])
