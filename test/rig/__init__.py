"""The `field` mode as it runs on a rover, with every node real, and the simulator in place of the devices."""

import itertools
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from pathlib import Path
from typing import NamedTuple

import psutil
import rclpy
from rclpy.experimental import EventsExecutor
from rclpy.signals import SignalHandlerOptions
from std_srvs.srv import SetBool, Trigger

from forestnav_ros import messages, topics
from forestnav_ros.nodes.base import qos_profile
from forestnav_ros.nodes.sensor_messages import message_type
from forestnav_ros.outgoing import ERROR
from forestnav_ros.pilot.readings import Decision, State
from rig.webcam import FPS
from rig.world import World

RUN = (sys.executable, "-c", "from forestnav_ros.cli import main; raise SystemExit(main())", "run", "field")
SMALL_DISK = ("unshare", "--map-root-user", "--mount", "sh", "-c", 'mount -t tmpfs -o size=1g none ~ && exec "$@"', "-")
NODES = 11
_numbers = itertools.count()


class Heard(NamedTuple):
    time: float
    """When it came, on the monotonic clock."""
    decision: Decision
    frame: float | None
    """When its frame was taken, on the same clock."""


class Rig:
    def __init__(self, scenario, seed, *arguments, width=320, fps=FPS, extras=False, prefix=(), jumps=False):
        """`prefix` is a command that runs the stack. With `jumps`, the stack's clock is the world's `clock`."""
        self._shared, self.home = Path(tempfile.mkdtemp(dir="/dev/shm")), Path(tempfile.mkdtemp())
        self.namespace = f"/rig_{os.getpid()}_{next(_numbers)}"
        self._context = rclpy.Context()
        rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        self._node = rclpy.create_node("rig", namespace=self.namespace, context=self._context)
        self.world = World(self._node, self._shared, scenario, seed, width, fps, extras)
        self.decisions, self.said, self.log = deque(maxlen=20_000), deque(maxlen=20_000), []
        """`said` has the time and the words of every diagnostic and every line of the log."""
        self.figures, self._reported = {}, {}
        self._arm = self._node.create_client(SetBool, "pilot/arm")
        self._restart = self._node.create_client(Trigger, "waypoint_manager/restart")
        self._listen(topics.CMD_VEL, self.world.command)
        self._listen(topics.DECISION, self._on_decision)
        self._listen(topics.DIAGNOSTICS, self._on_diagnostics)
        self._executor, self._closed = EventsExecutor(context=self._context), rclpy.Future()
        self._executor.add_node(self._node)
        self._command = [*prefix, *RUN, *self._arguments(), *arguments]
        self._environment = os.environ | {
            "HOME": str(self.home),
            "PYTHONPATH": os.pathsep.join([str(Path(__file__).with_name("inside")), *_python_path()]),
            "RIG_CLOCK": self.world.clock.filename.as_posix() if jumps else "",
        }

    def _arguments(self):
        world, route = self.world.simulator.world, self._shared / "route.csv"
        route.write_text("lat,lon\n" + "".join(f"{point.lat},{point.lon}\n" for point in world.route().points))
        arguments = {
            "namespace": self.namespace,
            "route": route,
            "round_trip": world.round_trip,
            "encoders": True,
            "waypoint_manager.corridor": world.corridor,
            "camera.source": self.world.webcam.path,
            "encoders.port": self.world.board.link,
            "indicator.device": False,
            "folder": self.home / "recordings",
        }
        return [f"{name}:={value}" for name, value in arguments.items()]

    def __enter__(self):
        self.world.start()
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        self.stack = psutil.Popen(self._command, cwd=self._shared, env=self._environment, **pipes)
        self._threads = [threading.Thread(target=work, daemon=True) for work in (self._spin, self._read_log)]
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_):
        for process in self.processes():
            process.resume()
        try:
            if self.stack.poll() is None:
                self.stack.send_signal(signal.SIGINT)
            self.stack.wait(30)
        finally:
            for process in self.processes():
                process.kill()
            self.world.close()
            self._closed.set_result(True)
            for thread in self._threads:
                thread.join()
            self._executor.shutdown()
            self._node.destroy_node()
            self._context.shutdown()
            for folder in (self._shared, self.home):
                shutil.rmtree(folder)

    def processes(self):
        return [self.stack, *self.stack.children(recursive=True)] if self.stack.poll() is None else []

    def _listen(self, topic, callback):
        self._node.create_subscription(message_type(topic.type), topic.name, callback, qos_profile(topic.qos))

    def _spin(self):
        while not self._closed.done():
            self._executor.spin_until_future_complete(rclpy.Future(), 0.2)

    def _read_log(self):
        for line in self.stack.stdout:
            self.log.append(line)
            self.said.append((time.monotonic(), line))

    def _on_decision(self, array):
        now, stamp = time.monotonic(), {pair.key: pair.value for pair in array.status[0].values}["frame"]
        frame = now - self.world.age_of(float(stamp)) if stamp else None
        self.decisions.append(Heard(now, messages.read_decision(array), frame))

    def _on_diagnostics(self, array):
        for status in array.status:
            namespace, _, node = status.name.rpartition("/")
            if namespace == self.namespace:
                self.said.append((time.monotonic(), f"{node}: {status.message}"))
                self.figures[node] = {pair.key: pair.value for pair in status.values}
                self._reported[node] = time.monotonic(), status.level

    def is_whole(self, since):
        """Whether every node has reported since then, and none has an error."""
        reports = list(self._reported.values())
        return len(reports) == NODES and all(when > since and level != ERROR for when, level in reports)

    def metres_left(self):
        return float(self.figures["waypoint_manager"]["metres_left"])

    def operate(self):
        """Arms the rover if it waits for that, as its operator would."""
        last = self.decisions and self.decisions[-1]
        if last and last.decision.state in (State.DISARMED, State.FAULT) and self._arm.service_is_ready():
            self._arm.call_async(SetBool.Request(data=True))

    def go_again(self):
        self._restart.call_async(Trigger.Request())

    def is_driving(self):
        last, physics = self.decisions and self.decisions[-1], self.world.simulator.physics
        return bool(last) and time.monotonic() - last.time < 0.2 and min(last.decision.speed, physics.speed) > 0.1

    def until(self, condition, patience=60, operated=True):
        """Whether it came true in time."""
        deadline = time.monotonic() + patience
        while not condition() and time.monotonic() < deadline:
            assert self.stack.poll() is None, "".join(["the stack has ended\n", *self.log])
            if operated:
                self.operate()
            time.sleep(0.1)
        return bool(condition())


def _python_path():
    return filter(None, [os.environ.get("PYTHONPATH")])
