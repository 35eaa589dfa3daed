"""Tells crop from ground in a picture, whatever its colours and bit depth."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

from forestnav_ros.errors import InputError
from forestnav_ros.limits import MAP_PIXELS
from forestnav_ros.rows.row_map import RowMap, check_size
from forestnav_ros.rows.shades import crop_is_lighter
from forestnav_ros.rows.writing import is_writing
from forestnav_ros.vision.pixels import Array

GDAL_NODATA = 42113
USUAL_NODATA = -9999
"""This or less means no data, also in a file that does not declare it."""
MAP_SAVER_UNKNOWN, MAP_SAVER_LEVELS = 205, (0, 205, 254, 255)
BLURRED, MOST_GREY = 0.2, 0.22
"""Shares: of grey pixels that touch another shade of crop, and of all pixels that may be grey in a mask."""
DISTINCT = 0.12
"""A patch is not ground if it differs by this share of the difference between crop and ground."""


@dataclass(frozen=True)
class Raster:
    levels: Array
    """One number for each pixel; colours are averaged."""
    colours: Array
    """One or three numbers for each pixel."""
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
                colours, missing = levels[..., None], ~np.isfinite(levels) | (levels <= np.int16(USUAL_NODATA))
            else:
                colours, alpha = np.dsplit(np.asarray(image.convert("RGBA")), [3])
                levels, missing = cv2.transform(colours, np.ones((1, 3)) / 3), alpha[..., 0] <= alpha.max() // 8
        return Raster(levels, colours, missing | (levels == float(tags.get(GDAL_NODATA, "nan"))), tags)
    except Image.DecompressionBombError as error:
        raise InputError(f"it is past the limit of {MAP_PIXELS:,} pixels") from error
    except (OSError, ValueError, SyntaxError, TypeError, LookupError, OverflowError) as error:
        cause = getattr(error, "strerror", None) or "it is not a whole PNG, TIFF, PGM or other known picture"
        raise InputError(cause) from error


def is_from_map_saver(raster: Raster) -> bool:
    return bool((raster.levels == MAP_SAVER_UNKNOWN).any() and np.isin(raster.levels, MAP_SAVER_LEVELS).all())


def find_crop(raster: Raster, light: bool | None = None) -> RowMap:
    """`light` says which shade the crop is, if that is known. With it, even what looks like text is taken for rows."""
    field = _split(raster, light)
    if light is None and is_writing(field.crop):
        raise InputError("it holds no rows: it looks like lines of text; if they are plants, give --crop dark or light")
    return field


def _split(raster: Raster, light: bool | None) -> RowMap:
    missing, known = raster.missing, raster.levels[~raster.missing]
    if not known.size or known.min() == known.max():  # Rows drawn on nothing, or nothing at all.
        return RowMap(~missing if missing.any() else missing, shade="opaque")
    lighter = _lighter(np.where(missing, known.min(), raster.levels), known)
    parts = [~lighter & ~missing, lighter & ~missing]
    if missing.mean() > 0.3 and _border(~missing, missing) > 0.8 * _border(*parts):  # The same, in several colours.
        return RowMap(~missing, shade="opaque")
    light = crop_is_lighter(*parts) if light is None else light
    unknown = missing | _patches(raster.colours, parts[light], parts[not light])
    return RowMap(parts[light], unknown if unknown.any() else None, shade="light" if light else "dark")


def _border(one: Array, other: Array) -> int:
    """Its length in pixels."""
    return cv2.countNonZero(cv2.dilate(one.view(np.uint8), np.ones((3, 3), np.uint8)) & other)


def _patches(colours: Array, crop: Array, ground: Array) -> Array:
    """What passed for ground but has another colour, and is wider than the blur along the crop's edge."""
    usual, planted = (np.median(colours[part], axis=0).astype(np.float32) for part in (ground, crop))
    odd, least = np.zeros_like(ground), DISTINCT * np.abs(planted - usual).max()
    for channel, level in enumerate(usual):
        odd |= ground & (np.abs(colours[..., channel] - level) > least)
    if not odd.any():
        return odd
    rings = np.minimum(cv2.distanceTransform((~crop).view(np.uint8), cv2.DIST_C, 3), 50).astype(np.uint8)
    blurred = np.bincount(rings[odd], minlength=52) > np.bincount(rings[ground], minlength=52) / 3
    width = 2 * max(int(blurred[1:].argmin()), 1) + 1
    return np.asarray(cv2.morphologyEx(odd.view(np.uint8), cv2.MORPH_OPEN, np.ones((width, width), np.uint8)) > 0)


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
