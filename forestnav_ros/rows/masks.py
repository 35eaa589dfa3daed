"""Tells crop from ground in a picture, whatever its colours and bit depth."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

from forestnav_ros.errors import InputError
from forestnav_ros.rows.row_map import MAX_PIXELS, check_size
from forestnav_ros.vision.pixels import Array

GDAL_NODATA = 42113
MAP_SAVER_UNKNOWN, MAP_SAVER_LEVELS = 205, (0, 205, 254, 255)
BLURRED, MOST_GREY = 0.2, 0.22
"""Shares: of grey pixels that touch another shade of crop, and of all pixels that may be grey in a mask."""


@dataclass(frozen=True)
class Raster:
    levels: Array
    """One number for each pixel; colours are averaged."""
    missing: Array
    """True where it is transparent, or has no data."""
    tags: dict[int, Any]
    """Of a TIFF file."""


def read_raster(path: Path) -> Raster:
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as image:
            check_size(*image.size)
            tags = dict(getattr(image, "tag_v2", {}))
            if image.mode.startswith(("I", "F")) or (image.mode == "L" and "transparency" not in image.info):
                levels = np.asarray(image)
                missing = ~np.isfinite(levels)
            else:
                colours = np.asarray(image.convert("RGBA"))
                levels, missing = cv2.transform(colours, np.array([[1, 1, 1, 0]]) / 3), colours[..., 3] < 128
        return Raster(levels, missing | (levels == float(tags.get(GDAL_NODATA, "nan"))), tags)
    except Image.DecompressionBombError as error:
        raise InputError(f"it is past the limit of {MAX_PIXELS:,} pixels") from error
    except (OSError, ValueError, SyntaxError) as error:
        cause = getattr(error, "strerror", None) or "it is not a whole PNG, TIFF, PGM or other known picture"
        raise InputError(cause) from error


def is_from_map_saver(raster: Raster) -> bool:
    return bool((raster.levels == MAP_SAVER_UNKNOWN).any() and np.isin(raster.levels, MAP_SAVER_LEVELS).all())


def find_crop(raster: Raster, light: bool | None = None) -> tuple[Array, Array | None]:
    """Where the crop stands, and where nothing is known. `light` says which shade the crop is, if that is known."""
    known = raster.levels[~raster.missing]
    if not known.size or known.min() == known.max():  # Rows drawn on nothing, or nothing at all.
        return (~raster.missing if raster.missing.any() else raster.missing), None
    levels = np.where(raster.missing, known.min(), raster.levels)
    lighter = _lighter(levels, known)
    parts = [~lighter & ~raster.missing, lighter & ~raster.missing]
    return parts[_crop_is_lighter(*parts) if light is None else light], raster.missing if raster.missing.any() else None


def _lighter(levels: Array, known: Array) -> Array:
    """In a crisp mask, each row may have a number of its own; so all that differs from the background is one class."""
    low, high = float(known.min()), float(known.max())
    background = low if np.count_nonzero(known == low) > np.count_nonzero(known == high) else high
    shaded, padded = np.zeros(levels.shape, bool), np.pad(levels, 1, "reflect")
    for neighbours in (padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]):
        shaded |= (neighbours != levels) & (neighbours != background)
    between = (levels > low) & (levels < high)
    if not between.any() or (shaded[between].mean() < BLURRED and np.mean(known == background) > 0.3):
        return np.asarray(levels > low if background == low else levels == high)
    scaled = ((levels.astype(np.float32) - low) * (255 / (high - low))).astype(np.uint8)
    lighter = scaled > cv2.threshold(scaled, 0, 255, cv2.THRESH_OTSU)[0]
    dark, light = (float(np.median(scaled[part])) for part in (~lighter, lighter))
    if np.mean(np.abs(scaled - np.float32(dark + light) / 2) < (light - dark) / 3.5) > MOST_GREY:
        raise InputError("it holds no rows: it looks like a photograph, and a mask has crop in one shade on another")
    return np.asarray(lighter)


def _crop_is_lighter(dark: Array, light: Array) -> bool:
    """The ground hangs together, where the crop is many rows. Where that does not decide, the crop is the lesser."""
    shares = []
    for part in (dark, light):
        areas = cv2.connectedComponentsWithStats(part.view(np.uint8), connectivity=8)[2][1:, cv2.CC_STAT_AREA]
        shares.append(areas.max(initial=0) / max(areas.sum(), 1))
    in_pieces = dark if shares[0] < shares[1] else light
    if max(shares) > 0.8 and abs(shares[0] - shares[1]) > 0.1 and _keeps_off_the_edge(in_pieces):
        return bool(shares[0] > shares[1])
    return bool(np.count_nonzero(light) < 0.8 * np.count_nonzero(dark))


def _keeps_off_the_edge(part: Array) -> bool:
    """Rows that touch, or a fence, can cut the ground in pieces too; but then it goes on round the picture's edge."""
    return bool(np.concatenate([part[0], part[-1], part[:, 0], part[:, -1]]).mean() < 0.75)
