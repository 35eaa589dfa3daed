"""GPX and KML. Lines are the route; single points are, only where there is no line."""

from codecs import BOM_UTF8
from collections.abc import Iterable
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from forestnav_ros.errors import RouteError
from forestnav_ros.limits import NESTING, ROUTE_ELEMENTS, ROUTE_POINTS, at_most
from forestnav_ros.route.formats.coordinates import read_point
from forestnav_ros.route.route import Point, Tracks


def read_markup(content: bytes) -> Tracks:
    root = _parse(content.removeprefix(BOM_UTF8).lstrip())
    if root.tag not in ("gpx", "kml", "Document", "Folder", "Placemark"):
        raise RouteError(f"it is XML, but begins with <{root.tag:.40}> and not <gpx> or <kml>")
    return _gpx(root) if root.tag == "gpx" else _kml(root)


def _parse(content: bytes) -> Element:
    """Prefixes are dropped from tags: writers disagree on the namespaces, and some never declare them."""
    parser, builder = expat.ParserCreate(), TreeBuilder()
    depth = count = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth, count
        depth, count = depth + 1, count + 1
        if depth > NESTING or count > ROUTE_ELEMENTS:
            at_most(depth, NESTING, "levels of nesting")
            at_most(count, ROUTE_ELEMENTS, "XML elements")
        builder.start(tag.rpartition(":")[2], attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    def refuse(*_: object) -> None:
        raise RouteError("it declares XML entities or attributes, which a route may not")

    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, builder.data
    parser.EntityDeclHandler = parser.AttlistDeclHandler = refuse
    parser.buffer_text = True
    try:
        parser.Parse(content, True)
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise RouteError(f"it is not valid XML: {error}") from error
    return builder.close()


def _name(element: Element) -> str:
    return element.findtext("name", "").strip()


def _gpx(root: Element) -> Tracks:
    for path, kind in (("trk/trkseg", "trkpt"), ("rte", "rtept"), (".", "wpt")):
        groups = [group.findall(kind) for group in root.findall(path)]
        at_most(sum(map(len, groups)), ROUTE_POINTS, "points")
        tracks, number = [], 1
        for group in groups:
            places = enumerate(group, number)
            tracks.append([read_point(e.get("lat"), e.get("lon"), f"point {n}", _name(e)) for n, e in places])
            number += len(group)
        if any(tracks):
            return tracks
    return []


def _kml(root: Element) -> Tracks:
    lines: Tracks = []
    points: list[Point] = []
    count = sum(1 for _ in root.iter("coord"))
    for tuples in root.iter("coordinates"):
        tuples.text = " ".join((tuples.text or "").split()).replace(" ,", ",").replace(", ", ",")
        count += tuples.text.count(" ") + 1
    at_most(count, ROUTE_POINTS, "points")
    for number, placemark in enumerate(root.iter("Placemark"), 1):
        where = f"placemark {number}"
        for shape in placemark.iter():
            if shape.tag == "LineString":
                lines.append(_kml_points(_tuples(shape), where))
            elif shape.tag == "Track":
                lines.append(_kml_points(((e.text or "").split() for e in shape.findall("coord")), where))
            elif shape.tag == "Point":
                points += _kml_points(_tuples(shape), where, _name(placemark))
            elif shape.tag == "Placemark" and shape is not placemark:
                raise RouteError(f"{where} has another inside it")
    return lines if any(lines) else [points]


def _tuples(shape: Element) -> Iterable[list[str]]:
    return (word.rstrip(",").split(",") for word in shape.findtext("coordinates", "").split())


def _kml_points(tuples: Iterable[list[str]], where: str, name: str = "") -> list[Point]:
    points = []
    for number, values in enumerate(filter(None, tuples), 1):  # A gx:Track marks a lost fix with an empty coord.
        if len(values) not in (2, 3):
            raise RouteError(f"{where}, point {number}: {','.join(values)!r:.60} should be longitude,latitude[,height]")
        points.append(read_point(values[1], values[0], f"{where}, point {number}", name))
    return points
