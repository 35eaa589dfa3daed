"""Reads a route file. Its content, and not its name, says what format it is in."""

import io
import json
import re
import zipfile
import zlib
from pathlib import Path

from forestnav_ros.errors import ForestnavError, RouteError
from forestnav_ros.route.checks import check_points
from forestnav_ros.route.formats.documents import read_document
from forestnav_ros.route.formats.limits import MAX_BYTES, MAX_POINTS, MAX_YAML_BYTES, at_most
from forestnav_ros.route.formats.markup import read_markup
from forestnav_ros.route.formats.mavlink import read_wpl
from forestnav_ros.route.formats.spreadsheet import read_spreadsheet
from forestnav_ros.route.route import Route, Tracks


def read_route(path: str | Path) -> Route:
    path = Path(path).expanduser()
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        route = Route(tuple(tuple(track) for track in _tracks(content, path) if track))
        at_most(sum(map(len, route.tracks)), MAX_POINTS, "points")
        check_points(route)
    except OSError as error:
        raise RouteError(f"cannot read {path}: {error.strerror}") from error
    except ForestnavError as error:
        raise RouteError(f"{path}: {str(error).removeprefix(f'{path} is ')}") from error
    return route


def _tracks(content: bytes, path: Path) -> Tracks:
    at_most(len(content), MAX_BYTES, "bytes")
    if content.startswith(b"PK\x03\x04"):
        return read_markup(_unzip(content))
    text = content.decode(json.detect_encoding(content), "replace")
    start = text.lstrip()[:10_000]
    if not start:
        return []
    if start.startswith("<"):
        return read_markup(content)
    if path.suffix.lower() in (".yaml", ".yml") or re.search(r"(?im)^waypoints: *\r?\n *-", start):
        at_most(len(content), MAX_YAML_BYTES, "bytes of YAML")
        return read_document(_yaml(path) or [])
    if re.match(r'\{|\[\s*[\[\]{"]', start):
        return read_document(_json(text))
    return read_wpl(text) if re.search("(?m)^QGC WPL", start) else read_spreadsheet(text)


def _json(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise RouteError(f"it is not valid JSON: {error}") from error


def _yaml(path: Path) -> object:
    from forestnav_ros.settings import read_yaml  # Loading pydantic takes longer than reading most routes.

    try:
        return read_yaml(path)
    except (ValueError, TypeError, AttributeError, LookupError) as error:  # PyYAML lets these out, as for month 13.
        raise RouteError(f"it is not valid YAML: {error}") from error


def _unzip(content: bytes) -> bytes:
    """The KML in a KMZ."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = [member for member in archive.infolist() if member.filename.lower().endswith(".kml")]
            if not members or members[0].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise RouteError("it is a zip archive, but no KMZ; save a spreadsheet as CSV")
            with archive.open(members[0]) as file:
                kml = file.read(MAX_BYTES + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise RouteError(f"it is a damaged zip archive: {error}") from error
    at_most(len(kml), MAX_BYTES, "bytes")
    return kml
