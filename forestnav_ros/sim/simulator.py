"""A rover in a world: velocity commands in, sensor readings out."""

import math
from functools import cached_property

import numpy as np

from forestnav_ros.robot import Robot
from forestnav_ros.sim.camera import SimCamera
from forestnav_ros.sim.look import Look, make_look
from forestnav_ros.sim.physics import STEP_S, Physics
from forestnav_ros.sim.scenarios import make_world, stream
from forestnav_ros.sim.sensors import Encoders, Inertial, Receiver
from forestnav_ros.sim.settings import FRAME_WIDTH
from forestnav_ros.stock import motors
from forestnav_ros.vision.pixels import Picture

TICKS_PER_S = 20
FRAME_RATES = {"driven": 10, "pushed": 4}
EPOCH = 1_800_000_000
"""The stamp of a run's start, in messages."""


class Simulator:
    def __init__(
        self,
        scenario: str,
        seed: int,
        robot: Robot,
        width: int = FRAME_WIDTH,
        look: Look | None = None,
        ticks_per_s: int = TICKS_PER_S,
    ) -> None:
        self.world, self.robot = make_world(scenario, seed), robot
        self._width, self._look, self._rate = width, look, ticks_per_s
        self._look_rng, ground, encoders, inertial, receiver, self.rng = stream(scenario, seed, "simulator").spawn(6)
        self.physics, self.ticks = Physics(self.world, robot, ground), 0
        self._encoders, self._inertial = Encoders(robot, encoders), Inertial(robot, inertial)
        self._receiver = Receiver(receiver, self.world.gps)
        self._wheel_speeds, self._commanded = (0.0, 0.0), -math.inf

    @property
    def time(self) -> float:
        return self.ticks / self._rate

    @cached_property
    def camera(self) -> SimCamera:
        look = self._look or make_look(self._look_rng)
        return SimCamera(self.world, look, self.robot.camera, self._width, self._look_rng)

    def command(self, speed: float, turn_rate: float) -> None:
        """One that is not a number stops the motors."""
        wheels = self.robot.wheels
        left, right = (speed + np.array([-0.5, 0.5]) * turn_rate * wheels.track) / (wheels.diameter / 2)
        self._wheel_speeds = (left, right) if math.isfinite(left + right) else (0.0, 0.0)
        self._commanded = self.time

    def tick(self) -> list[object]:
        """Moves time on, and returns the readings of every sensor but the camera."""
        physics, heeded = self.physics, self.time - self._commanded < motors.TIMEOUT_S - 1e-6  # As on our rover.
        physics.step(self._wheel_speeds if heeded else (0.0, 0.0), round(1 / self._rate / STEP_S))
        fix = [] if self.ticks % self._rate else [self._receiver.read(physics.position, self.time)]
        self.ticks += 1
        return [*self._encoders.read(physics.wheels), self._inertial.read(physics.rotation, physics.inertial), *fix]

    def frame(self) -> Picture:
        physics = self.physics
        return self.camera.frame(physics.position, physics.rotation, physics.inertial[0], physics.speed)

    def close(self) -> None:
        if "camera" in vars(self):
            self.camera.close()
