"""What the pilot remembers of the ground, each sighting laid where the rover was when it was made."""

from collections import deque

import numpy as np

from forestnav_ros.pilot.belief import Belief
from forestnav_ros.pilot.grid import GroundGrid
from forestnav_ros.pilot.inputs import Inputs, is_placed
from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.pilot.surroundings import Surroundings
from forestnav_ros.pilot.track import Track
from forestnav_ros.road.ground import BLOCKED, Patch
from forestnav_ros.robot import Footprint

NOWHERE = np.zeros((0, 2))


class Memory:
    def __init__(self, inputs: Inputs, footprint: Footprint) -> None:
        self._inputs, self._footprint = inputs, footprint
        self.grid, self._track = GroundGrid(), Track()
        self._costs = deque[tuple[float, Patch, Odometry]](maxlen=2)
        self._hazards = deque[tuple[float, Patch, Odometry | None]](maxlen=64)
        self._refused = NOWHERE
        """Without odometry there is no grid, and these are the newest hazards."""

    def move(self, pose: Odometry, now: float) -> None:
        if self._track.jumps_to(pose):
            self._track = Track()
            self._costs.clear()
            self._hazards.clear()
            self.grid.clear()
        self._track.add(pose, now)

    def add_ground(self, patch: Patch, stamp: float) -> None:
        if pose := self._pose_at(stamp):
            self.grid.add(patch, pose)

    def add_cost(self, patch: Patch, stamp: float) -> None:
        if (pose := self._pose_at(stamp)) and is_placed(patch):
            self._costs.append((stamp, patch, pose))

    def add_hazards(self, patch: Patch, stamp: float) -> None:
        if self._hazards and stamp < self._hazards[-1][0]:  # The clock has jumped back.
            self._hazards.clear()
        self._hazards.append((stamp, patch, self._pose_at(stamp)))

    def catch_up(self) -> None:
        """Takes in earlier frames' costs and hazards. The newest frame's may not have come yet, so they never count."""
        stamp = self._inputs.frame_stamp
        while self._costs and stamp is not None and self._costs[0][0] < stamp:
            self.grid.add_cost(*self._costs.popleft()[1:])
        while self._hazards and stamp is not None and self._hazards[0][0] < stamp:
            _, patch, pose = self._hazards.popleft()
            self._refused = NOWHERE if pose else patch.centres(patch.cells == BLOCKED)
            if pose:
                self.grid.add_hazards(patch, pose)

    def surroundings(self, belief: Belief, now: float) -> Surroundings:
        """Once the inputs are fit to drive on."""
        patch, road, pose = self._inputs.ground.value, self._inputs.road.value, self._inputs.odometry.value
        assert patch and road
        obstacles, hidden = self.grid.obstacles(pose) if pose else (patch.centres(patch.cells == BLOCKED), NOWHERE)
        nearest = float(patch.seen[:, 0].min()) if len(patch.seen) else 0.0
        return Surroundings(
            belief=belief,
            lines=road.lines,
            obstacles=np.vstack([obstacles, self._refused]),
            hidden=hidden,
            unfaced=self.grid.unfaced(pose) if pose else NOWHERE,
            costly=self.grid.costly(pose) if pose else np.zeros((0, 3)),
            resolution=patch.resolution,
            blind=nearest + 2 * patch.resolution - self._footprint.length / 2,
            goal=self._inputs.goal.value,
            pose=pose,
            may_reverse=self._track.may_reverse(now),
        )

    def _pose_at(self, stamp: float) -> Odometry | None:
        return self._inputs.odometry.value and self._track.pose_at(stamp)
