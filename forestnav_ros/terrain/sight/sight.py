"""Frames, odometry and what was felt in; the class and cost of the ground ahead out."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from forestnav_ros.pilot.inputs import finite
from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.pilot.track import Track
from forestnav_ros.road.ground import Patch
from forestnav_ros.robot import Robot
from forestnav_ros.terrain.felt import Felt
from forestnav_ros.terrain.sight.costs import lay_costs
from forestnav_ros.terrain.sight.hindsight import Hindsight, View, level_of
from forestnav_ros.terrain.sight.learner import Learner
from forestnav_ros.terrain.sight.methods import Method
from forestnav_ros.terrain.sight.patches import COLUMNS, ROWS, WORKING_SIZE, covered
from forestnav_ros.terrain.sight.shape import shape_of, with_shape
from forestnav_ros.vision.camera import Camera
from forestnav_ros.vision.depth import Depth
from forestnav_ros.vision.pixels import Array, Picture, resize

LOOK_AFTER_TURN, LOOK_AFTER_S = 0.25, 2.0
STALE_S, DEPTH_WITHIN_S = 1.0, 0.06
ODD_COST = 0.4
"""Ground that feels this unlike the rest of its class is classed by cost: feel may give two grounds one name."""


@dataclass(frozen=True)
class Seen:
    stamp: float
    """Of the frame."""
    names: tuple[str, ...]
    classes: Array
    """For each patch, by rows, its place in `names`; -1 for an obstacle, the sky, or unknown ground."""
    costs: Array
    """For each patch, from 0 to 1, or -1."""
    patch: Patch
    """The same costs on the ground, in the base frame, from 0 to 100."""


class Sight:
    def __init__(self, robot: Robot, method: Method, default: Learner, look_every: float, depth: bool = True) -> None:
        """`default` answers until `learner` knows a class."""
        self.learner, self.lessons = Learner(method), 0
        self._robot, self._default, self._look_every = robot, default, look_every
        self._describe = method.describer()
        self._depths = deque[tuple[float, Depth]](maxlen=3 if depth else 0)
        self._start_track()

    def _start_track(self) -> None:
        self._track, self._hindsight = Track(), Hindsight(self._robot)
        self._moved = -math.inf
        self._looked: tuple[float, Odometry] | None = None
        self._felt: tuple[float, Felt] | None = None

    def feed(self, reading: object, time: float) -> None:
        """Takes `Odometry`, `Felt` and `Depth`, and ignores all else."""
        match reading:
            case Odometry(x, y, yaw) if finite(x, y, yaw):
                if self._track.jumps_to(reading) or time < self._moved - STALE_S:
                    self._start_track()
                self._track.add(reading, time)
                self._hindsight.drove(reading, time)
                self._moved = time
            case Felt():
                self._hindsight.felt(reading, time)
                self._felt = time, reading
            case Depth():
                self._depths.append((time, reading))

    def is_placed(self, time: float) -> bool:
        """Whether odometry says where the rover was then."""
        return abs(time - self._moved) <= STALE_S

    def is_due(self, stamp: float) -> bool:
        """Whether a frame taken then would show anything new. Without odometry, none is looked at."""
        if not self.is_placed(stamp):
            return False
        if not self._looked:
            return True
        (then, there), here = self._looked, self._track.pose_at(stamp)
        distance, angle = here.apart(there)
        return distance >= self._look_every or angle >= LOOK_AFTER_TURN or abs(stamp - then) >= LOOK_AFTER_S

    def look(self, picture: Picture, free: Array, camera: Camera, stamp: float) -> Seen | None:
        """`free` is the frame's mask of free ground. None unless the frame is due."""
        if not self.is_due(stamp):
            return None
        view = View(self._track.pose_at(stamp), camera, self._features(picture, camera, stamp), covered(free).ravel())
        self._looked = stamp, view.pose
        self._hindsight.saw(view)
        self._learn()

        learner = self.learner if self.learner.known else self._default
        classes, costs = np.full(len(view.ground), -1), np.full(len(view.ground), -1.0)
        classes[view.ground], costs[view.ground] = learner.judge(view.features[view.ground])
        underfoot = self._felt[1].cost if self._felt and abs(stamp - self._felt[0]) < STALE_S else None
        patch = lay_costs(costs, camera, self._robot.footprint, underfoot)
        names = tuple(terrain.name for terrain in learner.terrains)
        return Seen(stamp, names, classes.reshape(ROWS, COLUMNS), costs.reshape(ROWS, COLUMNS), patch)

    def _features(self, picture: Picture, camera: Camera, stamp: float) -> Array:
        time, depth = min(self._depths, key=lambda heard: abs(heard[0] - stamp), default=(math.inf, None))
        shape = shape_of(depth, camera) if depth and abs(time - stamp) < DEPTH_WITHIN_S else None
        return with_shape(self._describe(resize(picture, WORKING_SIZE)), shape)

    def _learn(self) -> None:
        if lesson := self._hindsight.lesson():
            usual = next((t.cost for t in self.learner.terrains if t.name == lesson.name), lesson.cost)
            name = level_of(lesson.cost) if abs(lesson.cost - usual) > ODD_COST else lesson.name
            self.learner.add(name, lesson.cost, lesson.examples)
            self.lessons += 1
        self.learner.practise()
