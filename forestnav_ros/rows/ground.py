"""Where the rover fits: the way down each lane, and from one lane to the next."""

from dataclasses import dataclass

import cv2
import numpy as np

from forestnav_ros.rows.lanes import Lane
from forestnav_ros.rows.lines import across, at, draw, length_of, look_up, marks, resampled, simplified, smoothed, unit
from forestnav_ros.rows.search import OFF_LATTICE, SAMPLING, room_along, search
from forestnav_ros.vision.pixels import Array

CROOKED = 0.04
"""In lane widths: how far the way may leave a lane's middle, to have fewer corners."""
TIGHT = 0.4
"""A place with less than this share of its lane's usual room is planned round."""


@dataclass(frozen=True)
class Obstruction:
    place: Array
    narrow: bool
    """The lane is too narrow for most of its length, and not only here."""


@dataclass(frozen=True)
class Mouth:
    """A lane's end."""

    place: Array
    outward: Array
    width: float


class Ground:
    def __init__(self, closed: Array, clearance: float) -> None:
        """`closed` is True where the rover may not be, and all round its edge. `clearance` is in pixels.

        A clearance is kept from the whole of each closed pixel, corners too. Any point of a free pixel is then at least
        `room` − 1 from them, and its centre half a pixel more, so a way through a tight place keeps to the centres.
        """
        self._has_width, free = clearance > 0, (~closed).view(np.uint8)
        apart = cv2.erode(free, np.ones((3, 3), np.uint8)) if self._has_width else free
        self.room: Array = np.asarray(cv2.distanceTransform(apart, cv2.DIST_L2, cv2.DIST_MASK_PRECISE))
        if self._has_width:
            self.room += free
        self.needed = float(np.float32(max(clearance + 0.5, 1)))  # Compares alike with `room` in NumPy and Python.

    def regions(self, plugged: list[Lane]) -> Array:
        """A number for each pixel, shared by those that the rover can drive between without passing these lanes."""
        fits = (self.room >= self.needed).view(np.uint8)
        for lane in plugged:
            middle = len(lane.line) // 2
            half = across(unit(lane.line[middle] - lane.line[middle - 1])) * (lane.widths[middle] / 2 + 1)
            draw(fits, [lane.line[middle] + np.outer([-1, 1], half)], (0,))
        return cv2.connectedComponents(fits, connectivity=4)[1]

    def down(self, lane: Lane) -> Array | Obstruction:
        """Along its middle, with A* wherever that is tight. It stops short of anything that stands at either end."""
        width = float(np.median(lane.widths))
        corners = simplified(smoothed(resampled(lane.line, width / 6), 6), CROOKED * width)
        along = np.union1d(marks(corners), np.arange(0, length_of(corners), SAMPLING))
        line, kept = at(corners, along), np.isin(along, marks(corners))
        rooms, widths = look_up(self.room, line), np.interp(along, marks(lane.line), lane.widths)
        usual, unfit, near_end = float(np.median(rooms)), np.flatnonzero(rooms < self.needed), min(width, along[-1] / 3)
        first = unfit[along[unfit] < near_end].max(initial=-1) + 1
        last = unfit[along[unfit] > along[-1] - near_end].min(initial=len(line)) - 1
        if usual < self.needed or (rooms[first : last + 1] < self.needed).all():
            return Obstruction(line[rooms.argmin()], narrow=True)
        first, last = first + np.flatnonzero(rooms[first : last + 1] >= self.needed)[[0, -1]]
        kept[:first], kept[last:], kept[[first, last]] = False, False, True
        for end in (first, last):
            if self._has_width and rooms[end] < self.needed + OFF_LATTICE:
                line[end] = np.floor(line[end] + 0.5)

        tight = (rooms < max(self.needed + OFF_LATTICE, TIGHT * usual)).view(np.uint8)
        searched = cv2.dilate(tight, np.ones((2 * round(width) + 1, 1), np.uint8)).ravel()[first : last + 1] > 0
        parts, reached = [], 0
        for start, stop in first + np.flatnonzero(np.diff(searched, prepend=False, append=False)).reshape(-1, 2):
            if (way := self._within(line[start:stop], widths[start:stop], usual)) is None:
                return Obstruction(line[start + rooms[start:stop].argmin()], narrow=False)
            parts += [line[reached:start][kept[reached:start]], way]
            reached = stop
        return np.vstack([*parts, line[reached:][kept[reached:]]])

    def _within(self, stretch: Array, widths: Array, wanted: float) -> Array | None:
        """From end to end of a stretch of lane, never through a gap into the next."""
        reach = float(np.median(widths))
        low = np.maximum(stretch.min(axis=0) - reach, 0).astype(int)
        high = (stretch.max(axis=0) + reach + 2).astype(int)
        room = self.room[low[1] : high[1], low[0] : high[0]]
        draw(inside := np.zeros(room.shape, np.uint8), [simplified(stretch, 0.5) - low], (1,), max(round(reach), 3))
        regions = cv2.connectedComponents(inside & (room >= self.needed), connectivity=4)[1]
        start, goal = look_up(regions, stretch[[0, -1]] - low)
        if not start or start != goal:
            return None
        from_outside = cv2.distanceTransform(np.pad(inside, 1), cv2.DIST_L2, 3)[1:-1, 1:-1]
        walled = np.minimum(room, from_outside + self.needed - 0.5)
        way = search(np.pad(walled, 1), stretch[0] - low + 1, stretch[-1] - low + 1, self.needed, wanted)
        return None if way is None else way + low - 1

    def turn(self, leaving: Mouth, entering: Mouth, headland: float) -> Array:
        """Both must lie in the same region."""
        start, goal = leaving.place, entering.place
        wanted = float(look_up(self.room, np.array([start, goal])).min())
        enough = max(self.needed, 0.7 * wanted - OFF_LATTICE)
        aside = abs((goal - start) @ across(leaving.outward))
        next_door = leaving.outward @ entering.outward > 0.7 and aside < leaving.width + entering.width
        ends = []
        for lane, other in ((leaving, goal), (entering, start)):
            behind = max(float((other - lane.place) @ lane.outward), 0) if next_door else 0.0
            ray = lane.place + np.outer(np.arange(0, behind + headland + 0.25, 0.5), lane.outward)
            clear = np.logical_and.accumulate(look_up(self.room, ray) - OFF_LATTICE >= enough)
            ends.append(ray[max(clear.sum() - 1, 0)])
        if room_along(self.room, np.array(ends)) >= max(self.needed, min(enough, headland / 2)):
            return np.array(ends)
        way = search(self.room, ends[0], ends[1], self.needed, wanted)
        assert way is not None, "both ends are in one region"
        return way
