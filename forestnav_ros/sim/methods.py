"""Ways to steer in a trial: our stack, and the two baselines that it is measured against."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable

from forestnav_ros.bounds import clamp
from forestnav_ros.parameters import Parameters
from forestnav_ros.pilot.protocol import Protocol
from forestnav_ros.pilot.readings import Decision, Goal, State
from forestnav_ros.robot import Robot
from forestnav_ros.route.manager import WaypointManager
from forestnav_ros.route.route import Route
from forestnav_ros.stack import Result, Stack
from forestnav_ros.steering.actions import Action
from forestnav_ros.vision.pixels import Picture

Camera = Callable[[], Picture]
WAITING = Decision(State.HOLD, Action.STOP, "there is no goal yet")


class Method(ABC):
    manager: WaypointManager
    goal: Goal | None = None
    seen: Result | None = None

    def feed(self, reading: object, now: float) -> None:
        self.manager.feed(reading, now)

    @abstractmethod
    def decide(self, camera: Camera, now: float) -> Decision: ...


class Ours(Method):
    def __init__(self, robot: Robot, parameters: Parameters, route: Route) -> None:
        self.stack = Stack(robot, parameters, route=route)
        self.stack.pilot.arm()
        assert self.stack.manager
        self.manager = self.stack.manager

    def feed(self, reading: object, now: float) -> None:
        self.stack.feed(reading, now)

    def decide(self, camera: Camera, now: float) -> Decision:
        self.seen = self.stack.step(camera(), now)
        self.goal = self.stack.pilot.inputs.goal.value
        return self.seen.decision


class Paper(Method):
    """The classifier's top action for one frame each cycle, on the pushed platform."""

    def __init__(self, robot: Robot, parameters: Parameters, route: Route) -> None:
        self.manager = WaypointManager(robot, parameters.waypoint_manager, route)
        self._classify, self._protocol = parameters.steering_classifier.load(), Protocol(parameters.pilot)

    def decide(self, camera: Camera, now: float) -> Decision:
        def choose() -> Decision:
            action = self._classify(camera()).action
            return Decision(State.GO_STRAIGHT if action is Action.GS else State.AVOID, action, "the top action")

        self.goal = self.manager.goal(now)
        return self._protocol.decide(choose, self.goal, now) if self.goal else WAITING


class Blind(Method):
    """Heads for the waypoint, on the driven platform."""

    def __init__(self, robot: Robot, parameters: Parameters, route: Route) -> None:
        self.manager, self._limits = WaypointManager(robot, parameters.waypoint_manager, route), robot.limits

    def decide(self, camera: Camera, now: float) -> Decision:
        self.goal = goal = self.manager.goal(now)
        if not goal:
            return WAITING
        speed = self._limits.speed * max(0, math.cos(goal.bearing)) ** 3
        turn_rate = clamp(2 * goal.bearing, -self._limits.turn_rate, self._limits.turn_rate)
        return Decision(State.HEAD_FOR_GOAL, Action.GS, "heading for the goal", speed, turn_rate)


METHODS: dict[str, Callable[[Robot, Parameters, Route], Method]] = {"ours": Ours, "paper": Paper, "blind": Blind}
