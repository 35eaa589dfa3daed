"""The doctor's ears: a hidden node that subscribes and reads parameters, and does nothing else."""

import os
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from posixpath import join
from typing import Any

import rclpy
from rcl_interfaces.msg import ParameterType
from rcl_interfaces.srv import GetParameters
from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions

from forestnav_ros import messages, topics
from forestnav_ros.doctor.base import TIMEOUT_PARAMETERS
from forestnav_ros.doctor.survey import Arrival, Endpoint, Survey
from forestnav_ros.nodes.base import qos_profile
from forestnav_ros.nodes.sensor_messages import message_type
from forestnav_ros.topics import Qos

ANSWER_S = 2.0
MAP_EVERY_S = 0.5


class Listener(Node):
    def __init__(self, survey: Survey, context: Context) -> None:
        name = f"_forestnav_doctor_{os.getpid()}"
        super().__init__(name, context=context, enable_rosout=False, start_parameter_services=False)
        self._survey, self._spinner = survey, SingleThreadedExecutor(context=context)
        self._spinner.add_node(self)
        self._subscribe(topics.DIAGNOSTICS.name, topics.DIAGNOSTICS.type, self._on_diagnostics)

    def listen(self, seconds: float) -> None:
        """Discovery goes on meanwhile, and whatever turns up late is still given time to speak."""
        end, known = time.monotonic() + seconds, set[str]()
        while time.monotonic() < end:
            self._wait(MAP_EVERY_S)
            self._map_graph()
            sensors = {sensor.topic: sensor.type for sensor in self._survey.sensors().values()}
            for topic in sensors.keys() - known:  # Best effort, so that no publisher ever waits for us.
                self._subscribe(topic, sensors[topic], partial(self._on_reading, topic))
            moving, static = self._survey.transform_topics()
            for topic, qos in ((moving, Qos.SENSOR), (static, Qos.LATCHED)):
                if self._survey.publishing(topic):
                    sensors[topic] = topics.TF.type
                    if topic not in known:
                        self._subscribe(topic, topics.TF.type, partial(self._on_transforms, topic == moving), qos)
            if new := {*sensors, *self._survey.nodes()} - known:
                end, known = max(end, time.monotonic() + ANSWER_S), known | new

    def read_timeout(self, node: str) -> None:
        for name in TIMEOUT_PARAMETERS:
            for _, value in self._ask([node], name):
                if value.type == ParameterType.PARAMETER_DOUBLE:  # A whole number may well be milliseconds.
                    self._survey.timeouts[node] = name, value.double_value
                    return

    def read_clocks(self, nodes: list[str]) -> None:
        self._survey.sim_time = {node: value.bool_value for node, value in self._ask(nodes, "use_sim_time")}

    def _ask(self, nodes: list[str], name: str) -> list[tuple[str, Any]]:
        """One name at a time, since a node answers nothing if any name is unknown to it."""
        clients = {node: self.create_client(GetParameters, f"{node}/get_parameters") for node in nodes}
        self._wait(ANSWER_S, lambda: all(client.service_is_ready() for client in clients.values()))
        request = GetParameters.Request(names=[name])
        answers = {node: client.call_async(request) for node, client in clients.items() if client.service_is_ready()}
        self._wait(ANSWER_S, lambda: all(answer.done() for answer in answers.values()))
        return [(node, value) for node, answer in answers.items() if answer.done() for value in answer.result().values]

    def close(self) -> None:
        self._spinner.shutdown()
        self.destroy_node()

    def _wait(self, seconds: float, until: Callable[[], bool] = lambda: False) -> None:
        end = time.monotonic() + seconds
        while not until() and time.monotonic() < end:
            self._spinner.spin_once(timeout_sec=0.05)

    def _map_graph(self) -> None:
        names = [name for name, _ in self.get_topic_names_and_types()]
        self._survey.publishers = [_endpoint(n, i) for n in names for i in self.get_publishers_info_by_topic(n)]
        self._survey.subscribers = [_endpoint(n, i) for n in names for i in self.get_subscriptions_info_by_topic(n)]

    def _subscribe(self, topic: str, kind: str, callback: Callable[[Any], None], qos: Qos = Qos.SENSOR) -> None:
        self.create_subscription(message_type(kind), topic, callback, qos_profile(qos))

    def _on_reading(self, topic: str, message: Any) -> None:
        self._survey.arrivals.setdefault(topic, []).append(Arrival(time.time(), messages.stamp_of(message)))
        self._survey.frames_of[topic] = messages.frame_of(message)

    def _on_transforms(self, moving: bool, message: Any) -> None:
        for link, stamped in zip(messages.read_transforms(message), message.transforms, strict=True):
            arrivals = self._survey.links.setdefault((link.parent, link.child), [])
            if moving:
                arrivals.append(Arrival(time.time(), messages.stamp_of(stamped)))

    def _on_diagnostics(self, message: Any) -> None:
        self._survey.health |= {status.name: (ord(status.level), status.message) for status in message.status}


def _endpoint(topic: str, info: Any) -> Endpoint:
    return Endpoint(
        node=join(info.node_namespace, info.node_name),
        topic=topic,
        type=info.topic_type.replace("/msg/", "/"),
        reliable=info.qos_profile.reliability == ReliabilityPolicy.RELIABLE,
        latched=info.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL,
    )


def fill(survey: Survey, seconds: float) -> None:
    """`seconds` should pass 3, after which Fast DDS repeats an announcement that was missed."""
    with ExitStack() as stack:
        context = Context()
        rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
        stack.callback(context.try_shutdown)
        listener = Listener(survey, context)
        stack.callback(listener.close)
        listener.listen(seconds)
        for node in {end.node for end in survey.bases()}:
            listener.read_timeout(node)
        listener.read_clocks(survey.nodes() + survey.navigators())
