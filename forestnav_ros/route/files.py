"""Reads a route file. Its content, and not its name, says what format it is in."""

import io
import json
import re
import zipfile
import zlib
from pathlib import Path

from forestnav_ros.errors import ForestnavError, RouteError
from forestnav_ros.files import read_at_most
from forestnav_ros.limits import ROUTE_BYTES, ROUTE_ELEMENTS, ROUTE_POINTS, at_most
from forestnav_ros.route.checks import check_points
from forestnav_ros.route.formats.documents import read_document
from forestnav_ros.route.formats.markup import read_markup
from forestnav_ros.route.formats.mavlink import read_wpl
from forestnav_ros.route.formats.spreadsheet import read_spreadsheet
from forestnav_ros.route.route import Route, Tracks
from forestnav_ros.yaml_files import parse_yaml


def read_route(path: str | Path) -> Route:
    path = Path(path).expanduser()
    content = read_at_most(path, ROUTE_BYTES, RouteError)
    try:
        route = Route(tuple(tuple(track) for track in _tracks(content, path.suffix.lower()) if track))
        at_most(sum(map(len, route.tracks)), ROUTE_POINTS, "points")
        check_points(route)
    except ForestnavError as error:
        raise RouteError(f"{path}: {error}") from error
    return route


def _tracks(content: bytes, suffix: str) -> Tracks:
    if content.startswith(b"PK\x03\x04"):
        return read_markup(_unzip(content))
    start = re.sub(rb"[^\t-~]", b"", content.lstrip()[:10_000]).lstrip()  # Each format's own marks are ASCII.
    if not start:
        return []
    if start.startswith(b"<"):
        return read_markup(content)
    if suffix in (".yaml", ".yml") or re.search(rb"(?im)^waypoints: *\r?\n *-", start):
        return read_document(parse_yaml(content, "it") or [])
    if re.match(rb'\{|\[\s*[\[\]{"]', start):
        return read_document(_json(content))
    text = content.decode("utf-8-sig", "replace")
    return read_wpl(text) if re.search(rb"(?m)^QGC WPL", start) else read_spreadsheet(text)


def _json(content: bytes) -> object:
    at_most(content.count(b"[") + content.count(b"{"), ROUTE_ELEMENTS, "JSON arrays and objects")
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise RouteError(f"it is not valid JSON: {error}") from error


def _unzip(content: bytes) -> bytes:
    """The KML in a KMZ."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = [member for member in archive.infolist() if member.filename.lower().endswith(".kml")]
            if not members or members[0].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise RouteError("it is a zip archive, but no KMZ; save a spreadsheet as CSV")
            with archive.open(members[0]) as file:
                kml = file.read(ROUTE_BYTES + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError) as error:
        raise RouteError(f"it is a damaged zip archive: {error}") from error
    at_most(len(kml), ROUTE_BYTES, "bytes")
    return kml
