"""What was seen and heard of the running nodes, as plain data."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from posixpath import join, split

from forestnav_ros import topics
from forestnav_ros.parameters import Parameters
from forestnav_ros.topics import Topic

VELOCITY_TYPES = ("geometry_msgs/Twist", "geometry_msgs/TwistStamped")
NAV2_NODES = ("controller_server", "planner_server", "behavior_server", "bt_navigator", "collision_monitor")
FILTER_NODES = ("ekf_local", "ekf_global", "navsat_transform", "ekf_filter_node", "robot_state_publisher")
ALSO_HEAR_DEPTH = ("contour", "terrain_sight")
SENSORS = (topics.ODOMETRY, topics.IMU, topics.JOY)


@dataclass(frozen=True)
class Endpoint:
    node: str
    topic: str
    type: str
    reliable: bool
    latched: bool


@dataclass(frozen=True)
class Arrival:
    time: float
    stamp: float


@dataclass
class Survey:
    """Names of nodes and topics are absolute."""

    namespace: str
    publishers: list[Endpoint] = field(default_factory=list)
    subscribers: list[Endpoint] = field(default_factory=list)
    arrivals: dict[str, list[Arrival]] = field(default_factory=dict)
    health: dict[str, tuple[int, str]] = field(default_factory=dict)
    """Each node's last diagnostic level and message."""
    timeouts: dict[str, tuple[str, float]] = field(default_factory=dict)
    """The name and value of each motor base's timeout parameter."""
    links: dict[tuple[str, str], list[Arrival]] = field(default_factory=dict)
    """Each transform's parent and child. A static one has no arrivals."""
    sim_time: dict[str, bool] = field(default_factory=dict)
    """Each node's use_sim_time."""
    frames_of: dict[str, str] = field(default_factory=dict)
    """The frame that each sensor's topic names."""

    def publishing(self, topic: str) -> list[Endpoint]:
        return [end for end in self.publishers if end.topic == topic]

    def nodes_anywhere(self) -> list[str]:
        reporting = {end.node for end in self.publishing(topics.DIAGNOSTICS.name)}
        return sorted(node for node in reporting if split(node)[1] in Parameters.model_fields)

    def nodes(self) -> list[str]:
        """Ours, in the namespace."""
        return [node for node in self.nodes_anywhere() if split(node)[0] == self.namespace]

    def runs(self, name: str) -> bool:
        return join(self.namespace, name) in self.nodes()

    def named(self, names: Iterable[str]) -> list[str]:
        """Those nodes, of any package, that run in the namespace."""
        return sorted({end.node for end in self.publishers} & {join(self.namespace, name) for name in names})

    def navigators(self) -> list[str]:
        """Nav2's and robot_localization's nodes."""
        return self.named(NAV2_NODES + FILTER_NODES)

    def transform_topics(self) -> list[str]:
        """In the namespace if anything uses them there, as Nav2 does."""
        own = join(self.namespace, "tf")
        used = any(end.topic.startswith(own) for end in self.publishers + self.subscribers)
        return [f"{own if used else '/tf'}{end}" for end in ("", "_static")]

    def clock(self) -> bool:
        """Whether anything publishes simulated time."""
        return any(self.publishing(topic) for topic in (topics.CLOCK.name, join(self.namespace, "clock")))

    def name_of(self, topic: Topic) -> str:
        """What our nodes listen to, which a remapping may have changed."""
        nodes = [node for node in self.nodes() if split(node)[1] not in ALSO_HEAR_DEPTH]
        heard = (end.topic for end in self.subscribers if end.node in nodes and end.type == topic.type)
        return next(heard, join(self.namespace, topic.name))

    def frames(self) -> Endpoint | None:
        """Raw frames if there are any: asking for compressed ones would make work for the camera."""
        ends = self.publishing(self.name_of(topics.IMAGE)) + self.publishing(self.name_of(topics.COMPRESSED))
        return next((end for end in ends if end.type in (topics.IMAGE.type, topics.COMPRESSED.type)), None)

    def sensors(self) -> dict[Topic, Endpoint]:
        """Those that have a publisher."""
        found = {t: end for t in SENSORS for end in self.publishing(self.name_of(t)) if end.type == t.type}
        return ({topics.IMAGE: frames} if (frames := self.frames()) else {}) | found

    def velocity(self) -> Endpoint | None:
        """The pilot's."""
        pilot = join(self.namespace, "pilot")
        return next((end for end in self.publishers if end.node == pilot and end.type in VELOCITY_TYPES), None)

    def bases(self) -> list[Endpoint]:
        """What listens to the pilot's velocity, or would. Viewers, recorders and hidden nodes drive nothing."""
        velocity = self.velocity()
        topic = velocity.topic if velocity else join(self.namespace, topics.CMD_VEL.name)
        ends = (end for end in self.subscribers if end.topic == topic)
        return [end for end in ends if not split(end.node)[1].startswith(("_", "rosbag2", "rviz", "foxglove"))]
