"""Depth images in; the agent's direction, and the ground that it refuses, out."""

import math
from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from forestnav_ros.contour.agent import Agent
from forestnav_ros.contour.placed_depth import PlacedDepth
from forestnav_ros.contour.relief import TILES, TILES_PER_CELL, Relief
from forestnav_ros.contour.view import BEARINGS, NEIGHBOURS, SIDE, slopes_in
from forestnav_ros.errors import ModelError
from forestnav_ros.pilot.inputs import GOAL_TIMEOUT_S, finite
from forestnav_ros.pilot.readings import Goal, Odometry
from forestnav_ros.pilot.track import Track
from forestnav_ros.road.ground import BLOCKED, FREE, UNKNOWN, Patch
from forestnav_ros.robot import Robot
from forestnav_ros.vision.body import Body, Imu
from forestnav_ros.vision.camera import Camera, Lens
from forestnav_ros.vision.depth import Depth
from forestnav_ros.vision.pixels import Array, size_of
from forestnav_ros.vision.rotations import UP, righting
from forestnav_ros.vision.transforms import Transform

STALE_S = 1.0
PASSED_OVER = 70
"""The cost of a cell that the agent would have gone to, had the ground been level."""
FRINGE = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))
NO_GROUND = Patch(np.zeros((0, 0), np.int8), (0.0, 0.0), 1.0)
LEAST_LIMIT = 0.25
"""Of the chassis's. An agent that refuses gentler slopes would keep the rover where it stands."""


@dataclass(frozen=True)
class Advice:
    view: Array
    """The agent's 5×5 input, along the base frame's axes."""
    bearing: float | None
    """Of its move, in the base frame. None if it has none onto ground that is seen and can be driven."""
    patch: Patch
    """In the base frame: unknown, free, passed over, or blocked. It has no cells if the camera faces no near ground."""


class Adviser:
    """`feed` it each reading, and `look` at each depth image."""

    def __init__(self, robot: Robot, agent: Agent, cell: float, min_range: float) -> None:
        self.agent, self._relief, self._min_range = agent, Relief(cell, robot.footprint), min_range
        self.limit = min(*agent.limits, agent.chassis.climb, agent.chassis.drop)
        """The steepest slope that is left open. The pilot may cross it either way."""
        if self.limit < LEAST_LIMIT * min(agent.chassis.climb, agent.chassis.drop):
            raise ModelError("the contour agent turns back on nearly level ground; evolve it for more generations")
        self._radius = math.hypot(robot.footprint.length, robot.footprint.width) / 2
        self._mounts, self._lean, self._track = Body(robot), Body(robot), Track()
        self._ups, self._moved = deque[tuple[float, Array]](maxlen=200), -math.inf
        self._goal = -math.inf, Goal(1, 0)
        self._last: tuple[float, Camera] | None = None
        self.has_depth = False
        """Until it has, it follows no motion, and so costs nothing."""

    def feed(self, reading: object, time: float) -> None:
        """Takes `Lens`, `Transform`, `Imu`, `Odometry` and `Goal`, and ignores all else."""
        match reading:
            case Lens() | Transform():
                self._mounts.feed(reading, time)
                self._lean.feed(reading, time)
            case _ if not self.has_depth:
                pass
            case Imu():
                self._lean.feed(reading, time)
                if (up := self._lean.up) is not None:
                    self._ups.append((time, up))
            case Odometry(x, y, yaw) if finite(x, y, yaw):
                if self._track.jumps_to(reading) or time < self._moved - STALE_S:
                    self._track, self._last = Track(), None
                self._track.add(reading, time)
                self._moved = time
            case Goal(x, y) if finite(x, y):
                self._goal = time, reading

    @property
    def remembers(self) -> bool:
        return self._last is not None

    def look(self, depth: Depth, stamp: float) -> Advice:
        self.has_depth = True
        faces_ground = self._gather(depth, stamp)
        view, unseen = self._relief.view()
        bearing, passed_over = self._choose(view, unseen, stamp)
        return Advice(view, bearing, self._patch(passed_over) if faces_ground else NO_GROUND)

    def _gather(self, depth: Depth, stamp: float) -> bool:
        """Heights from different places only fit together with both odometry and an IMU."""
        mount = self._mounts.camera(depth.frame_id, size_of(depth.metres))
        mount = Camera(depth.lens or mount.lens, mount.rotation, mount.position)
        heard, up = min(reversed(self._ups), key=lambda one: abs(one[0] - stamp), default=(math.inf, UP))
        level, placed = abs(heard - stamp) <= STALE_S, abs(self._moved - stamp) <= STALE_S
        follows = self._last and abs(stamp - self._last[0]) <= STALE_S and _same(self._last[1], mount)
        if not (follows and level and placed):
            self._relief.clear()
        self._last, up = (stamp, mount) if level and placed else None, up if level else UP
        upright = righting(up)
        camera = Camera(mount.lens, upright @ mount.rotation, upright @ mount.position)
        pose = self._track.pose_at(stamp) if placed else Odometry(0, 0, 0)
        image = PlacedDepth(depth.metres, camera, float(mount.position[2]), self._min_range)
        return not image.is_covered and self._relief.add(image, pose, up)

    def _choose(self, view: Array, unseen: Array, stamp: float) -> tuple[float | None, Array]:
        """Its move, and the moves that the shape of the ground has put it off."""
        heard, goal = self._goal
        bearings = np.full(2, goal.bearing if abs(stamp - heard) <= GOAL_TIMEOUT_S else 0, np.float32)
        views = np.array([view, np.where(unseen, np.nan, 0)], np.float32)
        scores, if_level = self.agent.scores(views, bearings, np.zeros(2, np.float32))
        move = int(scores.argmax())
        if not self.agent.chassis.can_take(slopes_in(view)[0, move]):
            return None, np.zeros(0, int)
        return math.remainder(BEARINGS[move], math.tau), np.flatnonzero(if_level > if_level[move])

    def _patch(self, passed_over: Array) -> Patch:
        relief = self._relief
        refused, measured = relief.holes | (relief.slopes() > self.limit), relief.measured
        refused |= (cv2.dilate(refused.view(np.uint8), FRINGE) > 0) & ~measured  # Unseen ground beside it may be more.
        tiles = np.where(refused, BLOCKED, np.where(measured, FREE, UNKNOWN)).astype(np.int16)
        count, resolution, per_cell = 2 * TILES, relief.tile / 2, 2 * TILES_PER_CELL
        cells = relief.in_base(tiles, count, resolution, UNKNOWN).astype(np.int8)
        corners = np.column_stack(np.divmod(NEIGHBOURS[passed_over], SIDE)) * per_cell + TILES - SIDE * TILES_PER_CELL
        for row, column in corners:
            cell = cells[row : row + per_cell, column : column + per_cell]
            cell[cell == FREE] = PASSED_OVER
        under = np.zeros(cells.shape, np.uint8)
        cv2.circle(under, (TILES, TILES), round(self._radius / resolution) + 2, [1], cv2.FILLED)
        cells[(under > 0) & (cells == BLOCKED)] = UNKNOWN  # A new mark there would leave it no room to turn away.
        return Patch(cells, (-count * resolution / 2,) * 2, round(resolution, 6))


def _same(one: Camera, other: Camera) -> bool:
    same_place = np.array_equal(one.rotation, other.rotation) and np.array_equal(one.position, other.position)
    return same_place and one.lens == other.lens
