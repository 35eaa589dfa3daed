"""What was seen and heard of the running nodes, as plain data."""

from dataclasses import dataclass, field
from posixpath import join, split

from forestnav_ros import topics
from forestnav_ros.parameters import Parameters
from forestnav_ros.topics import Topic

VELOCITY_TYPES = ("geometry_msgs/Twist", "geometry_msgs/TwistStamped")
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

    def name_of(self, topic: Topic) -> str:
        """What our nodes listen to, which a remapping may have changed."""
        nodes = self.nodes()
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
