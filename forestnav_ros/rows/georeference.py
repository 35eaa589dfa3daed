"""Where on the earth a picture lies: from its GeoTIFF tags, or from a world file beside it."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from forestnav_ros import limits
from forestnav_ros.errors import InputError
from forestnav_ros.files import read_at_most
from forestnav_ros.route.geo import metres_apart
from forestnav_ros.vision.pixels import Array

PIXEL_SCALE, TIE_POINTS, TRANSFORMATION, GEO_KEYS = 33550, 33922, 34264, 34735
MODEL, RASTER_TYPE, GEOGRAPHIC, PROJECTED = 1024, 1025, 2048, 3072
IN_DEGREES, PIXEL_IS_POINT, USER_DEFINED = 2, 2, 32767
WGS_84 = "EPSG:4326"
SMALLEST_METRES = 0.001
"""A smaller pixel is in degrees."""
SAME_PLACE = 0.05
"""In metres: two coordinate systems that agree this well are one, however they are spelled."""


def sidecar(picture: Path, *suffixes: str) -> Path | None:
    names = (picture.with_suffix(spelled) for suffix in suffixes for spelled in (suffix.lower(), suffix.upper()))
    return next((path for path in names if path.is_file()), None)


def _text(path: Path) -> str:
    return read_at_most(path, limits.SIDECAR_BYTES).decode("utf-8-sig", "replace")


def read_georeference(picture: Path, tags: dict[int, Any], crs: str | None) -> tuple[Array | None, str | None]:
    """The transform from pixels to coordinates, and their coordinate system, as far as they are given."""
    try:
        transform, system = _from_tags(tags)
    except (TypeError, ValueError, IndexError) as error:
        raise InputError("its GeoTIFF tags are damaged") from error
    kind = picture.suffix or ".png"
    if transform is None and (world := sidecar(picture, f"{kind[:2]}{kind[-1]}w", f"{kind}w", ".wld")):
        transform = _from_world_file(world)
    if transform is None:
        return None, None
    if not system and (projection := sidecar(picture, ".prj")):
        system = _text(projection)
    if crs and system and _disagree(crs, system, transform[:, 2:]):
        raise InputError(f"it has a coordinate system of its own, which is not {crs:.60}; leave out --crs")
    in_degrees = np.abs(transform[:, :2]).max() < SMALLEST_METRES and (np.abs(transform[:, 2]) <= (180, 90)).all()
    return transform, crs or system or (WGS_84 if in_degrees else None)


def _disagree(given: str, own: str, corner: Array) -> bool:
    try:
        latitude, longitude = np.ravel(projection_to_earth(own)(*corner))
    except InputError:  # --crs stands in for one that cannot be read.
        return False
    places = [latitude, longitude, *np.ravel(projection_to_earth(given)(*corner))]
    return not (np.isfinite(places).all() and metres_apart(*places) < SAME_PLACE)


def _from_world_file(path: Path) -> Array:
    words = _text(path).replace(",", ".").split()
    try:
        numbers = [float(word) for word in words]
    except ValueError:
        numbers = []
    if len(numbers) != 6 or not all(map(math.isfinite, numbers)):
        raise InputError(f"its world file {path.name} should hold six numbers, one on each line")
    return np.reshape(numbers, (3, 2)).T


def _from_tags(tags: dict[int, Any]) -> tuple[Array | None, str | None]:
    entries = np.reshape(tags.get(GEO_KEYS, ()), (-1, 4))[1:].tolist()
    keys = {key: value for key, elsewhere, _, value in entries if not elsewhere}
    if TRANSFORMATION in tags:
        transform = np.array(tags[TRANSFORMATION], float).reshape(4, 4)[:2, [0, 1, 3]]
    elif PIXEL_SCALE in tags and TIE_POINTS in tags:
        (width, height), (column, row, _, x, y) = tags[PIXEL_SCALE][:2], tags[TIE_POINTS][:5]
        transform = np.array([[width, 0, x - column * width], [0, -height, y + row * height]], float)
    else:
        return None, None
    if keys.get(RASTER_TYPE) != PIXEL_IS_POINT:
        transform[:, 2] += transform[:, :2].sum(axis=1) / 2
    code = keys.get(GEOGRAPHIC if keys.get(MODEL) == IN_DEGREES else PROJECTED, USER_DEFINED)
    return transform, None if code in (0, USER_DEFINED) else f"EPSG:{code}"


def projection_to_earth(system: str) -> Callable[[Array, Array], tuple[Array, Array]]:
    """From x and y to latitude and longitude."""
    import pyproj  # Most masks have no coordinate system.

    try:
        transformer = pyproj.Transformer.from_crs(system.strip(), WGS_84, always_xy=True)
    except pyproj.exceptions.ProjError as error:
        raise InputError(f"{system!r:.60} is not a known coordinate system; give one as --crs EPSG:32632") from error
    return lambda x, y: transformer.transform(x.tolist(), y.tolist())[::-1]
