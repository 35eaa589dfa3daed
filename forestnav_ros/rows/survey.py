"""Finds the lanes of a mask, whatever its scale."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial import KDTree

from forestnav_ros.errors import InputError
from forestnav_ros.rows.blocks import Block, find_blocks
from forestnav_ros.rows.hough import joined_trees
from forestnav_ros.rows.lanes import Lane, find_lanes, pitch_of
from forestnav_ros.rows.network import PITCH, PITCHES, WaypointNetwork
from forestnav_ros.rows.pitch import guess_pitch
from forestnav_ros.rows.refine import refined
from forestnav_ros.vision.pixels import Array, size_of

FINEST_PITCH, MOST_PIXELS = 4.0, 50_000_000
"""Of the mask as it is given, and as the network sees it."""
BORDER, IN_SCALE = 8, (8.5, 24.0)
"""In the network's pixels: the open ground put round the crop, and the pitches at which it does best."""
LEAST_CONFIDENCE, SURELY_ROW = 0.45, 0.7
GOOD, FAIR, POOR = 0.7, 0.35, 0.1
"""Merits. No other view is tried after a good one, or a fair one at the right scale. A poor one shows no rows."""


class NoRowsError(InputError):
    """The picture holds no two rows with a lane between them."""


@dataclass(frozen=True)
class Survey:
    blocks: list[Block]
    rows: Array
    """For each pixel of the mask, whether a row's centre line runs through it, be it in a gap."""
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
    lanes: list[Lane]
    explained: float
    merit: float


def survey(crop: Array, network: WaypointNetwork, direction: Array | None = None) -> Survey:
    """`direction` is that of the rows, for trees on a grid."""
    best = _best_reading(crop, network, direction)
    if best:
        view = best.view
        lanes = [Lane(view.to_mask(x.line), x.widths / view.scale.mean(), x.confidences) for x in best.lanes]
        if blocks := find_blocks([refined(lane, crop) for lane in lanes]):
            to_mask = np.column_stack([np.diag(1 / view.scale), view.to_mask(np.zeros(2))])
            return Survey(blocks, cv2.warpAffine(best.rows, to_mask, size_of(crop)) > SURELY_ROW, best.explained)
    raise NoRowsError(
        f"it holds no rows: no two lines of plants run side by side, {FINEST_PITCH:g} pixels or more apart"
    )


def _best_reading(crop: Array, network: WaypointNetwork, direction: Array | None) -> _Reading | None:
    best = None
    for view in _views(crop, direction):
        sighting = network(view.pixels)
        if not (lanes := find_lanes(sighting)):
            continue
        confidence = np.average([sum(x.confidences) / 2 for x in lanes], weights=[len(x.line) for x in lanes])
        explained, in_scale = _explained(view, lanes), IN_SCALE[0] <= pitch_of(lanes) <= IN_SCALE[1]
        merit = float(confidence) * explained * (1 if in_scale else GOOD)
        if confidence > LEAST_CONFIDENCE and merit > (best.merit if best else POOR):
            best = _Reading(view, sighting.rows, lanes, explained, merit)
            if merit > (FAIR if in_scale and not view.has_trees else GOOD):
                break
    return best


def _views(crop: Array, direction: Array | None) -> Iterator[_View]:
    """The likeliest first."""
    x, y, width, height = cv2.boundingRect(crop.view(np.uint8))
    part = np.ascontiguousarray(crop[y : y + height, x : x + width])
    if not part.size or not (guess := guess_pitch(part)):
        return
    for factor in (1, 0.5, 2, 0.25):
        if (pitch := guess * factor) < 0.75 * FINEST_PITCH:
            continue
        scale = 1 if PITCHES[0] <= pitch <= PITCHES[1] else PITCH / pitch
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
    outline = np.argwhere(solid > cv2.erode(solid, np.ones((3, 3), np.uint8)))[::17, ::-1]
    middles = KDTree(np.vstack([lane.line[::2] for lane in lanes]))
    beside = middles.query(outline, distance_upper_bound=1.2 * pitch_of(lanes))[0] < np.inf
    return float(beside.sum() / max(len(beside), 1))
