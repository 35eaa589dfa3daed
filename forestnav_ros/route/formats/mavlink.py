"""MAVLink missions: QGroundControl's .plan, and the older text files that begin with `QGC WPL`."""

import math
from collections.abc import Iterator
from typing import Any

from forestnav_ros.errors import RouteError
from forestnav_ros.limits import ROUTE_POINTS, at_most
from forestnav_ros.route.formats.coordinates import read_point
from forestnav_ros.route.route import Point, Tracks

WAYPOINT, SPLINE_WAYPOINT = 16, 82
PLACE_OPTIONAL = (17, 18, 19, 21, 22, 31, 84, 85)
"""Loiter, land and take off. Without coordinates they mean "here"."""
GLOBAL_FRAMES = (0, 3, 5, 6, 10, 11)


def read_plan(plan: dict[str, Any]) -> Tracks:
    points: list[Point] = []
    for number, item in enumerate(plan.get("mission", plan).get("items", ()), 1):
        where = f"mission item {number}"
        steps = [item]
        if item.get("type") == "ComplexItem":
            steps = item.get("TransectStyleComplexItem", {}).get("Items")
            if not steps:
                raise RouteError(f"{where} is a {item.get('complexItemType')!r:.40}, whose waypoints the file lacks")
        for step in steps:
            lat, lon = step["coordinate"][:2] if "coordinate" in step else step["params"][4:6]
            points += _place(step["command"], step.get("frame", 0), lat, lon, where)
    return [points]


def read_wpl(text: str) -> Tracks:
    points: list[Point] = []
    lines = text.splitlines()
    at_most(len(lines) - 1, ROUTE_POINTS, "points")
    for number, line in enumerate(lines, 1):
        cells = line.split()
        if not cells or cells[0].startswith(("#", "QGC")):
            continue
        if len(cells) != 12 or not all(cell.isdecimal() for cell in cells[:4]):
            raise RouteError(f"line {number} should have the 12 numbers of a mission item, with tabs between them")
        index, _, frame, command = map(int, cells[:4])
        if (index, frame, command) != (0, 0, WAYPOINT):  # That is ArduPilot's home position.
            points += _place(command, frame, cells[8], cells[9], f"line {number}")
    return [points]


def _place(command: int, frame: int, lat: object, lon: object, where: str) -> Iterator[Point]:
    """The point that an item leads to, if any."""
    optional = command in PLACE_OPTIONAL
    if command not in (WAYPOINT, SPLINE_WAYPOINT, *PLACE_OPTIONAL) or (optional and lat is None):
        return
    point = read_point(lat, lon, where)
    if optional and (point.lat == point.lon == 0 or math.isnan(point.lat)):
        return
    if frame not in GLOBAL_FRAMES:
        raise RouteError(f"{where} is in MAVLink frame {frame!r:.20}, which is not latitude and longitude")
    yield point
