"""The closed loop of a simulator and a method that steers by its sensors."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from forestnav_ros.parameters import Parameters
from forestnav_ros.pilot.readings import Decision, Odometry, State
from forestnav_ros.sim.judge import time_limit, top_speed
from forestnav_ros.sim.methods import METHODS
from forestnav_ros.sim.mishaps import Mishaps
from forestnav_ros.sim.person import Person
from forestnav_ros.sim.simulator import FRAME_RATES, TICKS_PER_S, Simulator
from forestnav_ros.stack import Result
from forestnav_ros.vision.depth import Depth
from forestnav_ros.vision.pixels import Picture

STALL_STEPS, STALL_DISTANCE = 60, 0.5
"""A run is given up when, in the time that so many of the paper's steps take, it has not moved this far."""


@dataclass(frozen=True)
class Step:
    time: float
    readings: list[tuple[float, object]]
    """Since the last step."""
    picture: Picture | None
    seen: Result | None
    decision: Decision
    truth: Odometry
    depth: Depth | None = None
    """If the method was given one, just before the picture."""


class Loop:
    """A step for each frame. A decision takes effect one tick after its frame."""

    def __init__(
        self,
        simulator: Simulator,
        parameters: Parameters,
        method: str = "ours",
        filmed: bool = False,
        depth: bool = False,
    ) -> None:
        """If `filmed`, every step has a picture, though the method asked for none.

        With `depth`, or on hazardous land, the method also gets depth images, unless `contour.enabled` is false.
        """
        self._filmed = filmed
        self.simulator, robot = simulator, simulator.robot
        self.method = METHODS[method](robot, simulator.world.with_mission(parameters), simulator.world.route())
        self.top_speed = top_speed(robot, parameters.pilot)
        self.ending = ""
        self._person = Person(simulator) if robot.platform == "pushed" else None
        self._picture: Picture | None = None
        self._depth: Depth | None = None
        self._has_depth = parameters.contour.enabled and (depth or simulator.world.land.hazardous)
        self._mishaps = Mishaps(simulator) if simulator.world.land.hazardous else None

    def __iter__(self) -> Iterator[Step]:
        simulator, rate = self.simulator, FRAME_RATES[self.simulator.robot.platform]
        limit = time_limit(simulator.world, simulator.robot, self.top_speed)
        recent = deque[Odometry](maxlen=round(STALL_STEPS * 0.5 / self.top_speed * rate))
        decision = None
        while not self.ending:
            readings = []
            for tick in range(TICKS_PER_S // rate):
                if decision and self._person:
                    self._person.act(decision, self.method.goal)
                elif decision and tick == 1:
                    simulator.command(decision.speed, decision.turn_rate)
                sensed = simulator.tick()
                readings += [(simulator.time, reading) for reading in sensed]
            for time, reading in readings:
                self.method.feed(reading, time)
            self._picture = self._depth = None
            decision = self.method.decide(self._take_picture, simulator.time)
            if self._filmed and self._picture is None:
                self._take_picture()
            recent.append(truth := simulator.physics.pose)
            if self._mishaps and (mishap := self._mishaps.check(decision.speed != 0)):
                self.ending = mishap
            elif self.method.manager.done:
                self.ending = "the route is done"
            elif decision.state is State.FAULT:
                self.ending = decision.reason
            elif simulator.time >= limit:
                self.ending = "out of time"
            elif len(recent) == recent.maxlen and all(truth.apart(pose)[0] < STALL_DISTANCE for pose in recent):
                self.ending = "given up: it stays in one place"
            yield Step(simulator.time, readings, self._picture, self.method.seen, decision, truth, self._depth)

    def _take_picture(self) -> Picture:
        self._picture = self.simulator.frame()
        if self._has_depth:
            self._depth = Depth(self.simulator.camera.depth())
            self.method.feed(self._depth, self.simulator.time)
        return self._picture
