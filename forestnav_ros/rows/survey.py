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
from forestnav_ros.rows.lanes import ROW_THRESHOLD, Lane, find_lanes, pitch_of
from forestnav_ros.rows.network import PITCH, PITCHES, WaypointNetwork
from forestnav_ros.rows.pitch import guess_pitch
from forestnav_ros.rows.refine import refined
from forestnav_ros.vision.pixels import Array, size_of

FINEST_PITCH, MOST_PIXELS = 4.0, 50_000_000
"""Of the mask as it is given, and as the network sees it."""
BORDER = 8
GOOD, POOR = 0.6, 0.1
"""Merits: no other scale is tried above the first, and there are no rows below the second."""


class NoRowsError(InputError):
    """The picture holds no two rows with a lane between them."""


@dataclass(frozen=True)
class Survey:
    blocks: list[Block]
    rows: Array
    """For each pixel of the mask, whether a row's centre line runs through it, be it in a gap."""


@dataclass(frozen=True)
class _View:
    """The part of the mask that holds the crop, as the network sees it."""

    pixels: Array
    corner: Array
    scale: Array

    def to_mask(self, points: Array) -> Array:
        return np.asarray((points - BORDER + 0.5) / self.scale - 0.5 + self.corner)


def survey(crop: Array, network: WaypointNetwork, direction: Array | None = None) -> Survey:
    """`direction` is that of the rows, for trees on a grid."""
    best: tuple[float, _View, Array, list[Lane]] | None = None
    for view in _views(crop, direction):
        sighting = network(view.pixels)
        lanes = find_lanes(sighting)
        if (merit := _merit(view, lanes)) > (best[0] if best else POOR):
            best = merit, view, sighting.rows, lanes
        if merit > GOOD:
            break
    if best:
        _, view, rows, lanes = best
        lanes = [Lane(view.to_mask(lane.line), lane.widths / view.scale.mean(), lane.confidences) for lane in lanes]
        if blocks := find_blocks([refined(lane, crop) for lane in lanes]):
            to_mask = np.column_stack([np.diag(1 / view.scale), view.to_mask(np.zeros(2))])
            return Survey(blocks, cv2.warpAffine(rows, to_mask, size_of(crop)) > 2 * ROW_THRESHOLD)
    raise NoRowsError(
        f"it holds no rows: no two lines of plants run side by side, {FINEST_PITCH:g} pixels or more apart"
    )


def _views(crop: Array, direction: Array | None) -> Iterator[_View]:
    """The likeliest first."""
    x, y, width, height = cv2.boundingRect(crop.view(np.uint8))
    part = np.ascontiguousarray(crop[y : y + height, x : x + width])
    if not part.size or not (guess := guess_pitch(part)):
        return
    for factor in (1, 2, 0.5):
        if (pitch := guess * factor) < 0.75 * FINEST_PITCH:
            continue
        scale = 1 if PITCHES[0] <= pitch <= PITCHES[1] else PITCH / pitch
        if part.size * scale**2 > MOST_PIXELS:
            if factor == 1:
                raise InputError(
                    f"it is over {math.sqrt(MOST_PIXELS) / pitch / scale:.0f} rows square; cut it in parts"
                )
            continue
        pixels = _scaled(part, scale)
        view = _View(np.pad(pixels, BORDER), np.array([x, y]), np.divide(size_of(pixels), (width, height)))
        if direction is None:
            yield view
        if (joined := joined_trees(view.pixels, pitch * scale, direction)) is not None:
            yield _View(joined, view.corner, view.scale)
        elif direction is not None:
            yield view


def _scaled(crop: Array, scale: float) -> Array:
    size = [math.ceil(side * scale) for side in size_of(crop)]
    pixels = cv2.resize(crop * np.uint8(255), size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
    if scale >= 1 or not pixels.any():
        return pixels
    return cv2.convertScaleAbs(pixels, alpha=255 / np.percentile(pixels[pixels > 0], 80))  # Thin trunks would fade.


def _merit(view: _View, lanes: list[Lane]) -> float:
    """From 0 to 1: the share of the crop's outline that lies along a lane, times the network's confidence."""
    if not lanes:
        return 0.0
    solid = (view.pixels > 127).view(np.uint8)
    outline = np.argwhere(solid > cv2.erode(solid, np.ones((3, 3), np.uint8)))[::17, ::-1]
    middles = KDTree(np.vstack([lane.line[::2] for lane in lanes]))
    beside = middles.query(outline, distance_upper_bound=1.2 * pitch_of(lanes))[0] < np.inf
    confidences, lengths = [np.mean(lane.confidences) for lane in lanes], [len(lane.line) for lane in lanes]
    return float(beside.sum() / max(len(beside), 1) * np.average(confidences, weights=lengths))
