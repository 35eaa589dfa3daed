"""JSON and YAML: GeoJSON, a QGroundControl plan, or a list of waypoints as Nav2's GPS logger writes it."""

from dataclasses import replace
from typing import Any

from forestnav_ros.errors import RouteError
from forestnav_ros.limits import NESTING, ROUTE_POINTS, at_most
from forestnav_ros.route.formats.columns import Columns
from forestnav_ros.route.formats.coordinates import read_point
from forestnav_ros.route.formats.mavlink import read_plan
from forestnav_ros.route.route import Point, Tracks


def read_document(content: Any) -> Tracks:
    kind = "list of waypoints"
    try:
        if isinstance(content, list):
            return _waypoints(content)
        if "waypoints" in content or "points" in content:
            return _marked(_waypoints(content.get("waypoints") or content.get("points") or []), content)
        if "fileType" in content or "mission" in content:
            kind = "QGroundControl plan"
            return read_plan(content)
        if "type" in content:
            kind = "GeoJSON file"
            return _marked(_GeoJson(content).tracks, content.get("properties"))
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        lacks = f": {error} is missing" if isinstance(error, KeyError) else ""
        raise RouteError(f"it is not laid out as a {kind} should be{lacks}") from error
    raise RouteError("it has no `waypoints`, and is neither GeoJSON nor a QGroundControl plan")


def _marked(tracks: Tracks, properties: object) -> Tracks:
    if isinstance(properties, dict) and str(properties.get("planned")).lower() == "true":
        return [[replace(point, planned=True) for point in track] for track in tracks]
    return tracks


def _waypoints(records: Any) -> Tracks:
    at_most(len(records), ROUTE_POINTS, "points")
    points = []
    for number, record in enumerate(records.values() if isinstance(records, dict) else records, 1):
        fields = record.get("position", record) if isinstance(record, dict) else {}
        if not (columns := Columns.named(tuple(fields))):
            raise RouteError(f"point {number} needs `latitude:` and `longitude:`")
        values = list(fields.values())
        name = "" if columns.name is None else _text(values[columns.name])
        points.append(read_point(values[columns.lat], values[columns.lon], f"point {number}", name))
    return [points]


def _text(name: object) -> str:
    return str(name) if isinstance(name, str | int) else ""


class _GeoJson:
    def __init__(self, content: Any) -> None:
        self._lines: Tracks = []
        self._points: list[Point] = []
        self._count = 0
        self._add(content, "", 0)
        self.tracks = self._lines if any(self._lines) else [self._points]

    def _add(self, item: Any, name: str, depth: int) -> None:
        at_most(depth, NESTING, "levels of nesting")
        match item["type"].lower():
            case "featurecollection" | "geometrycollection" as kind:
                for member in item["features" if kind == "featurecollection" else "geometries"]:
                    self._add(member, name, depth + 1)
            case "feature" if item["geometry"]:
                self._add(item["geometry"], _text((item.get("properties") or {}).get("name")), depth + 1)
            case "point":
                self._points += self._read([item["coordinates"]], name)
            case "multipoint":
                self._points += self._read(item["coordinates"], name)
            case "linestring":
                self._lines.append(self._read(item["coordinates"]))
            case "multilinestring":
                self._lines += map(self._read, item["coordinates"])
            case "feature" | "polygon" | "multipolygon":
                pass
            case _:
                raise RouteError(f"{item['type']!r:.40} is not a GeoJSON type")

    def _read(self, positions: Any, name: str = "") -> list[Point]:
        first, self._count = self._count + 1, self._count + len(positions)
        at_most(self._count, ROUTE_POINTS, "points")
        if not all(isinstance(position, list) for position in positions):
            raise RouteError(f"from position {first} on, each should be [longitude, latitude]")
        return [read_point(at[1], at[0], f"position {n}", name) for n, at in enumerate(positions, first)]
