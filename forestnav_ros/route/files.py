"""Reads a route file."""

from pathlib import Path

from forestnav_ros.route.route import Point, Route
from forestnav_ros.tables import read_table


def read_route(path: Path) -> Route:
    return Route((tuple(Point(float(row["lat"]), float(row["lon"])) for _, row in read_table(path, ("lat", "lon"))),))
