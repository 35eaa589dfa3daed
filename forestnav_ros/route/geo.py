"""Degrees to metres and back."""

import math
from dataclasses import dataclass
from typing import Any

import pymap3d

EARTH_RADIUS = 6_371_000.0


@dataclass(frozen=True)
class LocalFrame:
    """The plane that touches the WGS 84 ellipsoid at one point. It has no seam at a UTM zone's edge or at 180°."""

    lat: float
    lon: float

    def to_metres(self, lat: Any, lon: Any) -> tuple[Any, Any]:
        """East and north, of numbers or arrays."""
        east, north, _ = pymap3d.geodetic2enu(lat, lon, 0.0, self.lat, self.lon, 0.0)
        return east, north

    def to_degrees(self, east: Any, north: Any) -> tuple[Any, Any]:
        drop = (east * east + north * north) / (2 * EARTH_RADIUS)
        lat, lon, _ = pymap3d.enu2geodetic(east, north, -drop, self.lat, self.lon, 0.0)
        return lat, lon


def metres_apart(lat: float, lon: float, other_lat: float, other_lon: float) -> float:
    """Over a sphere: good to 0.5% at any distance, where a plane would fold the far side of the earth onto the near."""
    north, east = math.sin(math.radians(other_lat - lat) / 2), math.sin(math.radians(other_lon - lon) / 2)
    squared = north * north + math.cos(math.radians(lat)) * math.cos(math.radians(other_lat)) * east * east
    return 2 * EARTH_RADIUS * math.asin(math.sqrt(min(abs(squared), 1.0)))
