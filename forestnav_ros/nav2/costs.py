"""The ground grid and the road, as one grid of costs."""

import cv2
import numpy as np

from forestnav_ros.nav2.settings import InputSettings
from forestnav_ros.pilot.grid import NEW_COST, GroundGrid, roughness
from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.pilot.window import CELLS, Window
from forestnav_ros.road.ground import BLOCKED, UNKNOWN, Patch

WORST = 95
"""Nav2's planners refuse a cost of 99 or more, and rough ground can still be crossed."""
VERGE = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))
"""Road this near its edge costs as the ground beside it, or plans would cut bends with one side's wheels off it."""


class Costs:
    def __init__(self, settings: InputSettings) -> None:
        self._settings = settings
        self.clear()

    def clear(self) -> None:
        self.grid, self._road = GroundGrid(), Window(2)

    def add_ground(self, patch: Patch, pose: Odometry) -> None:
        self.grid.add(patch, pose)
        if patch.resolution != self._road.resolution:
            self._road = Window(2, patch.resolution)
        self._road.centre_on(pose)

    def add_road(self, patch: Patch, pose: Odometry) -> None:
        """It takes several sightings to make ground road."""
        (seen, road), new = self._road.layers, self._road.laid(patch, pose)
        now = new >= 0
        road[now] += np.rint(NEW_COST * (BLOCKED - new[now] - road[now])).astype(np.int8)
        seen[now] = 1

    def as_patch(self) -> Patch:
        """In the odometry's frame: 0 on the road, more beside it and on rough ground, and 100 where it is blocked."""
        settings, ground, (road_seen, road) = self._settings, self.grid.as_patch(), self._road.layers
        road = np.minimum(road, cv2.erode(np.where(road_seen, road, BLOCKED).astype(np.uint8), VERGE))
        cost = settings.off_road_cost * (1 - road / BLOCKED)
        cost += (WORST - cost) * roughness(ground.cells)
        unseen = settings.unseen_cost or UNKNOWN
        cells = np.where((ground.cells != UNKNOWN) | (road_seen > 0), np.rint(cost), unseen)
        cells[np.logical_or(*self.grid.blocked_and_hidden())] = BLOCKED

        rim = max(round((settings.size / ground.resolution - CELLS) / 2), 0)
        x, y = (value - rim * ground.resolution for value in ground.origin)
        return Patch(np.pad(cells.astype(np.int8), rim, constant_values=unseen), (x, y), ground.resolution)
