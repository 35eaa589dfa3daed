"""From a map of the rows to a path down every lane."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from forestnav_ros.robot import Robot
from forestnav_ros.rows.fences import without_fences
from forestnav_ros.rows.ground import Ground
from forestnav_ros.rows.hough import direction_of
from forestnav_ros.rows.lanes import pitch_of
from forestnav_ros.rows.network import WaypointNetwork
from forestnav_ros.rows.row_map import RowMap
from forestnav_ros.rows.settings import RowSettings
from forestnav_ros.rows.survey import survey
from forestnav_ros.rows.tour import Status, Visit, path_of, tour
from forestnav_ros.vision.pixels import Array, size_of

BEYOND_EDGES = 2.0
"""In pitches, with `open_edges`."""
WELL_EXPLAINED = 0.7
TROUBLES = {
    Status.DEAD_END: "is a dead end, so it is driven in and out",
    Status.BLOCKED: "is blocked",
    Status.TOO_NARROW: "is too narrow",
    Status.CUT_OFF: "cannot be reached from the others",
}


@dataclass(frozen=True)
class Plan:
    """In the map's pixels: x is the column and y the row, and whole numbers are the centres of pixels."""

    visits: list[Visit]
    path: Array
    """Its corners. It is empty if no lane can be driven."""
    angles_deg: list[float]
    """Of each block's rows, anticlockwise from the picture's x."""
    pitch: float
    explained: float
    """The share of the crop's outline that lies beside a lane."""
    hemmed_in: bool
    """A lane that is cut off or a dead end runs to the map's edge, and that is closed."""

    @property
    def waypoints(self) -> Array:
        """Both ends of every lane, in visiting order."""
        return np.concatenate([visit.lane.line[[0, -1]] for visit in self.visits])

    @property
    def confidences(self) -> Array:
        return np.concatenate([visit.lane.confidences for visit in self.visits])

    def notes(self) -> list[str]:
        """What the user should know of the plan as a whole."""
        notes = []
        if self.explained < WELL_EXPLAINED:
            notes.append(f"only {self.explained:.0%} of what stands in it lies beside a lane, so rows may be missed")
        if self.hemmed_in:
            notes.append("lanes end at the map's edge; if there is room to turn beyond it, set row_planner.open_edges")
        return notes

    def troubles(self) -> list[tuple[str, Array]]:
        """For each lane that is not simply driven: what is the matter, and where."""
        visits = sorted((visit for visit in self.visits if visit.status in TROUBLES), key=lambda visit: visit.number)
        return [(f"lane {visit.number} {TROUBLES[visit.status]}", visit.way[-1]) for visit in visits]


class RowPlanner:
    def __init__(self, network: WaypointNetwork, robot: Robot, settings: RowSettings) -> None:
        self._network, self._settings = network, settings
        self.clearance = robot.footprint.width / 2 + settings.margin

    def __call__(self, field: RowMap, start: Array | None = None) -> Plan:
        """Begins at the lane nearest to the pixel `start`. On a map with no scale, the rover is one pixel wide."""
        settings, (crop, closed, stretch) = self._settings, _with_square_pixels(field)
        direction = direction_of(math.radians(settings.row_angle_deg)) if settings.row_angle_deg >= 0 else None
        found = survey(without_fences(crop), self._network, direction)
        pitch = pitch_of([lane for block in found.blocks for lane in block.lanes])

        # A gap in a row may hold a wire or a seedling, so it is closed too. So is all that lies off the map.
        border = 1 + round(BEYOND_EDGES * pitch) * settings.open_edges
        closed = np.pad(np.pad(closed | found.gaps, border - 1), 1, constant_values=True)
        metres = float(field.pixel_size.min()) if field.pixel_size is not None else None
        ground = Ground(closed, self.clearance / metres if metres else 0.0)

        blocks = [block.with_lanes(lambda lane: replace(lane, line=lane.line + border)) for block in found.blocks]
        visits = tour(blocks, ground, None if start is None else (start + 0.5) * stretch - 0.5 + border)
        path = path_of(visits, ground, settings.headland / metres if metres else None)

        def back(points: Array) -> Array:
            return np.asarray((points - border + 0.5) / stretch - 0.5)

        visits = [replace(v, lane=replace(v.lane, line=back(v.lane.line)), way=back(v.way)) for v in visits]
        angles = [math.degrees(math.atan2(-block.direction[1], block.direction[0])) % 180 for block in blocks]
        hemmed_in = not settings.open_edges and any(_is_hemmed_in(visit, field) for visit in visits)
        return Plan(visits, back(path), angles, pitch, found.explained, hemmed_in)


def _is_hemmed_in(visit: Visit, field: RowMap) -> bool:
    ends = (visit.way if visit.is_driven else visit.lane.line)[[0, -1]]
    at_edge = np.minimum(ends, size_of(field.crop) - ends).min(axis=1) < visit.lane.widths[[0, -1]] / 2
    return bool((at_edge & ((visit.status is Status.CUT_OFF) | ~np.array(visit.open_ends))).any())


def _with_square_pixels(field: RowMap) -> tuple[Array, Array, Array]:
    """The crop, the closed ground, and how far each axis was stretched. A map in degrees has oblong pixels."""
    crop, closed = field.crop, field.crop if field.unknown is None else field.crop | field.unknown
    if field.pixel_size is None or field.pixel_size.max() < 1.02 * field.pixel_size.min():
        return crop, closed, np.ones(2)
    size = np.rint(size_of(crop) * field.pixel_size / field.pixel_size.min()).astype(int)
    crop = cv2.resize(crop * np.uint8(255), size.tolist()) > 127
    closed = cv2.resize(closed * np.uint8(255), size.tolist(), interpolation=cv2.INTER_AREA) > 0
    return crop, closed, size / size_of(field.crop)
