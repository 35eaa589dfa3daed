"""What a mode is, and the arguments that modes share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import yaml
from pydantic import TypeAdapter, ValidationError

from forestnav_ros import topics
from forestnav_ros.errors import SettingsError
from forestnav_ros.files import temporary_file
from forestnav_ros.parameters import Parameters
from forestnav_ros.robot import Robot, load_robot
from forestnav_ros.route.files import read_route
from forestnav_ros.route.manager import WaypointManager
from forestnav_ros.stock.program import Program

PERCEPTION = ("camera", "steering_classifier", "road_centre", "terrain_feel", "terrain_sight", "contour")
SHARED_PROCESS = "together"
"""The name of a process of several nodes, and of its executable."""
RESTART_AFTER_S = 2.0


@dataclass(frozen=True)
class Argument:
    default: str
    description: str


@dataclass
class Plan:
    nodes: tuple[str, ...]
    parameters: Parameters
    robot: str
    namespace: str
    remappings: dict[str, str] = field(default_factory=dict)
    environment: dict[str, str] = field(default_factory=dict)
    ends_with_any_node: bool = False
    """Otherwise a node that dies is started again."""
    one_process: bool = False
    programs: list[Program] = field(default_factory=list)
    """Of other packages. Only `ros2 launch` can start them."""
    clock: dict[str, object] = field(default_factory=dict)
    """The parameters that choose every node's clock."""
    layout: str = "rviz/forestnav.rviz"

    def resolved(self, name: str) -> str:
        """In the namespace, also for a node that lies deeper, as a costmap does."""
        return f"{self.namespace.rstrip('/')}/{name.lstrip('/')}"

    def processes(self) -> list[tuple[str, ...]]:
        """On a rover the rings always have their own, so that they can show that the others have frozen or died."""
        apart = self.nodes if not self.one_process else () if self.ends_with_any_node else ("indicator",)
        shared = tuple(node for node in self.nodes if node not in apart)
        return [*([shared] if shared else []), *((node,) for node in self.nodes if node in apart)]

    def parameters_of(self, node: str) -> dict[str, object]:
        return {"robot": self.robot, **self.clock, **getattr(self.parameters, node).model_dump()}

    def change(self, changes: Mapping[str, object]) -> None:
        self.parameters = self.parameters.changed(changes)


@dataclass(frozen=True)
class Mode:
    arguments: dict[str, Argument]
    arrange: Callable[[Plan, Mapping[str, str]], None]


COMMON = {
    "namespace": Argument("", "Of every node and topic."),
    "robot": Argument("", "A robot profile; empty for config/robot.yaml."),
    "params": Argument("", "A parameter file; empty for config/params.yaml. NODE.NAME:=VALUE sets one parameter."),
    "one_process": Argument("true", "Run our nodes in one process; otherwise each gets its own."),
    "rviz": Argument("false", "Also open RViz."),
}
PLATFORM = {"platform": Argument("", "driven or pushed; empty for the profile's.")}
ROUTE = {
    "route": Argument("", "A route file to follow by GPS."),
    "round_trip": Argument("", "Go back along the route after its last point."),
}


def is_on(arguments: Mapping[str, str], name: str) -> bool:
    try:
        return TypeAdapter(bool).validate_python(arguments[name])
    except ValidationError:
        raise SettingsError(f"{name} is {arguments[name]!r}, but should be true or false") from None


def choose_platform(plan: Plan, arguments: Mapping[str, str]) -> None:
    if platform := arguments["platform"]:
        robot = Robot.parse({**load_robot(plan.robot).model_dump(), "platform": platform}, "the arguments")
        plan.robot = temporary_file(yaml.safe_dump(robot.model_dump()), ".yaml")


def follow_route(plan: Plan, arguments: Mapping[str, str]) -> None:
    """Adds the waypoint manager if the arguments or the parameters name a route, which is checked here."""
    plan.change({f"waypoint_manager.{name}": arguments[name] for name in ROUTE if arguments[name]})
    settings = plan.parameters.waypoint_manager
    if not settings.route:
        if arguments["round_trip"] and settings.round_trip:
            raise SettingsError("round_trip needs a route: give route:=FILE")
        return
    path = Path(settings.route).expanduser().absolute()
    WaypointManager(load_robot(plan.robot), settings, read_route(path))
    plan.nodes = (*plan.nodes, "waypoint_manager")
    plan.change({"waypoint_manager.route": str(path), "pilot.needs_goal": True})


def own_transforms(plan: Plan) -> None:
    """Each namespace has its own, as in Nav2, so that two rovers can use the same names for their frames."""
    plan.remappings |= {topic.name: plan.resolved(topic.name) for topic in (topics.TF, topics.TF_STATIC)}


def keep_from_rovers(plan: Plan, namespace: str) -> None:
    """Three walls keep it from a real rover: its own namespace, its own velocity topic, and this machine only.

    Nor does it touch the rover's rings, its saved progress along a route, or what it has learned by sight.
    """
    plan.change({"pilot.preview": True, "indicator.device": False})
    plan.change({"waypoint_manager.state_file": "", "terrain_sight.state_file": ""})
    plan.namespace = plan.resolved(namespace)
    own_transforms(plan)
    plan.environment = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_STATIC_PEERS": ""}
