"""Runs nodes in this process until one finishes or a signal arrives."""

import ctypes
import gc
import importlib
import os
import signal
import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from typing import Any

import cv2
import rclpy
from rclpy.experimental import EventsExecutor
from rclpy.signals import SignalHandlerOptions
from rclpy.utilities import remove_ros_args

from forestnav_ros.errors import ForestnavError
from forestnav_ros.nodes.base import ForestnavNode
from forestnav_ros.nodes.exchange import Exchange
from forestnav_ros.resources import resource

ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
OWN_DDS_SETUP = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_BUILTIN_TRANSPORTS")
LOOK_UP_S = 0.2
"""How often a process looks whether it should end."""
TRIM_EVERY_S = 60.0


def node_class(name: str) -> Any:
    """Each node's module names it `NODE`."""
    return importlib.import_module(f"forestnav_ros.nodes.{name}").NODE


def note_ending_signals() -> list[int]:
    signals: list[int] = []
    for number in ENDING_SIGNALS:
        signal.signal(number, lambda received, _: signals.append(received))
    return signals


def spin(kinds: Mapping[Any, Mapping[str, object]], args: list[str] | None = None) -> None:
    """`kinds` has the class of each node, and its options."""
    cv2.setNumThreads(1)
    if not any(map(os.environ.get, OWN_DDS_SETUP)):
        os.environ[OWN_DDS_SETUP[0]] = str(resource("config/fastdds.xml"))
    signals, nodes = note_ending_signals(), list[ForestnavNode]()
    with ExitStack() as ros, ExitStack() as running:
        # rclpy's own handlers would shut ROS down before the pilot could send its last, zero velocity.
        rclpy.init(args=args, signal_handler_options=SignalHandlerOptions.NO)
        ros.callback(rclpy.shutdown)
        # The default executor lists every subscription and service anew, in Python, for each message.
        executor = running.enter_context(EventsExecutor())
        exchange = Exchange(executor)
        for kind, options in kinds.items():
            nodes.append(node := kind(exchange=exchange, **options))
            ros.callback(node.destroy_node)
            running.callback(node.close)
            executor.add_node(node)
        gc.freeze()  # Or each full collection would walk the libraries, and hold up a frame.
        # Frames and JPEGs of many sizes leave gaps in the heap, which glibc keeps unless it is asked.
        nodes[0].create_timer(TRIM_EVERY_S, partial(ctypes.CDLL(None).malloc_trim, 0), clock=nodes[0].steady_clock)
        _spin_until(executor, nodes[0], lambda: bool(signals) or any(node.finished for node in nodes))


def _spin_until(executor: Any, node: ForestnavNode, is_over: Callable[[], bool]) -> None:
    """Each call of the executor leaks a little, and in the ROS wheels one with no timeout never wakes."""
    over = rclpy.Future()
    node.create_timer(LOOK_UP_S, lambda: is_over() and over.set_result(None), clock=node.steady_clock)
    while not over.done():
        executor.spin_until_future_complete(over, timeout_sec=3600)


def run_nodes(*kinds: type[ForestnavNode]) -> int:
    """The body of an executable."""
    try:
        spin({kind: {} for kind in kinds})
    except ForestnavError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0


def main() -> int:
    """Runs the nodes that the command line names."""
    return run_nodes(*map(node_class, remove_ros_args()[1:]))
