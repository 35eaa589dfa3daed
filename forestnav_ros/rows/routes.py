"""A planned path as the waypoint manager and Nav2 take it."""

import json
import math
from itertools import pairwise

import numpy as np

from forestnav_ros.rows.row_map import RowMap
from forestnav_ros.vision.pixels import Array

LONGEST_LEG = 15.0
"""Nav2 stops at each waypoint, but fails on one outside its rolling costmap."""


def route_points(field: RowMap, path: Array, longest: float = LONGEST_LEG) -> Array:
    """The path's corners, in pixels, with points between them that leave no leg of over `longest` metres."""
    legs = np.hypot(*np.diff(field.metres(path), axis=0).T)
    parts = [np.linspace(a, b, int(leg / longest) + 2)[1:] for (a, b), leg in zip(pairwise(path), legs, strict=True)]
    return np.vstack([path[:1], *parts])


def poses(places: Array) -> Array:
    """Rows of x, y and yaw. Each faces the way that the rover arrives, so that it need not turn before it goes on."""
    steps = np.diff(places, axis=0)
    return np.column_stack([places, np.arctan2(*np.vstack([steps[:1], steps]).T[::-1])])


def geojson(field: RowMap, points: Array) -> str:
    line = {"type": "LineString", "coordinates": field.degrees(points)[:, ::-1].round(9).tolist()}
    return json.dumps({"type": "Feature", "properties": {"planned": True}, "geometry": line}) + "\n"


def nav2_gps_waypoints(field: RowMap, points: Array) -> str:
    """As Nav2's GPS waypoint logger writes them. Yaw counts from east."""
    table = np.column_stack([field.degrees(points), poses(field.metres(points))[:, 2]])
    lines = (f"- {{latitude: {lat:.9f}, longitude: {lon:.9f}, yaw: {yaw:.4f}}}\n" for lat, lon, yaw in table)
    return "planned: true\nwaypoints:\n" + "".join(lines)


def nav2_poses(field: RowMap, points: Array) -> str:
    """The goal of a FollowWaypoints or NavigateThroughPoses action."""
    lines = (
        f"- {{header: {{frame_id: {field.frame or 'map'}}}, pose: {{position: {{x: {x:.3f}, y: {y:.3f}}}, "
        f"orientation: {{z: {math.sin(yaw / 2):.5f}, w: {math.cos(yaw / 2):.5f}}}}}}}\n"
        for x, y, yaw in poses(field.coordinates(points))
    )
    return "poses:\n" + "".join(lines)
