"""What every node has: declared parameters, topics from the table, and diagnostics."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from forestnav_ros import messages, topics
from forestnav_ros.nodes.sensor_messages import OUTGOING, message_type
from forestnav_ros.outgoing import OK, Health
from forestnav_ros.parameters import Parameters
from forestnav_ros.robot import load_robot
from forestnav_ros.settings import Settings, limits_of
from forestnav_ros.topics import Qos, Topic
from forestnav_ros.vision.transforms import Transform

S = TypeVar("S", bound=Settings)


def qos_profile(qos: Qos, publishing: bool = False) -> QoSProfile:
    reliable = publishing or qos in (Qos.RELIABLE, Qos.LATCHED)
    return QoSProfile(
        depth={Qos.NEWEST: 1, Qos.LATCHED: 100}.get(qos, 10),
        reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if qos is Qos.LATCHED else DurabilityPolicy.VOLATILE,
    )


class ForestnavNode(Node):
    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, **options)
        self._logged = ""
        self.robot = load_robot(self._declare("robot", "", "A robot profile; empty for config/robot.yaml."))
        self._diagnostics = self.publisher(topics.DIAGNOSTICS)
        self.create_timer(1.0, self.report_health)

    def declare_settings(self, kind: type[S]) -> S:
        values = {
            name: self._declare(name, field.default, field.description or "", limits_of(field))
            for name, field in kind.model_fields.items()
        }
        # ROS ignores a misspelled parameter. A wildcard file may hold those of our other nodes, and ROS has its own.
        others = {name for node in Parameters().model_dump().values() for name in node}
        for name, override in self._parameter_overrides.items():
            if not (self.has_parameter(name) or name in others or name.startswith("qos_overrides.")):
                values[name] = override.value
        return kind.parse(values, self.get_name())

    def _declare(self, name: str, default: object, description: str, limits: str = "") -> Any:
        descriptor = ParameterDescriptor(
            description=description, additional_constraints=limits, read_only=True, dynamic_typing=True
        )
        return self.declare_parameter(name, default, descriptor).value

    def publisher(self, topic: Topic, depth: int | None = None) -> Any:
        qos = qos_profile(topic.qos, publishing=True)
        qos.depth = depth or qos.depth
        return self.create_publisher(message_type(topic.type), topic.name, qos)

    def subscribe(self, topic: Topic, callback: Callable[[Any], object]) -> Any:
        return self.create_subscription(message_type(topic.type), topic.name, callback, qos_profile(topic.qos))

    def hear_transforms(self, feed: Callable[[Transform, float], object]) -> None:
        """Each static one, with the time."""

        def on_message(message: Any) -> None:
            for transform in messages.read_transforms(message):
                feed(transform, self.now())

        self.subscribe(topics.TF_STATIC, on_message)

    def own_path(self, template: str) -> Path:
        """With `{node}` replaced by this node's full name."""
        name = self.get_fully_qualified_name().strip("/").replace("/", ".")
        return Path(template.replace("{node}", name)).expanduser()

    def now(self) -> float:
        return float(self.get_clock().now().nanoseconds / 10**9)

    @property
    def finished(self) -> bool:
        """Whether its work is done, which ends the process."""
        return False

    def health(self) -> Health:
        raise NotImplementedError

    def report_health(self) -> None:
        """Publishes it, and logs each new trouble once, and the end of it."""
        level, message, _ = health = self.health()
        array = DiagnosticArray(status=[OUTGOING.status(self.get_fully_qualified_name(), health)])
        array.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(array)
        if level != OK and message != self._logged:
            self.get_logger().warning(message)
        elif level == OK and self._logged:
            self.get_logger().info(message)
        self._logged = "" if level == OK else message

    def close(self) -> None:
        """Called once as the node ends, while it can still publish."""
