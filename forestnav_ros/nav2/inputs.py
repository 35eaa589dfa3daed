"""What the camera's nodes have seen in; a scan, a grid of costs and a speed limit out."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from forestnav_ros.nav2.costs import Costs
from forestnav_ros.nav2.scan import Scan, scan_of
from forestnav_ros.nav2.settings import InputSettings
from forestnav_ros.pilot.belief import Belief
from forestnav_ros.pilot.inputs import finite, is_placed
from forestnav_ros.pilot.pace import by_confidence, by_ground
from forestnav_ros.pilot.readings import Hazards, Odometry, TerrainCost
from forestnav_ros.pilot.track import Track
from forestnav_ros.road.ground import BLOCKED, Patch
from forestnav_ros.robot import Robot
from forestnav_ros.steering.classifier import Steering
from forestnav_ros.vision.health import Blindness

SMOOTHING_S = 0.3
CRAWL = 0.01
"""Nav2 takes a limit of zero for no limit."""


@dataclass(frozen=True)
class RoadCover:
    patch: Patch
    """In the base frame: 0 on the road, 100 on free ground beside it, or unknown."""


class NavInputs:
    """Nothing that a frame shows is used until the steering classifier has found that frame fit to look at."""

    def __init__(self, robot: Robot, settings: InputSettings) -> None:
        self._robot, self._timeout = robot, settings.timeout
        self.costs, self._track, self._belief = Costs(settings), Track(), Belief(SMOOTHING_S)
        self._waiting = deque[tuple[float, object]](maxlen=16)
        self._blind: str | None = None
        self._hazards: Patch | None = None
        self._needs_depth, self._fathomed = settings.needs_depth, -math.inf
        self._judged = self._scanned = self._placed = -math.inf

    def move(self, pose: Odometry, stamp: float) -> None:
        if self._track.jumps_to(pose):
            self._track = Track()
            self.costs.clear()
        self._track.add(pose, stamp)
        self._placed = stamp

    def see(self, reading: object, stamp: float, now: float) -> list[tuple[float, Scan]]:
        """Returns the scans that are now ready, with their frames' stamps."""
        if isinstance(reading, Steering | Blindness):
            self._judge(reading, stamp, now)
        else:
            if isinstance(reading, Hazards):
                self._needs_depth, self._fathomed = True, stamp
                self._hazards = reading.patch if is_placed(reading.patch) and reading.patch.cells.size else None
            self._waiting.append((stamp, reading))
        ready = [entry for entry in self._waiting if entry[0] <= self._judged]
        self._waiting = deque((entry for entry in self._waiting if entry[0] > self._judged), self._waiting.maxlen)
        ready.sort(key=lambda entry: isinstance(entry[1], Patch))  # So that a scan holds its own frame's hazards.
        fit = [(at, seen) for at, seen in ready if not self._unfit(now) and abs(now - at) < self._timeout]
        scans = [(at, scan) for at, seen in fit if (scan := self._take(seen, at))]
        if scans:
            self._scanned = now
        return scans

    def problem(self, now: float) -> str | None:
        """Why there are no scans."""
        return self._unfit(now) or (None if abs(now - self._scanned) < self._timeout else "no ground is being seen")

    def _unfit(self, now: float) -> str | None:
        if self._blind or not self._needs_depth or (self._hazards and abs(now - self._fathomed) < self._timeout):
            return self._blind
        return "depth is silent or late, or shows no near ground: see the contour node's diagnostics"

    def pose(self, time: float) -> Odometry | None:
        return self._track.pose_at(time) if abs(time - self._placed) < self._timeout else None

    def share_of_top_speed(self, now: float) -> float:
        if self.problem(now):
            return CRAWL
        grid, pose = self.costs.grid, self.pose(now)
        on_ground = by_ground(grid.costly(pose), grid.window.resolution, self._robot) if pose else 1.0
        return min(on_ground, by_confidence(self._belief.confidence))

    def _judge(self, answer: Steering | Blindness, stamp: float, now: float) -> None:
        if stamp < self._judged:  # The clock has gone back.
            self._waiting = deque((entry for entry in self._waiting if entry[0] < self._judged), self._waiting.maxlen)
        self._judged, self._blind = stamp, None
        if abs(now - stamp) >= self._timeout:
            self._blind = "frames are late, or stamped by another clock"
        elif isinstance(answer, Blindness):
            self._blind = answer.value
        elif finite(answer.probabilities.sum()) and answer.probabilities.max() > 0:
            self._belief.add(answer, stamp)
        else:
            self._blind = "steering is not a valid number"

    def _take(self, reading: object, stamp: float) -> Scan | None:
        pose = self.pose(stamp)
        match reading:
            case Patch() if is_placed(reading):
                return self._scan(reading, pose)
            case RoadCover(patch) if pose and is_placed(patch):
                self.costs.add_road(patch, pose)
            case TerrainCost(patch) if pose and is_placed(patch):
                self.costs.grid.add_cost(patch, pose)
            case Hazards(patch) if pose and is_placed(patch):
                self.costs.grid.add_hazards(patch, pose)
        return None

    def _scan(self, patch: Patch, pose: Odometry | None) -> Scan | None:
        """The grid says what is blocked: it knows a tuft of grass from a trunk, and holds what depth has refused."""
        if pose:
            self.costs.add_ground(patch, pose)
            held = self.costs.grid.blocked().at(pose.to_world(patch.seen))
        else:
            held = np.maximum(patch.at(patch.seen), (self._hazards or patch).at(patch.seen))
        return scan_of(patch, patch.seen[held == BLOCKED])
