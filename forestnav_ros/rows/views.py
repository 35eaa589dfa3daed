"""Shows a mask of any scale to the network at the scale that it knows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from forestnav_ros.bounds import clamp
from forestnav_ros.errors import InputError
from forestnav_ros.rows.hough import joined_trees
from forestnav_ros.rows.network import PITCHES
from forestnav_ros.rows.pitch import guess_pitches
from forestnav_ros.vision.pixels import Array, size_of

FINEST_PITCH, MOST_PIXELS = 4.0, 50_000_000
"""Of the mask as it is given, and as the network sees it."""
BORDER, IN_SCALE = 8, (8.0, 26.0)
"""In the network's pixels: the open ground put round the crop, and the pitches at which it does best."""


@dataclass(frozen=True)
class View:
    """The part of the mask that holds the crop, as the network sees it."""

    pixels: Array
    corner: Array
    scale: Array
    has_trees: bool

    def to_mask(self, points: Array) -> Array:
        return np.asarray((points - BORDER + 0.5) / self.scale - 0.5 + self.corner)


def views_of(crop: Array, direction: Array | None) -> Iterator[View]:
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
            yield View(shown, np.array([x, y]), np.divide(size_of(scaled), (width, height)), joined is not None)


def _scaled(crop: Array, scale: float) -> Array:
    size = [math.ceil(side * scale) for side in size_of(crop)]
    pixels = cv2.resize(crop * np.uint8(255), size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
    if scale >= 1 or not pixels.any():
        return pixels
    return cv2.convertScaleAbs(pixels, alpha=255 / np.percentile(pixels[pixels > 0], 80))  # Thin trunks would fade.
