"""The ground grid: what has been seen around the rover, kept in place by odometry."""

import cv2
import numpy as np

from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.pilot.window import CELLS, Window
from forestnav_ros.road.ground import BLOCKED, FREE, UNKNOWN, Patch
from forestnav_ros.vision.pixels import Array

# A cell long seen free is blocked by its second sighting as blocked, and cleared by four as free.
FOR_FREE, FOR_BLOCKED, LEAST, MOST = -1, 2, -2, 4
NEIGHBOURS, BEHIND = np.ones((3, 3), np.uint8), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (9, 9))
SECTOR = 0.07
SET_DOWN = 14
"""In cells: the ground round a rover that has just been set down is taken to be clear."""
ORDINARY = 45
"""Ground that costs no more than this is not worth a detour, or slowing for."""
NEW_COST = 0.4
"""The weight of a new sighting against the remembered cost."""


def roughness(cost: Array) -> Array:
    """How much worse than ordinary, from 0 to 1."""
    return np.asarray(np.clip((cost - ORDINARY) / (BLOCKED - ORDINARY), 0, 1))


def _open_sight(patch: Patch) -> Array:
    """The outline from the rover to the furthest free ground on each bearing.

    Ground below the picture is not seen, but whatever stood on it would be.
    """
    free = patch.centres(patch.cells == FREE)
    bearings = np.rint(np.arctan2(free[:, 1], free[:, 0]) / SECTOR)
    order = np.lexsort((np.hypot(*free.T), bearings))
    return np.vstack([np.zeros(2), free[order[np.diff(bearings[order], append=np.inf) > 0]]])


class GroundGrid:
    def __init__(self) -> None:
        self.clear()

    def clear(self, resolution: float = 1.0) -> None:
        self.window = Window(5, resolution)
        self._evidence, self._seen, self._cost, self._faced, self._hazard = self.window.layers

    def add(self, patch: Patch, pose: Odometry) -> None:
        """`pose` is where the rover was when it saw `patch`."""
        if fresh := patch.resolution != self.window.resolution:
            self.clear(patch.resolution)
        self.window.centre_on(pose)
        if fresh:
            cv2.circle(self._faced, (CELLS // 2,) * 2, SET_DOWN, [1], cv2.FILLED)
        change = FOR_FREE * (self.window.laid(patch, pose) == FREE).view(np.int8)
        # A blocked cell stands alone, and could fall between the cells that are looked up.
        cells = self.window.cells(pose.to_world(patch.centres(patch.cells == BLOCKED)))
        x, y = cells[((cells >= 0) & (cells < CELLS)).all(axis=1)].T
        change[y, x] = FOR_BLOCKED
        self._evidence[:] = np.minimum(np.maximum(self._evidence + change, LEAST), MOST)
        self._seen |= change != 0
        cv2.fillPoly(self._faced, [self.window.cells(pose.to_world(_open_sight(patch)))], [1])

    def add_cost(self, patch: Patch, pose: Odometry) -> None:
        if patch.cells.size:
            known = (new := self.window.laid(patch, pose)) >= 0
            self._cost[known] += (NEW_COST * (np.minimum(new[known], BLOCKED) - self._cost[known])).astype(np.int8)

    def add_hazards(self, patch: Patch, pose: Odometry) -> None:
        """Only depth clears what depth has marked: to the colour camera, a ditch looks like any other ground."""
        if patch.cells.size:
            known = (new := self.window.laid(patch, pose)) >= 0
            self._hazard[known] = np.minimum(new[known], BLOCKED)

    def as_patch(self) -> Patch:
        """In the odometry's frame. Free ground has its cost, up to 99."""
        cost = self._costs()
        free = np.where(self._seen | cost, np.minimum(cost, BLOCKED - 1), UNKNOWN)
        return self.window.patch(np.where(self._blocked(), BLOCKED, free))

    def blocked(self) -> Patch:
        """In the odometry's frame."""
        return self.window.patch(self._blocked() * np.int8(BLOCKED))

    def obstacles(self, pose: Odometry) -> tuple[Array, Array]:
        """In the base frame: the blocked cells, and the rim of the unseen ground that may hide more of them."""
        blocked, hidden = (mask.view(np.uint8) for mask in self.blocked_and_hidden())
        rim = hidden > cv2.erode(hidden, NEIGHBOURS)
        return self.window.in_base(blocked, pose), self.window.in_base(rim, pose)

    def blocked_and_hidden(self) -> tuple[Array, Array]:
        """As masks of the window."""
        blocked = self._blocked()
        return blocked, cv2.dilate(blocked.view(np.uint8), BEHIND) > (self._seen | self._faced)

    def unfaced(self, pose: Odometry) -> Array:
        """In the base frame: the rim of the ground that the camera has never had in open sight."""
        faced = cv2.morphologyEx(self._faced.view(np.uint8), cv2.MORPH_CLOSE, NEIGHBOURS)
        return self.window.in_base(cv2.dilate(faced, NEIGHBOURS) > faced, pose)

    def costly(self, pose: Odometry) -> Array:
        """Rows of x and y in the base frame, and the roughness there."""
        chosen = (cost := self._costs()) > ORDINARY
        return np.column_stack([self.window.in_base(chosen, pose), roughness(cost[chosen])])

    def _costs(self) -> Array:
        return np.asarray(np.maximum(self._cost, self._hazard * (self._hazard < BLOCKED)))

    def _blocked(self) -> Array:
        """Not a lone cell that was blocked in passing, as grass is."""
        around = cv2.boxFilter(np.maximum(self._evidence, 0).view(np.uint8), -1, (3, 3), normalize=False)
        in_sight = (self._evidence == MOST) | ((self._evidence > 0) & (around > MOST + 1))
        return np.asarray(in_sight | (self._hazard == BLOCKED))
