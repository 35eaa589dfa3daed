"""Reads a map of rows: a mask, with or without a place on the earth, or a Nav2 map."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import ConfigDict, Field

from forestnav_ros.errors import InputError
from forestnav_ros.route.geo import LocalFrame
from forestnav_ros.rows.georeference import projection_to_earth, read_georeference, sidecar
from forestnav_ros.rows.masks import MAP_SAVER_UNKNOWN, Raster, find_crop, is_from_map_saver, read_raster
from forestnav_ros.rows.row_map import FREE, OCCUPIED, RowMap, from_occupancy, from_percentages, grid_transform
from forestnav_ros.settings import Settings
from forestnav_ros.vision.pixels import Array
from forestnav_ros.yaml_files import read_yaml

NAV2_SUFFIXES = (".yaml", ".yml")
FRAME = "map"


@dataclass(frozen=True)
class Hints:
    """What a user knows and a file does not say."""

    resolution: float | None = None
    crs: str | None = None
    datum: tuple[float, float] | None = None
    """The latitude and longitude of the map's origin, from which x runs east."""
    light_crop: bool | None = None


class _Origin(Settings):
    x: float
    y: float
    yaw: float


class _Nav2Map(Settings):
    model_config = ConfigDict(extra="ignore")

    image: str
    resolution: float = Field(gt=0)
    origin: _Origin
    negate: bool = False
    occupied_thresh: float = Field(OCCUPIED, ge=0, le=1)
    free_thresh: float = Field(FREE, ge=0, le=1)
    mode: Literal["trinary", "scale", "raw"] = "trinary"


def read_map(path: Path, hints: Hints | None = None) -> RowMap:
    hints = hints or Hints()
    field = _read_nav2(path) if path.suffix.lower() in NAV2_SUFFIXES else _read_mask(path, hints)
    if hints.resolution and field.transform is not None:
        raise InputError("it has a scale of its own; leave out --resolution")
    if hints.resolution:
        field = replace(field, transform=grid_transform(len(field.crop), hints.resolution), frame=FRAME)
    if hints.crs and not field.to_earth:
        raise InputError("--crs needs a world file beside the mask, or GeoTIFF tags in it")
    if hints.datum and not field.frame:
        raise InputError("--datum needs a Nav2 map, or a plain mask and --resolution")
    return replace(field, to_earth=LocalFrame(*hints.datum).to_degrees) if hints.datum else field


def _read_mask(path: Path, hints: Hints) -> RowMap:
    raster = read_raster(path)
    if is_from_map_saver(raster):
        hint = f"name {described.name}" if (described := sidecar(path, *NAV2_SUFFIXES)) else "name its YAML file"
        raise InputError(f"it is the picture of a Nav2 map, with unknown ground in it; {hint} instead")
    transform, system = read_georeference(path, raster.tags, hints.crs)
    to_earth = projection_to_earth(system) if system else None
    return replace(find_crop(raster, hints.light_crop), transform=transform, to_earth=to_earth)


def _read_nav2(path: Path) -> RowMap:
    content = read_yaml(path)
    if lacking := [
        key for key in ("image", "resolution", "origin") if not isinstance(content, dict) or key not in content
    ]:
        raise InputError(f"it has no `{lacking[0]}:`, so it is not the YAML file of a Nav2 map")
    if not isinstance(content["origin"], list) or len(content["origin"]) != 3:
        raise InputError("its origin should be [x, y, yaw]")
    described = _Nav2Map.parse(
        content | {"origin": dict(zip(_Origin.model_fields, content["origin"], strict=True))}, path
    )
    try:
        raster = read_raster(path.parent / described.image)
    except InputError as error:
        raise InputError(f"its image {described.image}: {error}") from error
    origin = described.origin
    transform = grid_transform(len(raster.levels), described.resolution, (origin.x, origin.y, origin.yaw))
    if described.mode == "raw":
        return from_percentages(np.where(raster.missing, np.int16(-1), raster.levels), transform, FRAME)
    occupied, free = _thresholded(raster, described)
    return from_occupancy(occupied & ~raster.missing, free & ~raster.missing, transform, FRAME)


def _thresholded(raster: Raster, described: _Nav2Map) -> tuple[Array, Array]:
    shade = raster.levels / np.float32(255 if raster.levels.dtype == np.uint8 else 65535)
    occupancy = shade if described.negate else 1 - shade
    # map_saver writes a free_thresh of 0.25, under which its own grey for unknown ground would pass for free.
    grey = 255 - MAP_SAVER_UNKNOWN if described.negate else MAP_SAVER_UNKNOWN
    unknown = (raster.levels == grey) & (described.mode == "trinary")
    return occupancy > described.occupied_thresh, (occupancy < described.free_thresh) & ~unknown
