"""Photographs with a label for each pixel, read from masks or from VGG Image Annotator (VIA) polygons."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from forestnav_ros import limits
from forestnav_ros.errors import FrameError, InputError
from forestnav_ros.files import read_at_most
from forestnav_ros.labelling.classes import ROAD, Label
from forestnav_ros.replay.pictures import list_pictures, read_picture
from forestnav_ros.tables import read_table
from forestnav_ros.training.polygons import read_polygons
from forestnav_ros.vision.decode import opened_picture
from forestnav_ros.vision.pixels import Array, Picture, Size, resize, size_of

OFF_ROAD = Label.HIGH_VEGETATION
"""Given to all but the road in plain masks and polygons, so that only the road counts as free."""

MIN_ROAD_SHARE = 0.01
MAX_HEIGHT = 480
STRETCH = 10
"""Without an index of scenes, this many photographs in name order count as one scene."""


@dataclass(frozen=True)
class Photo:
    name: str
    scene: str
    picture: Picture
    labels: Array


def load_photos(folder: Path) -> list[Photo]:
    """Reads `images/`, with `labels/STEM.png` or a VIA export (`*.json`) beside it."""
    if not (folder / "images").is_dir():
        raise InputError(f"{folder} has no images/ folder")
    polygons = None if (folder / "labels").is_dir() else read_polygons(folder)
    scene_of = read_scenes(folder)
    photos = []
    for number, path in enumerate(list_pictures(folder / "images")):
        if polygons is not None and path.name not in polygons:
            continue
        picture = read_picture(path)
        if polygons is None:
            labels = read_mask(folder / "labels" / f"{path.stem}.png", size_of(picture))
        else:
            labels = _fill(polygons[path.name], size_of(picture))
        height = min(len(picture), MAX_HEIGHT)
        size = max(picture.shape[1] * height // len(picture), 1), height
        labels = cv2.resize(labels, size, interpolation=cv2.INTER_NEAREST_EXACT)
        photos.append(
            Photo(path.stem, scene_of(path.stem, f"{folder.name}#{number // STRETCH}"), resize(picture, size), labels)
        )
    if not any(np.isin(photo.labels, ROAD).any() for photo in photos):
        raise InputError(f"no picture in {folder / 'images'} has any road labelled")
    return photos


def outlines(road: Array) -> list[Array]:
    """Of each separate road in a mask, as shares of its width and height."""
    contours, _ = cv2.findContours(road.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return [(c[:, 0] + 0.5) / size_of(road) for c in contours if cv2.contourArea(c) >= MIN_ROAD_SHARE * road.size]


def read_scenes(data_set: Path) -> Callable[[str, str], str]:
    """Gives a picture's scene, or else a default, from the `id` and `scene` columns of an `index.csv` beside the data
    set's folder. A spreadsheet drops the zeros in front of an id."""
    index = data_set.resolve().parent / "index.csv"
    scenes = {row["id"]: row["scene"] for _, row in read_table(index, ("id", "scene"))} if index.is_file() else {}
    return lambda name, default: scenes.get(name) or scenes.get(name.lstrip("0") or "0") or default


def read_mask(path: Path, size: Size | None = None) -> Array:
    content = read_at_most(path, limits.PICTURE_BYTES)
    try:
        with opened_picture(content) as image:
            values, shades = np.asarray(image if image.mode == "P" else image.convert("L")), image.convert("L")
    except FrameError as error:
        raise InputError(f"cannot read the mask {path}: {error}") from error
    if size and size_of(values) != size:
        raise InputError("{} is {}x{}, but its picture is {}x{}".format(path, *size_of(values), *size))
    grey = np.asarray(shades)
    if np.isin(grey, (0, 255)).all():
        return np.where(grey > 0, ROAD[0], OFF_ROAD).astype(np.uint8)
    if values.max() >= len(Label):
        raise InputError(f"{path} is neither black and white nor made of the labels 0 to {max(Label)}")
    return values


def _fill(polygons: list[Array], size: Size) -> Array:
    labels = np.full(size[::-1], OFF_ROAD, np.uint8)
    for polygon in filter(len, polygons):
        cv2.fillPoly(labels, [polygon.round().astype(np.int32)], (ROAD[0],))
    return labels
