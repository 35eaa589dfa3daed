"""Finds, in earlier frames, the ground that the wheels have since felt."""

import math
from collections import deque
from dataclasses import dataclass, field
from statistics import median

import numpy as np

from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.robot import Robot
from forestnav_ros.terrain.felt import UNKNOWN, Felt
from forestnav_ros.terrain.sight.patches import patch_at
from forestnav_ros.vision.camera import Camera
from forestnav_ros.vision.pixels import Array

LEVELS = {"easy": 0.3, "awkward": 0.6, "hard": math.inf}
"""Ground that feel has no name for is classed by the cost that it stays under."""
VIEWS, CRUMBS = 40, 64
VIEWS_PER_LESSON = 8
VIEW_SPACING, NEAREST, FURTHEST = 0.09, 0.3, 1.4
"""In the camera's reaches: between kept frames, and how far ahead in one a place may lie to be learned from."""
AGREEING = 3
"""Places in a row that must have felt alike. The stretch that feel describes may straddle an edge."""


def level_of(cost: float) -> str:
    return next(level for level, under in LEVELS.items() if cost < under)


@dataclass(frozen=True)
class View:
    pose: Odometry
    camera: Camera
    features: Array
    """A row for each patch."""
    ground: Array
    """Whether each patch shows ground."""


@dataclass(frozen=True)
class Lesson:
    name: str
    cost: float
    examples: Array


@dataclass
class _Crumb:
    time: float
    pose: Odometry
    felt: list[Felt] = field(default_factory=list)

    @property
    def cost(self) -> float:
        return median(felt.cost for felt in self.felt)

    @property
    def name(self) -> str:
        names = [felt.terrain for felt in self.felt]
        name = max(names, key=names.count)
        return level_of(self.cost) if name == UNKNOWN else name


class Hindsight:
    def __init__(self, robot: Robot) -> None:
        self._spacing, side = robot.footprint.length / 4, robot.wheels.track / 2
        self._under = np.array([(0, -side), (0, 0), (0, side)])
        self._views, self._crumbs = deque[View](maxlen=VIEWS), deque[_Crumb](maxlen=CRUMBS)
        self._settled, self._due = deque[_Crumb](maxlen=AGREEING), deque[_Crumb](maxlen=CRUMBS)
        self._rng = np.random.default_rng(0)
        self._last: Odometry | None = None

    def saw(self, view: View) -> None:
        """Standing still must not push out the frames that show the ground just ahead."""
        if not self._views or view.pose.apart(self._views[-1].pose)[0] >= VIEW_SPACING * view.camera.reach:
            self._views.append(view)

    def drove(self, pose: Odometry, time: float) -> None:
        if not self._last or pose.apart(self._last)[0] >= self._spacing:
            self._crumbs.append(_Crumb(time, pose))
            self._last = pose

    def felt(self, felt: Felt, time: float) -> None:
        while self._crumbs and self._crumbs[0].time < felt.since:
            self._settle(self._crumbs.popleft())
        for crumb in self._crumbs:
            if felt.moving and crumb.time <= time:
                crumb.felt.append(felt)

    def _settle(self, crumb: _Crumb) -> None:
        """No later answer will describe this place."""
        if not crumb.felt:
            self._settled.clear()
            return
        self._settled.append(crumb)
        if len(self._settled) == AGREEING and len({place.name for place in self._settled}) == 1:
            self._due.append(self._settled[AGREEING // 2])

    def lesson(self) -> Lesson | None:
        """From the oldest places that wait to be learned from, as far as they are of one class."""
        if not (self._due and self._views):
            return None
        name, crumbs = self._due[0].name, []
        while self._due and self._due[0].name == name:
            crumbs.append(self._due.popleft())
        places = np.vstack([crumb.pose.to_world(self._under) for crumb in crumbs])
        x, y = places.mean(axis=0)
        views = [v for v in self._views if NEAREST < _ahead(v.pose, x, y) / v.camera.reach < FURTHEST]
        examples = []
        for number in self._rng.permutation(len(views))[:VIEWS_PER_LESSON]:
            view = views[number]
            patches = patch_at(view.camera.to_pixels(view.pose.to_base(places)))
            examples.append(view.features[patches[(patches >= 0) & view.ground[patches]]])
        if not sum(map(len, examples)):
            return None
        return Lesson(name, median(crumb.cost for crumb in crumbs), np.vstack(examples))


def _ahead(pose: Odometry, x: float, y: float) -> float:
    return (x - pose.x) * math.cos(pose.yaw) + (y - pose.y) * math.sin(pose.yaw)
