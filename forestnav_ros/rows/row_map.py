"""A map of the rows, and where its pixels lie."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from forestnav_ros.errors import InputError
from forestnav_ros.limits import MAP_PIXELS
from forestnav_ros.route.geo import LocalFrame
from forestnav_ros.vision.pixels import Array, size_of

PIXEL_SIZES, MOST_OBLONG = (0.001, 10.0), 4.0
OCCUPIED, FREE = 0.65, 0.25
"""Nav2's thresholds."""


@dataclass(frozen=True)
class RowMap:
    crop: Array
    """True where something stands."""
    unknown: Array | None = None
    """True where nobody has looked, which is never driven on."""
    transform: Array | None = None
    """2×3, from a pixel's column and row to the map's own coordinates. They are metres unless there is `to_earth`."""
    to_earth: Callable[[Array, Array], tuple[Array, Array]] | None = None
    """From the map's x and y to latitude and longitude."""
    frame: str = ""
    """The ROS frame of the map's coordinates, if they are in one."""
    shade: str = ""
    """What was taken for crop in a mask: dark, light or opaque."""

    def __post_init__(self) -> None:
        check_size(*size_of(self.crop))
        size = self.pixel_size
        if size is not None and not (
            PIXEL_SIZES[0] <= size.min() <= PIXEL_SIZES[1] and size.max() < MOST_OBLONG * size.min()
        ):
            raise InputError(
                f"a pixel would be {size[0]:.3g} by {size[1]:.3g} m; check the map's resolution and coordinate system"
            )

    def coordinates(self, pixels: Array) -> Array:
        assert self.transform is not None
        return np.asarray(pixels @ self.transform[:, :2].T + self.transform[:, 2])

    def degrees(self, pixels: Array) -> Array:
        """Rows of latitude and longitude."""
        assert self.to_earth
        return np.column_stack(self.to_earth(*self.coordinates(pixels).T))

    def metres(self, pixels: Array) -> Array:
        """On the ground, where a projection's metres may be stretched; east and north if the map is on the earth."""
        if not self.to_earth:
            return self.coordinates(pixels)
        centre = self.degrees(np.array([size_of(self.crop)]) / 2)[0]
        if not abs(centre[0]) <= 90:
            raise InputError("its coordinates are not on the earth; check its coordinate system")
        return np.column_stack(LocalFrame(*centre).to_metres(*self.degrees(pixels).T))

    @cached_property
    def pixel_size(self) -> Array | None:
        """Its width and height in metres."""
        if self.transform is None:
            return None
        centre, *beside = self.metres(np.array(size_of(self.crop)) / 2 + [[0, 0], [1, 0], [0, 1]])
        return np.asarray(np.linalg.norm(beside - centre, axis=1))


def check_size(width: int, height: int) -> None:
    if not 0 < width * height <= MAP_PIXELS:
        raise InputError(f"a map of {width}x{height} is outside the limits of 1 to {MAP_PIXELS:,} pixels")


def grid_transform(height: int, resolution: float, origin: tuple[float, float, float] = (0, 0, 0)) -> Array:
    """`origin` is the x, y and yaw of the picture's lower left corner, as in ROS."""
    x, y, yaw = origin
    turned = resolution * np.array([[math.cos(yaw), -math.sin(yaw)], [math.sin(yaw), math.cos(yaw)]])
    return np.column_stack([turned * (1, -1), turned @ (0.5, height - 0.5) + (x, y)])


def from_occupancy(occupied: Array, free: Array, transform: Array, frame: str) -> RowMap:
    """A lidar sees only the outside of a hedge, so unknown ground that the map encloses counts as crop."""
    unknown = ~(occupied | free)
    regions = cv2.connectedComponents(np.pad(unknown, 1, constant_values=True).view(np.uint8), connectivity=4)[1]
    return RowMap(occupied | (unknown & (regions[1:-1, 1:-1] != regions[0, 0])), unknown, transform, frame=frame)


def from_percentages(cells: Array, transform: Array, frame: str) -> RowMap:
    """As in an OccupancyGrid, but with the top row first. What is not from 0 to 100 is unknown."""
    occupied, free = (cells > 100 * OCCUPIED) & (cells <= 100), (cells >= 0) & (cells < 100 * FREE)
    return from_occupancy(occupied, free, transform, frame)
