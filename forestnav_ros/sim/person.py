"""The person behind the pushed platform, who does what the rings show, roughly, and does not look where it goes."""

import math

import numpy as np

from forestnav_ros.bounds import clamp
from forestnav_ros.pilot.protocol import STEP, TURN
from forestnav_ros.pilot.readings import Decision, Goal, Odometry
from forestnav_ros.sim.simulator import TICKS_PER_S, Simulator
from forestnav_ros.sim.stands import direction
from forestnav_ros.steering.actions import Action

SPEED, ACCELERATION, TURN_RATE = 0.35, 1.0, 1.5
STEP_ERROR, TURN_ERROR = 0.03, math.radians(2)
ANGLES = {Action.TL: TURN, Action.TR: -TURN, Action.GB: math.pi}
NEAR_ENOUGH = 0.012
"""In seconds at top speed."""
LONGEST_LIFT, LANDING_ROOM = 8.0, 0.45


def _closing(left: float, top: float) -> float:
    """The speed for so far still to go, in metres or radians."""
    return clamp(6 * left, 0.3 * top, top) if left > NEAR_ENOUGH * top else 0.0


class Person:
    def __init__(self, simulator: Simulator) -> None:
        self._simulator, self._cycle = simulator, 0
        self._from, self._distance, self._yaw, self._speed = (
            simulator.physics.pose,
            0.0,
            simulator.physics.pose.yaw,
            0.0,
        )

    def act(self, shown: Decision, goal: Goal | None) -> None:
        """Call it each tick."""
        if shown.cycle != self._cycle:
            self._cycle = shown.cycle
            self._begin(shown.action, goal.bearing if goal else 0.0)
        pose = self._simulator.physics.pose
        left = self._distance - pose.apart(self._from)[0] if self._distance else 0
        to_turn = math.remainder(self._yaw - pose.yaw, math.tau)
        self._speed = min(_closing(left, SPEED), self._speed + ACCELERATION / TICKS_PER_S) if left > 0 else 0.0
        self._simulator.command(self._speed, math.copysign(_closing(abs(to_turn), TURN_RATE), to_turn))

    def _begin(self, action: Action, to_goal: float) -> None:
        physics, rng = self._simulator.physics, self._simulator.rng
        if action is Action.LIFT:
            physics.place(self._beyond(physics.pose.yaw + to_goal))
        angle = to_goal if action is Action.WAYPOINT else ANGLES.get(action, 0)
        self._from, self._distance = physics.pose, rng.normal(STEP, STEP_ERROR) if action is Action.GS else 0.0
        self._yaw = physics.pose.yaw + (rng.normal(angle, TURN_ERROR) if angle else 0)

    def _beyond(self, yaw: float) -> Odometry:
        """The first open place past the first obstacle that way."""
        places = self._simulator.physics.position[:2] + np.outer(np.arange(0, LONGEST_LIFT, 0.1), direction(yaw))
        room = self._simulator.world.obstacles.gaps(places).min(axis=1)
        x, y = places[
            ((room > LANDING_ROOM) & (np.minimum.accumulate(room) < self._simulator.robot.footprint.width / 2)).argmax()
        ]
        return Odometry(x, y, yaw)
