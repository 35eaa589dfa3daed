"""The rover's body in MuJoCo: two driven wheels and two skids on the land, and a chassis that hits obstacles."""

import math
from typing import NamedTuple

import numpy as np

from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.robot import Robot
from forestnav_ros.sim.gl import load_mujoco
from forestnav_ros.sim.land import Ground, Land
from forestnav_ros.sim.obstacles import Kind, Obstacles
from forestnav_ros.sim.world import World
from forestnav_ros.vision.pixels import Array
from forestnav_ros.vision.rotations import UP, about, righting, to_quaternion

STEP_S = 0.01
MASS, CHASSIS_HEIGHT = 4.0, 0.2
WEIGHT = 9.81 * MASS
PULL = 0.3
"""Of the rover's weight, that each motor can exert."""
NEW_COLLISION_AFTER_S = 2.0


class Footing(NamedTuple):
    """Forces are shares of the rover's weight."""

    grip: tuple[float, float]
    """It changes at random within this span."""
    rolling: float
    drag: float
    """Against the chassis at speed, so that the wheels have to grip to overcome it."""
    jolts: float
    """Under each wheel at 1 m/s, from bumps too small for the height field."""


FOOTINGS = {
    Ground.TRAIL: Footing((0.9, 0.9), 0.03, 0.0, 0.03),
    Ground.FLOOR: Footing((0.9, 0.9), 0.08, 0.0, 0.06),
    Ground.STONES: Footing((0.7, 0.9), 0.1, 0.0, 0.6),
    Ground.MUD: Footing((0.15, 0.45), 0.15, 0.15, 0.02),
}


class Physics:
    def __init__(self, world: World, robot: Robot, rng: np.random.Generator) -> None:
        self._rng, self._half_track = rng, robot.wheels.track / 2
        self._mujoco, self._land, self._radius = load_mujoco(), world.land, robot.wheels.diameter / 2
        self._model = self._mujoco.MjModel.from_xml_string(_describe(world, robot))
        self._model.hfield_data[:] = (world.land.heights / world.land.heights.max()).ravel()
        self._data, self._chassis = self._mujoco.MjData(self._model), self._model.geom("chassis").id
        self._base = self._data.body("base")
        self._gripping = np.flatnonzero(self._model.geom_contype == 1)
        self._touched: dict[int, float] = {}
        self.collisions: list[Odometry] = []
        """Where each began."""
        self.place(world.start)

    def place(self, pose: Odometry) -> None:
        """Sets it down, at rest."""
        position, rotation = standing(self._land, pose)
        x, y, z, w = to_quaternion(rotation)
        self._data.qpos[:7], self._data.qvel[:], self._data.ctrl[:] = (*position, w, x, y, z), 0, 0
        self._data.qfrc_applied[:] = 0
        self._mujoco.mj_step(self._model, self._data, 30)

    def step(self, wheel_speeds: tuple[float, float], count: int) -> None:
        data = self._data
        footing, speed = FOOTINGS[Ground(int(self._land.ground(data.qpos[:2])))], math.hypot(*data.qvel[:2])
        self._model.dof_frictionloss[6:] = footing.rolling * WEIGHT / 2 * self._radius
        self._model.geom_friction[self._gripping, 0] = self._rng.uniform(*footing.grip)
        data.ctrl[:], data.qfrc_applied[:2] = wheel_speeds, -footing.drag * WEIGHT * data.qvel[:2] / max(speed, 0.1)
        for left, right in self._rng.normal(0, footing.jolts * WEIGHT * speed, (count, 2)).tolist():
            data.qfrc_applied[2:4] = left + right, (left - right) * self._half_track
            self._mujoco.mj_step(self._model, data)
            for pair in data.contact.geom.tolist():
                if self._chassis in pair:
                    if data.time - self._touched.get(min(pair), -math.inf) > NEW_COLLISION_AFTER_S:
                        self.collisions.append(self.pose)
                    self._touched[min(pair)] = data.time

    @property
    def position(self) -> Array:
        return np.array(self._base.xpos)

    @property
    def rotation(self) -> Array:
        return np.array(self._base.xmat).reshape(3, 3)

    @property
    def pose(self) -> Odometry:
        (x, y, _), matrix = self._base.xpos.tolist(), self._base.xmat
        return Odometry(x, y, math.atan2(matrix[3], matrix[0]))

    @property
    def speed(self) -> float:
        return float(self._data.qvel[:3] @ self._base.xmat[::3])

    @property
    def inertial(self) -> Array:
        """Turn rates, and then specific force, in the base frame."""
        return np.array(self._data.sensordata).reshape(2, 3)

    @property
    def wheels(self) -> Array:
        """Rows of angles, speeds and torques, each left and right."""
        return np.array([self._data.qpos[7:], self._data.qvel[6:], self._data.actuator_force])


