"""What every node has: declared parameters, topics from the table, and diagnostics."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.msg import ParameterDescriptor, ParameterType
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from forestnav_ros import messages, topics
from forestnav_ros.errors import SettingsError
from forestnav_ros.nodes.exchange import Exchange, Inbox, Publisher
from forestnav_ros.nodes.sensor_messages import OUTGOING, message_type
from forestnav_ros.outgoing import OK, Health
from forestnav_ros.parameters import Parameters
from forestnav_ros.robot import load_robot
from forestnav_ros.settings import Settings, limits_of, unknown
from forestnav_ros.topics import Qos, Topic
from forestnav_ros.vision.transforms import Transform

S = TypeVar("S", bound=Settings)
EVERY_READING = 200
"""A depth that loses none while a network holds up the process."""


def qos_profile(qos: Qos, publishing: bool = False, depth: int | None = None) -> QoSProfile:
    reliable = publishing or qos in (Qos.RELIABLE, Qos.LATCHED)
    return QoSProfile(
        depth=depth or {Qos.NEWEST: 1, Qos.LATCHED: 100}.get(qos, 10),
        reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if qos is Qos.LATCHED else DurabilityPolicy.VOLATILE,
    )


class ForestnavNode(Node):
    def __init__(self, name: str, exchange: Exchange, **options: Any) -> None:
        self._inboxes: dict[Any, Inbox] = {}
        super().__init__(name, **options)
        self.exchange, self._logged = exchange, ""
        self.steady_clock = Clock(clock_type=ClockType.STEADY_TIME)
        self._simulated = self.get_parameter("use_sim_time").value
        self.set_descriptor("use_sim_time", ParameterDescriptor(type=ParameterType.PARAMETER_BOOL, read_only=True))
        self.robot = load_robot(self._declare("robot", "", "A robot profile; empty for config/robot.yaml."))
        self._diagnostics = self.publisher(topics.DIAGNOSTICS)
        self.every(1.0, self.report_health)

    def declare_settings(self, kind: type[S]) -> S:
        values = {
            name: self._declare(name, field.default, field.description or "", limits_of(field))
            for name, field in kind.model_fields.items()
        }
        # ROS ignores a misspelled parameter. A wildcard file may hold those of our other nodes, and ROS has its own.
        others = {name for node in Parameters().model_dump().values() for name in node}
        for name in self._parameter_overrides:
            if not (self.has_parameter(name) or name in others or name.startswith("qos_overrides.")):
                raise SettingsError(f"{self.get_name()}: {unknown('parameter', name, self._parameters)}")
        return kind.parse(values, self.get_name())

    def _declare(self, name: str, default: object, description: str, limits: str = "") -> Any:
        descriptor = ParameterDescriptor(
            description=description, additional_constraints=limits, read_only=True, dynamic_typing=True
        )
        return self.declare_parameter(name, default, descriptor).value

    def publisher(self, topic: Topic, depth: int | None = None) -> Any:
        qos = qos_profile(topic.qos, publishing=True, depth=depth)
        publisher = self.create_publisher(message_type(topic.type), topic.name, qos)
        return publisher if topic.qos is Qos.LATCHED else Publisher(publisher, self.exchange)

    def subscribe(
        self, topic: Topic, callback: Callable[[Any], object], depth: int | None = None, raw: bool = False
    ) -> Any:
        """With `raw`, the callback gets the message's bytes."""
        kind, qos = message_type(topic.type), qos_profile(topic.qos)
        channel = self.exchange.channel(self.resolve_topic_name(topic.name), kind)
        inbox = Inbox(channel, callback, topic.qos, depth or qos.depth, raw)
        if topic.qos is Qos.SENSOR and topic.type != topics.IMAGE.type:  # It may fetch for a node that wants them all.
            qos.depth = EVERY_READING
        subscription = self.create_subscription(kind, topic.name, partial(self.exchange.receive, inbox), qos, raw=True)
        self._inboxes[subscription] = inbox
        return subscription

    @property
    def subscriptions(self) -> Iterator[Any]:
        """Those that the executor is to serve."""
        return (one for one in super().subscriptions if one not in self._inboxes or self._inboxes[one].fetches)

    def unsubscribe(self, subscription: Any) -> None:
        self._inboxes.pop(subscription).close()
        self.destroy_subscription(subscription)

    def hear(
        self,
        topic: Topic,
        read: Callable[[Any], Any],
        feed: Callable[[Any, float], object],
        stamped: bool = False,
        depth: int | None = None,
    ) -> None:
        """Feeds what each message reads as, with the time of its arrival or, if `stamped`, of its stamp."""

        def on_message(message: Any) -> None:
            feed(self.exchange.read(read, message), self.time_of(message) if stamped else self.now())

        self.subscribe(topic, on_message, depth)

    def hear_transforms(self, feed: Callable[[Transform, float], object]) -> None:
        """Each static one, with the time."""

        def on_message(message: Any) -> None:
            for transform in messages.read_transforms(message):
                feed(transform, self.now())

        self.subscribe(topics.TF_STATIC, on_message)

    def every(self, seconds: float, callback: Callable[[], object]) -> Any:
        """A timer on the system's clock would stand still for as long as that had been set back."""
        return self.create_timer(seconds, callback, clock=self.get_clock() if self._simulated else self.steady_clock)

    def own_path(self, template: str) -> Path:
        """With `{node}` replaced by this node's full name."""
        name = self.get_fully_qualified_name().strip("/").replace("/", ".")
        return Path(template.replace("{node}", name)).expanduser()

    def now(self) -> float:
        return float(self.get_clock().now().nanoseconds / 10**9) if self._simulated else time.time()

    def time_of(self, message: Any) -> float:
        return messages.stamp_of(message) or self.now()

    @property
    def finished(self) -> bool:
        """Whether its work is done, which ends the process."""
        return False

    def health(self) -> Health:
        raise NotImplementedError

    def report_health(self) -> None:
        """Publishes it, and logs each new trouble once, and the end of it."""
        level, message, _ = health = self.health()
        status = OUTGOING.status(self.get_fully_qualified_name(), health)
        self._diagnostics.publish(DiagnosticArray(header=OUTGOING.header(self.now()), status=[status]))
        if level != OK and message != self._logged:
            self.get_logger().warning(message)
        elif level == OK and self._logged:
            self.get_logger().info(message)
        self._logged = "" if level == OK else message

    def close(self) -> None:
        """Called once as the node ends, while it can still publish."""
