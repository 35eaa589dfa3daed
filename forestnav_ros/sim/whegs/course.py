"""One attempt at a step, from a start that a seed decides."""

import math
from collections.abc import Callable
from dataclasses import replace
from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from forestnav_ros.bounds import clamp
from forestnav_ros.errors import SettingsError
from forestnav_ros.robot import Robot
from forestnav_ros.sim.gl import load_mujoco
from forestnav_ros.sim.sensors import Inertial
from forestnav_ros.sim.whegs.rig import WHEGS, describe
from forestnav_ros.whegs.back import PERIOD_S, Back
from forestnav_ros.whegs.chassis import Chassis
from forestnav_ros.whegs.controller import Controller, Genes
from forestnav_ros.whegs.settings import BackSettings

FRICTION, YAW = (0.6, 0.9), math.radians(5)
RUN_UP = 2.5, 5.0
"""In wheg radii, from the front spokes to the step."""
PATIENCE = 4.0
"""An attempt lasts this many times as long as the longest start would take on level ground."""
STALLED = 0.2
"""Of that time, with no ground gained."""
FLIPPED = math.cos(math.radians(110))
AT_REST = np.array([[0, 0, 0], [0, 0, 9.81]])
ROBOT, SETTINGS = Robot(), BackSettings(joint="")


class Ending(StrEnum):
    CLEARED = "cleared"
    FLIPPED = "flipped"
    STUCK = "stuck"


class Attempt(NamedTuple):
    ending: Ending
    progress: float
    """The share of the whegs that it got onto the step, at best."""
    seconds: float
    tilt: float
    """The steepest, of the rear half, in radians."""
    travel: float
    """Of the joint's command, in radians."""


class Course:
    def __init__(self, chassis: Chassis) -> None:
        self.chassis, self._mujoco = chassis, load_mujoco()
        self.model = self._mujoco.MjModel.from_xml_string(describe(chassis))
        self.data = self._mujoco.MjData(self.model)
        self._hubs = [self.model.body(wheg).id for wheg in WHEGS]
        self._spins = [self.model.joint(wheg).qposadr[0] for wheg in WHEGS]
        way = chassis.front_length + chassis.rear_length + (RUN_UP[1] + 2) * chassis.wheg_radius
        self.seconds = PATIENCE * way / chassis.speed

    def attempt(
        self,
        back: Genes | float,
        height: float,
        seed: int,
        watch: Callable[[Any], object] | None = None,
        hasty: bool = False,
    ) -> Attempt:
        """`back` is a controller's genes, or a fixed angle in radians. `watch` gets MuJoCo's data at each command.

        It has cleared the step once both rear hubs are a wheg's radius past the edge, with the body upright.
        A `hasty` attempt, as in evolution, is given up once it stops gaining ground.
        """
        data, radius, rng = self.data, self.chassis.wheg_radius, np.random.default_rng(seed)
        self._place(height, rng)
        command = self._holding(back) if isinstance(back, float) else self._bending(back, rng, fused=seed % 2 == 0)
        steps, rear, control = round(PERIOD_S / self.model.opt.timestep), data.body("rear").xmat, data.ctrl
        ending, progress, upright, travel, angle = Ending.STUCK, 0.0, 1.0, 0.0, 0.0
        farthest, gained = -math.inf, 0.0
        for tick in range(round(self.seconds / PERIOD_S)):
            self._mujoco.mj_step(self.model, data, steps)
            travel += abs(angle - control[0])
            control[0], angle = angle, command(tick * PERIOD_S)  # The servo hears of it a period late.
            if watch:
                watch(data)
            if tick % 5 == 0:
                hubs, upright = data.xpos[self._hubs].tolist(), min(upright, rear[8])
                on_top = sum(clamp(x / radius + 1, 0, 1) for x, _, z in hubs if z > height)
                progress = max(progress, on_top / len(hubs))
                if rear[8] < FLIPPED:
                    ending = Ending.FLIPPED
                    break
                if rear[8] > 0.8 and all(x > radius and z > height for x, _, z in hubs):
                    ending = Ending.CLEARED
                    break
                if (reached := sum(x for x, _, _ in hubs)) > farthest + radius:
                    farthest, gained = reached, data.time
                elif hasty and data.time - gained > STALLED * self.seconds:
                    break
        if data.warning.number.any():
            raise SettingsError("the physics of this chassis is unstable; are its torques in scale with its mass?")
        return Attempt(ending, progress, data.time, math.acos(clamp(upright, -1, 1)), float(travel))

    def _place(self, height: float, rng: np.random.Generator) -> None:
        """With a straight back, and each wheg at an angle of its own."""
        c, data = self.chassis, self.data
        self._mujoco.mj_resetData(self.model, data)
        self.model.geom_friction[self.model.geom_priority == 0, 0] = rng.uniform(*FRICTION)
        x, yaw = -c.front_length - c.wheg_radius * (1 + rng.uniform(*RUN_UP)), rng.uniform(-YAW, YAW)
        data.qpos[:7] = x, 0, c.wheg_radius, math.cos(yaw / 2), 0, 0, math.sin(yaw / 2)
        data.qpos[self._spins] = rng.uniform(0, math.tau, len(WHEGS))
        data.mocap_pos[0, 2], data.ctrl[1:] = height, c.speed / c.wheg_radius

    def _holding(self, angle: float) -> Callable[[float], float]:
        rate = math.radians(self.chassis.bend_rate_deg)
        return lambda now: clamp(angle, -rate * now, rate * now)

    def _bending(self, genes: Genes, rng: np.random.Generator, fused: bool) -> Callable[[float], float]:
        """An IMU that is not `fused` gives no orientation, but only turn rates and acceleration."""
        back, imu = Back(Controller(chassis=self.chassis, genes=genes), ROBOT, SETTINGS), Inertial(ROBOT, rng)
        rotation, inertial = self.data.body("rear").xmat.reshape(3, 3), self.data.sensordata.reshape(2, 3)
        back.feed(imu.read(np.eye(3), AT_REST), -PERIOD_S)  # It is switched on before it drops onto its spokes.

        def command(now: float) -> float:
            reading = imu.read(rotation, inertial)
            back.feed(reading if fused else replace(reading, orientation=None), now)
            angle = back.command(now)
            return float(self.data.ctrl[0]) if angle is None else angle

        return command


course_for = lru_cache(maxsize=2)(Course)
