"""Finds the lanes of a mask, whatever its scale."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial import KDTree

from forestnav_ros.errors import InputError
from forestnav_ros.rows.blocks import Block, find_blocks
from forestnav_ros.rows.lanes import Lane, find_lanes, pitch_of
from forestnav_ros.rows.lines import draw
from forestnav_ros.rows.network import WaypointNetwork
from forestnav_ros.rows.refine import refined
from forestnav_ros.rows.views import FINEST_PITCH, IN_SCALE, View, views_of
from forestnav_ros.vision.pixels import Array, size_of

CREDIBLE, CONVINCING = 0.55, 0.8
"""Mean confidences in the waypoints of a view: at which it counts, and at which no other view is tried."""
SURELY_ROW = 0.7
"""The confidence at which a pixel with no crop is a gap in a row."""
SOME, MUCH, MOST = 0.15, 0.5, 0.85
"""Shares of the crop's outline that the lanes explain."""
OUT_OF_SCALE = 0.7
"""Lowers the merit of a view whose pitch is not one that the network does best at."""
AROUND = np.ones((3, 3), np.uint8)


class NoRowsError(InputError):
    """The picture holds no two rows with a lane between them."""


@dataclass(frozen=True)
class Survey:
    blocks: list[Block]
    gaps: Array
    """True on a line through each gap in a row."""
    explained: float
    """The share of the crop's outline that lies beside a lane."""


@dataclass(frozen=True)
class _Reading:
    """What the network made of one view. The blocks are in the mask's pixels."""

    view: View
    rows: Array
    blocks: list[Block]
    explained: float
    confidence: float
    in_scale: bool

    @property
    def lanes(self) -> list[Lane]:
        return [lane for block in self.blocks for lane in block.lanes]

    @property
    def merit(self) -> float:
        return self.confidence * self.explained * (1 if self.in_scale else OUT_OF_SCALE)

    @property
    def is_convincing(self) -> bool:
        enough = MOST if self.view.has_trees else MUCH
        return self.in_scale and self.confidence > CONVINCING and self.explained > enough


def survey(crop: Array, network: WaypointNetwork, direction: Array | None = None) -> Survey:
    """`direction` is that of the rows, for trees on a grid."""
    readings = []
    for reading in filter(None, (_read(view, network) for view in views_of(crop, direction))):
        readings.append(reading)
        if reading.is_convincing:
            break
    if not readings:
        raise NoRowsError(
            f"it holds no rows: no two lines of plants run side by side, {FINEST_PITCH:g} pixels or more apart"
        )
    best, *others = sorted(readings, key=lambda reading: -reading.merit)
    lanes, used = best.lanes, [best]
    for other in others:
        if missed := _missed(lanes, other.lanes):
            lanes, used = lanes + missed, [*used, other]
    plants = cv2.connectedComponents(crop.view(np.uint8))[1]
    blocks = find_blocks(lanes) if len(used) > 1 else best.blocks
    blocks = [block.with_lanes(lambda lane: refined(lane, plants)) for block in blocks]
    return Survey(blocks, _gaps(crop, used, lanes), max(reading.explained for reading in used))


def _read(view: View, network: WaypointNetwork) -> _Reading | None:
    def on_the_mask(lane: Lane) -> Lane:
        return Lane(view.to_mask(lane.line), lane.widths / view.scale.mean(), lane.confidences)

    prediction = network(view.pixels)
    if not (lanes := find_lanes(prediction)) or not (blocks := find_blocks(lanes)):
        return None
    lanes = [lane for block in blocks for lane in block.lanes]
    confidence = np.average([sum(lane.confidences) / 2 for lane in lanes], weights=[len(lane.line) for lane in lanes])
    explained, in_scale = _explained(view, lanes), IN_SCALE[0] <= pitch_of(lanes) <= IN_SCALE[1]
    if confidence <= CREDIBLE or explained <= SOME:
        return None
    blocks = [block.with_lanes(on_the_mask) for block in blocks]
    return _Reading(view, prediction.rows, blocks, explained, float(confidence), in_scale)


def _missed(known: list[Lane], candidates: list[Lane]) -> list[Lane]:
    """The sure ones among them that lie in no known lane, since they show only at another scale."""
    middles, widths = KDTree(np.vstack([lane.line for lane in known])), np.concatenate([lane.widths for lane in known])

    def is_new(lane: Lane) -> bool:
        distances, nearest = middles.query(lane.line)
        return bool(np.mean(distances > np.maximum(0.6 * lane.widths, 0.4 * widths[nearest])) > 0.9)

    return [lane for lane in candidates if sum(lane.confidences) / 2 > CREDIBLE and is_new(lane)]


def _gaps(crop: Array, readings: list[_Reading], lanes: list[Lane]) -> Array:
    rows = np.zeros(crop.shape, np.uint8)
    for reading in readings:
        to_mask = np.column_stack([np.diag(1 / reading.view.scale), reading.view.to_mask(np.zeros(2))])
        rows |= cv2.warpAffine(reading.rows, to_mask, size_of(crop)) > SURELY_ROW
    if len(readings) > 1:  # What is a row in one view may be a lane in another.
        for lane in lanes:
            draw(rows, [lane.line], (0,), max(round(pitch_of([lane]) / 2), 3))
    return np.asarray(cv2.dilate(rows & (cv2.dilate(crop.view(np.uint8), AROUND) == 0), AROUND) > 0)


def _explained(view: View, lanes: list[Lane]) -> float:
    solid = (view.pixels > 100).view(np.uint8)
    outline = np.argwhere(solid > cv2.erode(solid, AROUND))[::17, ::-1]
    middles = KDTree(np.vstack([lane.line[::2] for lane in lanes]))
    beside = middles.query(outline, distance_upper_bound=1.2 * pitch_of(lanes))[0] < np.inf
    return float(beside.sum() / max(len(beside), 1))
