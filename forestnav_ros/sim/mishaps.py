"""How hazardous land ends a run, by the truth."""

import math
from collections import deque

from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.sim.simulator import Simulator

WADING = 0.02
"""The depth of water under the base, in metres, that ends a run."""
STUCK_S, STUCK_DISTANCE, STUCK_TURN = 4.0, 0.05, 0.1
KINDS = {"tipped": ("tipped", "tilted"), "stuck": ("stuck", "given up"), "in water": ("in water",)}
"""How the endings of each kind begin. The pilot's own faults, and staying in one place, count as well."""


def mishap_of(ending: str) -> str | None:
    return next((kind for kind, beginnings in KINDS.items() if ending.startswith(beginnings)), None)


class Mishaps:
    def __init__(self, simulator: Simulator) -> None:
        self._simulator, self._driven = simulator, deque[tuple[float, Odometry]]()

    def check(self, driving: bool) -> str | None:
        """The ending, if there is one. `driving` is whether the wheels are told to take it forward or back."""
        simulator, physics, land = self._simulator, self._simulator.physics, self._simulator.world.land
        if math.degrees(math.acos(min(physics.rotation[2, 2], 1))) > (limit := simulator.robot.limits.tilt_deg):
            return f"tipped past {limit:g}°"
        if land.water(physics.position[:2]) - land.height(physics.position[:2]) > WADING:
            return "in water"
        if not driving:
            self._driven.clear()
        self._driven.append((simulator.time, physics.pose))
        if simulator.time - self._driven[0][0] >= STUCK_S:
            distance, turn = physics.pose.apart(self._driven.popleft()[1])
            if distance < STUCK_DISTANCE and turn < STUCK_TURN:
                return "stuck: the wheels turn, and the rover does not move"
        return None