def standing(land: Land, pose: Odometry) -> tuple[Array, Array]:
    """The position and rotation of a base that stands on the land there."""
    here, east, west, north, south = land.height(
        np.add((pose.x, pose.y), [(0, 0), (0.15, 0), (-0.15, 0), (0, 0.15), (0, -0.15)])
    )
    lean = righting(np.array([west - east, south - north, 0.3])).T
    return np.array([pose.x, pose.y, here]), lean @ about(pose.yaw * UP)


def _obstacle_geoms(obstacles: Obstacles, land: Land) -> str:
    is_log = obstacles.kind == Kind.LOG
    rises = np.where(is_log, obstacles.height - obstacles.radius, [np.full(len(obstacles), -0.3), obstacles.height])
    ends = [
        np.column_stack([p, land.height(p) + rise])
        for p, rise in zip((obstacles.start, obstacles.end), rises, strict=True)
    ]
    template = '<geom class="obstacle" type="{}" size="{}" fromto="{} {} {} {} {} {}"/>'
    rows = np.column_stack([obstacles.radius, *ends]).round(4).tolist()
    return "".join(
        template.format("capsule" if log else "cylinder", *row) for log, row in zip(is_log, rows, strict=True)
    )


def _describe(world: World, robot: Robot) -> str:
    """The chassis covers the whole footprint, so only it meets obstacles, and only wheels and skids meet the land."""
    land, radius = world.land, robot.wheels.diameter / 2
    (half_x, half_y), (rows, columns) = land.size / 2, land.heights.shape
    half_length, half_width = robot.footprint.length / 2, robot.footprint.width / 2
    torque = PULL * WEIGHT * radius
    wheels = "".join(
        f"""<body pos="0 {side * robot.wheels.track / 2} {radius}">
          <joint name="{name}" axis="0 1 0" armature="{radius**2}"/>
          <geom size="{radius}" mass="0.15"/>
        </body>"""
        for name, side in (("left", 1), ("right", -1))
    )
    return f"""<mujoco>
      <option timestep="{STEP_S}" integrator="implicitfast" cone="elliptic"/>
      <default>
        <geom contype="1" conaffinity="1"/>
        <velocity kv="{torque * radius / 0.02}" forcerange="{-torque} {torque}"/>
        <default class="obstacle"><geom contype="2" conaffinity="2" friction="0.5"/></default>
        <default class="skid"><geom size="0.03" mass="0" condim="1" priority="1"/></default>
      </default>
      <asset>
        <hfield name="land" nrow="{rows}" ncol="{columns}" size="{half_x} {half_y} {land.heights.max()} 1"/>
      </asset>
      <worldbody>
        <geom type="hfield" hfield="land" pos="{land.corner[0] + half_x} {land.corner[1] + half_y} 0"/>
        {_obstacle_geoms(world.obstacles, land)}
        <body name="base">
          <freejoint/>
          <inertial pos="{-0.2 * half_length} 0 {radius}" mass="{MASS}" diaginertia="0.03 0.04 0.06"/>
          <site name="imu" pos="0 0 {radius}"/>
          <geom name="chassis" class="obstacle" type="box" pos="0 0 {0.03 + CHASSIS_HEIGHT / 2}"
                size="{half_length} {half_width} {CHASSIS_HEIGHT / 2}"/>
          <geom class="skid" pos="{-0.85 * half_length} 0 0.03"/>
          <geom class="skid" pos="{0.85 * half_length} 0 0.045"/>
          {wheels}
        </body>
      </worldbody>
      <actuator><velocity joint="left"/><velocity joint="right"/></actuator>
      <sensor><gyro site="imu"/><accelerometer site="imu"/></sensor>
    </mujoco>"""
