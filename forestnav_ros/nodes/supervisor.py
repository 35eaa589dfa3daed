"""Runs a plan's nodes without `ros2 launch`, and starts those that die again."""

import ctypes
import gc
import multiprocessing
import os
import signal
import sys
import time
from contextlib import suppress
from multiprocessing.connection import wait

import cv2
from rclpy.parameter import Parameter

from forestnav_ros.errors import ForestnavError
from forestnav_ros.modes import Plan
from forestnav_ros.modes.plans import RESTART_AFTER_S, SHARED_PROCESS
from forestnav_ros.nodes.process import LOOK_UP_S, node_class, note_ending_signals, spin

ENDS_WITHIN_S = 20.0
PR_SET_PDEATHSIG, PR_SET_NAME = 1, 15


class Child:
    """A process of some nodes. Being a fork, it starts at once, and shares the libraries' memory."""

    def __init__(self, plan: Plan, nodes: tuple[str, ...]) -> None:
        self.name = nodes[0] if len(nodes) == 1 else SHARED_PROCESS
        self._kinds = {node_class(node): _options(plan, node) for node in nodes}
        remappings = [word for old, new in plan.remappings.items() for word in ("--remap", f"{old}:={new}")]
        self._args, self.starts, self.due = ["forestnav", "--ros-args", *remappings], 0, 0.0
        self.process: multiprocessing.process.BaseProcess | None = None

    def run_here(self) -> None:
        spin(self._kinds, self._args)

    def start(self) -> None:
        self.process = multiprocessing.get_context("fork").Process(target=self._run, name=self.name)
        self.process.start()
        self.starts += 1

    def _run(self) -> None:
        libc = ctypes.CDLL(None)
        libc.prctl(PR_SET_PDEATHSIG, signal.SIGTERM)  # No pilot may outlive the command that started it.
        libc.prctl(PR_SET_NAME, self.name.encode())
        try:
            self.run_here()
        except ForestnavError as error:
            _say(f"error: {error}")
            sys.exit(os.EX_CONFIG)


def _options(plan: Plan, node: str) -> dict[str, object]:
    overrides = [Parameter(key, value=value) for key, value in plan.parameters_of(node).items()]
    return {"namespace": plan.namespace, "parameter_overrides": overrides}


def _say(line: str) -> None:
    with suppress(OSError):  # The log may be on a full disk.
        print(line, file=sys.stderr, flush=True)


def run_plan(plan: Plan) -> bool:
    """Returns whether it ended well."""
    os.environ.update(plan.environment)
    children = [Child(plan, nodes) for nodes in plan.processes()]
    if plan.ends_with_any_node and len(children) == 1:
        children[0].run_here()
        return True
    cv2.setNumThreads(1)  # A fork would inherit its pool without the threads.
    gc.freeze()  # A collection would write to, and so copy, the memory that the children share.
    try:
        return _supervise(children, plan.ends_with_any_node)
    finally:
        _end([child.process for child in children if child.process])


def _supervise(children: list[Child], ends_with_any: bool) -> bool:
    signals = note_ending_signals()
    while not signals:
        for child in children:
            if not child.process:
                if time.monotonic() >= child.due:
                    child.start()
            elif (status := child.process.exitcode) is not None and not signals:
                # What is refused at the first start is a mistake, which no second start would mend.
                if (status == os.EX_CONFIG and child.starts == 1) or (ends_with_any and status == 0):
                    return status == 0
                died = f"{child.name} has died ({signal.strsignal(-status) if status < 0 else f'status {status}'})"
                if ends_with_any:
                    _say(f"error: {died}")
                    return False
                _say(f"{died}, and starts again in {RESTART_AFTER_S:g} s")
                child.process.close()
                child.process, child.due = None, time.monotonic() + RESTART_AFTER_S
        wait([child.process.sentinel for child in children if child.process], LOOK_UP_S)
    return True


def _end(processes: list[multiprocessing.process.BaseProcess]) -> None:
    deadline = time.monotonic() + ENDS_WITHIN_S
    for process in processes:
        process.terminate()
    for process in processes:
        process.join(max(deadline - time.monotonic(), 0))
        process.kill()
