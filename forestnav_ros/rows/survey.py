"""Finds the lanes of a mask, whatever its scale."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial import KDTree

from forestnav_ros.bounds import clamp
from forestnav_ros.errors import InputError
from forestnav_ros.rows.blocks import Block, find_blocks
from forestnav_ros.rows.hough import joined_trees
from forestnav_ros.rows.lanes import Lane, find_lanes, pitch_of
from forestnav_ros.rows.network import PITCHES, WaypointNetwork
from forestnav_ros.rows.pitch import guess_pitches
from forestnav_ros.rows.refine import refined
from forestnav_ros.vision.pixels import Array, size_of

FINEST_PITCH, MOST_PIXELS = 4.0, 50_000_000
"""Of the mask as it is given, and as the network sees it."""
BORDER, IN_SCALE = 8, (8.0, 26.0)
"""In the network's pixels: the open ground put round the crop, and the pitches at which it does best."""
CREDIBLE, CONVINCING, SURELY_ROW = 0.55, 0.8, 0.7
"""The network's confidence: in the waypoints on average, twice, and in a pixel of a row."""
SOME, MUCH, MOST = 0.15, 0.5, 0.85
"""Shares of the crop's outline that the lanes explain."""
OUT_OF_SCALE = 0.7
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
class _View:
    """The part of the mask that holds the crop, as the network sees it."""

    pixels: Array
    corner: Array
    scale: Array
    has_trees: bool

    def to_mask(self, points: Array) -> Array:
        return np.asarray((points - BORDER + 0.5) / self.scale - 0.5 + self.corner)


@dataclass(frozen=True)
class _Reading:
    view: _View
    rows: Array
    blocks: list[Block]
    explained: float
    confidence: float
    in_scale: bool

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
    for reading in filter(None, (_read(view, network) for view in _views(crop, direction))):
        readings.append(reading)
        if reading.is_convincing:
            break
    if not readings:
        raise NoRowsError(
            f"it holds no rows: no two lines of plants run side by side, {FINEST_PITCH:g} pixels or more apart"
        )
    best = max(readings, key=lambda reading: reading.merit)
    view, plants = best.view, cv2.connectedComponents(crop.view(np.uint8))[1]

    def on_the_mask(lane: Lane) -> Lane:
        return refined(Lane(view.to_mask(lane.line), lane.widths / view.scale.mean(), lane.confidences), plants)

    to_mask = np.column_stack([np.diag(1 / view.scale), view.to_mask(np.zeros(2))])
    rows = cv2.warpAffine(best.rows, to_mask, size_of(crop)) > SURELY_ROW
    gaps = cv2.dilate(rows & (cv2.dilate(crop.view(np.uint8), AROUND) == 0).view(np.uint8), AROUND) > 0
    return Survey([block.with_lanes(on_the_mask) for block in best.blocks], gaps, best.explained)


def _read(view: _View, network: WaypointNetwork) -> _Reading | None:
    sighting = network(view.pixels)
    if not (lanes := find_lanes(sighting)) or not (blocks := find_blocks(lanes)):
        return None
    lanes = [lane for block in blocks for lane in block.lanes]
    confidence = np.average([sum(lane.confidences) / 2 for lane in lanes], weights=[len(lane.line) for lane in lanes])
    in_scale = IN_SCALE[0] <= pitch_of(lanes) <= IN_SCALE[1]
    reading = _Reading(view, sighting.rows, blocks, _explained(view, lanes), float(confidence), in_scale)
    return reading if confidence > CREDIBLE and reading.explained > SOME else None


def _views(crop: Array, direction: Array | None) -> Iterator[_View]:
    """The likeliest first."""
    x, y, width, height = cv2.boundingRect(crop.view(np.uint8))
    part = np.ascontiguousarray(crop[y : y + height, x : x + width])
    if not part.size or not (pitches := guess_pitches(part)):
        return
    narrow, guess = pitches
    for factor in (1, 2, 0.5) if guess < PITCHES[1] else (1, 0.5, 0.25, 2):
        if (pitch := guess * factor) < FINEST_PITCH:
            continue
        scale = clamp(pitch, *PITCHES) / pitch
        if factor == 1:  # Shrinking must not merge the rows of the narrowest lanes.
            scale = max(scale, min(IN_SCALE[0] / narrow, 0.9 * IN_SCALE[1] / pitch, 1))
        if part.size * scale**2 > MOST_PIXELS:
            if factor == 1:
                raise InputError(
                    f"it is over {math.sqrt(MOST_PIXELS) / pitch / scale:.0f} rows square; cut it in parts"
                )
            continue
        pixels = np.pad(scaled := _scaled(part, scale), BORDER)
        joined = joined_trees(pixels, pitch * scale, direction)
        for shown in [pixels] if joined is None else [pixels, joined] if direction is None else [joined]:
            yield _View(shown, np.array([x, y]), np.divide(size_of(scaled), (width, height)), joined is not None)


def _scaled(crop: Array, scale: float) -> Array:
    size = [math.ceil(side * scale) for side in size_of(crop)]
    pixels = cv2.resize(crop * np.uint8(255), size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
    if scale >= 1 or not pixels.any():
        return pixels
    return cv2.convertScaleAbs(pixels, alpha=255 / np.percentile(pixels[pixels > 0], 80))  # Thin trunks would fade.


def _explained(view: _View, lanes: list[Lane]) -> float:
    solid = (view.pixels > 100).view(np.uint8)
    outline = np.argwhere(solid > cv2.erode(solid, AROUND))[::17, ::-1]
    middles = KDTree(np.vstack([lane.line[::2] for lane in lanes]))
    beside = middles.query(outline, distance_upper_bound=1.2 * pitch_of(lanes))[0] < np.inf
    return float(beside.sum() / max(len(beside), 1))
