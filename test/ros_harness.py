"""Starts real nodes as processes, and talks to them over DDS."""

import itertools
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import rclpy
from diagnostic_msgs.msg import KeyValue
from rclpy.executors import SingleThreadedExecutor

from forestnav_ros.nodes import convert
from forestnav_ros.nodes.base import qos_profile
from forestnav_ros.nodes.sensor_messages import message_type
from forestnav_ros.topics import DIAGNOSTICS, Qos

NODES = Path(__file__).parents[1] / "tools/nodes"
COMMAND = [sys.executable, "-c", "from forestnav_ros.cli import main; raise SystemExit(main())"]
PATIENCE_S = 30
_numbers = itertools.count()


class Harness:
    def __init__(self, name):
        self.namespace = f"/{name[:30].strip('_')}_{os.getpid()}_{next(_numbers)}"
        self.context = rclpy.Context()
        self.context.init()
        self.node = rclpy.create_node("test", namespace=self.namespace, context=self.context)
        self.executor = SingleThreadedExecutor(context=self.context)
        self.executor.add_node(self.node)
        self.processes, self._logs = [], {}
        self._diagnostics = self.listen(DIAGNOSTICS)

    def start(self, node, *remappings, **parameters):
        words = [f"__ns:={self.namespace}", *remappings]
        arguments = [a for word in words for a in ("-r", word)]
        arguments += [a for name, value in parameters.items() for a in ("-p", f"{name}:={value}")]
        return self.launch(sys.executable, NODES / node, "--ros-args", *arguments)

    def run(self, mode, *arguments, **options):
        return self.launch(*COMMAND, "run", mode, f"namespace:={self.namespace}", *arguments, **options)

    def launch(self, *command, **options):
        log = tempfile.TemporaryFile("a+")  # noqa: SIM115
        self.processes.append(process := subprocess.Popen(command, stdout=log, stderr=log, **options))
        self._logs[process] = log
        return process

    def log(self, process):
        self._logs[process].seek(0)
        return self._logs[process].read()

    def listen(self, topic):
        heard = []
        qos = qos_profile(topic.qos if topic.qos is Qos.LATCHED else Qos.RELIABLE)
        qos.depth = 1000
        self.node.create_subscription(message_type(topic.type), topic.name, heard.append, qos)
        return heard

    def publisher(self, topic, listeners=1, qos=None):
        qos = qos or qos_profile(topic.qos, publishing=True)
        publisher = self.node.create_publisher(message_type(topic.type), topic.name, qos)
        self.until(lambda: publisher.get_subscription_count() >= listeners)
        return publisher

    def _statuses(self, node):
        return [s for array in self._diagnostics for s in array.status if s.name == f"{self.namespace}/{node}"]

    def health(self, node):
        """Every message that the node has put on /diagnostics."""
        return [status.message for status in self._statuses(node)]

    def figures(self, node):
        """The last that it has put there."""
        return {pair.key: pair.value for status in self._statuses(node)[-1:] for pair in status.values}

    def says(self, node, words):
        return any(words in message for message in self.health(node))

    def now(self):
        return self.node.get_clock().now().nanoseconds * 1e-9

    def until(self, condition, meanwhile=None, every=0.05):
        """Spins, and calls `meanwhile` at intervals, until `condition` gives something true, which it returns."""
        deadline, due = time.monotonic() + PATIENCE_S, 0
        while not (result := condition()):
            assert time.monotonic() < deadline, "\n".join(["gave up waiting", *map(self.log, self.processes)])
            if meanwhile and time.monotonic() >= due:
                due = time.monotonic() + every
                meanwhile()
            self.executor.spin_once(timeout_sec=0.005)
        return result

    def wait(self, seconds, meanwhile=None):
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > end, meanwhile)

    def reach_pilot(self, camera, decisions):
        """Sends frames from long ago until one gets to the pilot, which shows that the nodes have found each other."""
        for stamp in range(1, PATIENCE_S):
            camera.publish(convert.image(np.full((48, 64, 3), stamp, np.uint8), convert.header(stamp)))
            end, wanted = time.monotonic() + 1, KeyValue(key="frame", value=f"{stamp:.6f}")
            while time.monotonic() < end:
                self.wait(0.02)
                if decisions and wanted in decisions[-1].status[0].values:
                    return
        raise AssertionError("no frame reaches the pilot")

    def call(self, kind, name, **fields):
        client = self.node.create_client(kind, name)
        self.until(client.service_is_ready)
        future = client.call_async(kind.Request(**fields))
        self.until(future.done)
        return future.result()

    def stop(self, process):
        process.send_signal(signal.SIGINT)
        self.until(lambda: process.poll() is not None)
        return process.returncode

    def close(self):
        for process in self.processes:
            process.send_signal(signal.SIGCONT)
            process.terminate()  # A kill would leave DDS's shared memory behind.
        logs = []
        for process in self.processes:
            try:
                process.wait(PATIENCE_S)
            finally:
                process.kill()
            logs.append(self.log(process))
            self._logs[process].close()
        self.executor.shutdown()
        self.node.destroy_node()
        self.context.shutdown()
        assert "Traceback" not in "".join(logs), "".join(logs)
