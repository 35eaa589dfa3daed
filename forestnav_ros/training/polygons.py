"""Roads that were outlined in the VGG Image Annotator (VIA)."""

import json
from pathlib import Path

import numpy as np

from forestnav_ros import limits
from forestnav_ros.errors import InputError
from forestnav_ros.files import read_at_most
from forestnav_ros.vision.pixels import Array

FURTHEST_CORNER = 100_000
"""In pixels."""


def read_polygons(folder: Path) -> dict[str, list[Array]]:
    """Each file's polygons, from a VIA 1 or VIA 2 export or project."""
    exports = sorted(path for path in folder.iterdir() if path.suffix.lower() == ".json")
    if not exports:
        raise InputError(f"{folder} has neither a labels/ folder nor a VIA export (.json)")
    polygons: dict[str, list[Array]] = {}
    for export in exports:
        try:
            content = json.loads(read_at_most(export, limits.LABEL_BYTES))
            for entry in content.get("_via_img_metadata", content).values():
                regions = entry["regions"]
                shapes = [r["shape_attributes"] for r in (regions.values() if isinstance(regions, dict) else regions)]
                if other := {shape["name"] for shape in shapes} - {"polygon", "polyline"}:
                    raise InputError(f"{export}: {entry['filename']} has a {other.pop()}; draw roads as polygons")
                polygons[entry["filename"].replace("\\", "/").rpartition("/")[2]] = list(map(_corners, shapes))
        except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError) as error:
            raise InputError(f"{export} is not a VIA export ({type(error).__name__}: {error})") from error
    return polygons


def _corners(shape: dict[str, list[float]]) -> Array:
    corners = np.array([shape["all_points_x"], shape["all_points_y"]], float).T
    if corners.ndim != 2 or not (np.abs(corners) < FURTHEST_CORNER).all():
        raise ValueError("a polygon's corners are not pixels")
    return corners
