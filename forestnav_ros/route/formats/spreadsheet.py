"""CSV, as people type it and spreadsheets save it."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from forestnav_ros.errors import RouteError
from forestnav_ros.limits import ROUTE_LINE, ROUTE_POINTS, at_most
from forestnav_ros.route.formats.columns import Columns
from forestnav_ros.route.formats.coordinates import read_angle, read_point
from forestnav_ros.route.route import Point, Tracks
from forestnav_ros.tables import Row, closed_quotes, split_rows

SEPARATORS = "\t;|, "
"""The comma comes late, as it may be a decimal one."""
HEMISPHERES = {"N", "S", "E", "W", "NORTH", "SOUTH", "EAST", "WEST"}
TITLE_ROWS = 100
_UNIT = re.compile(r"(?i)[(\[]?(-|°|(decimal )?deg(rees)?)[)\]]?")
_TWO_SIDES = re.compile(r"(?i)(.*[\d\W][NSEW])\s+(\d.*[NSEW])|([NSEW] ?\d.*?)\s+([NSEW] ?\d.*)")


class Layout(NamedTuple):
    """What one line suggests."""

    separator: str
    line: int
    cells: list[str]
    columns: Columns


def read_spreadsheet(text: str) -> Tracks:
    if "\0" in text[:4]:
        raise RouteError("it is not UTF-8 text; save it as CSV UTF-8")
    at_most(max(map(text.count, "\r\n")), 2 * ROUTE_POINTS, "lines")
    at_most(max(map(len, text.splitlines())), ROUTE_LINE, "characters in a line")
    tops = {separator: list(islice(_rows(text, separator), TITLE_ROWS)) for separator in SEPARATORS}
    guesses = _recognised({separator: _data(top) for separator, top in tops.items()}, Columns.guessed)
    if headers := _recognised(tops, Columns.named):
        # A title may mention latitude and longitude too. The header is the last to do so before the numbers.
        numbers = min((guess.line for guess in guesses), default=math.inf)
        header = max((one for one in headers if one.line < numbers), key=lambda one: one.line, default=headers[0])
        rows = closed_quotes(_rows(text, header.separator), header.separator, "the table")
        return [list(_under(header, (row for row in rows if row[0] > header.line)))]
    if any({"x", "y"} <= {cell.lower() for cell in cells} for top in tops.values() for _, cells in top):
        raise RouteError("columns x and y could be metres; if they are degrees, name them lon and lat")
    if not guesses:
        raise RouteError("it is in no known route format; a CSV file needs a header line that names lat and lon")
    first = guesses[0]
    for other in guesses:
        if other.separator == first.separator and other.columns.lat != first.columns.lat:
            raise RouteError(f"lines {first.line} and {other.line} are laid out differently; add a header line")
    return [list(_headless(first.columns, closed_quotes(_rows(text, first.separator), first.separator, "the table")))]


def _recognised(tops: Mapping[str, Iterable[Row]], find: Callable[[tuple[str, ...]], Columns | None]) -> list[Layout]:
    return [
        Layout(separator, line, cells, columns)
        for separator, top in tops.items()
        for line, cells in top
        if not (separator == " " and any(re.search(r"\w[,;|]\D", cell) for cell in cells))
        and (columns := find(tuple(_joined(cells))))
    ]


def _rows(text: str, separator: str) -> Iterator[Row]:
    if separator != " ":
        return (row for row in split_rows(text, separator, "the table") if any(row[1]))
    lines = ((number, line.strip()) for number, line in enumerate(text.splitlines(), 1))
    return ((number, _words(line)) for number, line in lines if line)


def _words(line: str) -> list[str]:
    """`50 56.2 N 1 24.1 W` is two cells."""
    match = _TWO_SIDES.fullmatch(line) if len(line) < 100 else None
    return list(filter(None, match.groups())) if match else line.split()


def _data(rows: Iterable[Row]) -> Iterator[Row]:
    """Without comments. `#1` is a point's name, and `#REF!` a spreadsheet's error."""
    return (row for row in rows if not re.match(r"#(?!\d|N/A$|[A-Z/0]+[!?]$)", row[1][0]))


def _joined(cells: list[str]) -> list[str]:
    """Copies hemispheres that have cells of their own, as in `5056.1989,N,124.0732,W`, to the numbers before them."""
    sides = [at for at, cell in enumerate(cells) if cell.upper() in ("N", "S", "E", "W") and at]
    sides = [at for at in sides if (angle := read_angle(cells[at - 1])) and not angle.side]
    if len(sides) != 2:
        return cells
    return [
        f"{cell} {cells[at + 1]}" if at + 1 in sides else "" if at in sides else cell for at, cell in enumerate(cells)
    ]


def _under(header: Layout, rows: Iterator[Row]) -> Iterator[Point]:
    sides = {at: side for at in (header.columns.lat, header.columns.lon) if (side := _side_of(header.cells[at]))}
    for count, (number, cells) in enumerate(_data(rows)):
        at_most(count, ROUTE_POINTS, "points")
        coordinates = [cell for at, cell in enumerate(cells) if at in (header.columns.lat, header.columns.lon)]
        if cells == header.cells or (not count and coordinates and all(map(_UNIT.fullmatch, coordinates))):
            continue
        cells = _joined(cells)
        if any(cells[len(header.cells) :]):
            raise RouteError(f"line {number} has more cells than columns; with decimal commas, separate cells by `;`")
        yield _point(number, _with_sides(number, cells, sides), header.columns)


def _side_of(head: str) -> str:
    """The hemisphere in a head such as `Longitude (W)`. North and east are as good as none, and so is `N/S`."""
    sides = {word[0] for word in re.findall(r"[A-Z]+", head.upper()) if word in HEMISPHERES}
    return sides.pop() if sides in ({"S"}, {"W"}) else ""


def _with_sides(number: int, cells: list[str], sides: Mapping[int, str]) -> list[str]:
    for at, side in sides.items():
        if at < len(cells) and (angle := read_angle(cells[at])) and not angle.side:
            if angle.negative:
                raise RouteError(f"line {number}: {cells[at]} under a head marked {side} could be on either side")
            cells = [*cells[:at], f"{cells[at]} {side}", *cells[at + 1 :]]
    return cells


def _headless(columns: Columns, rows: Iterator[Row]) -> Iterator[Point]:
    count = 0
    for number, cells in _data(rows):
        at_most(count, ROUTE_POINTS, "points")
        cells = _joined(cells)
        places = [cell for at, cell in enumerate(cells) if at in (columns.lat, columns.lon)]
        if count or any(read_angle(cell) or re.search(r"[.,]\d{3}", cell) for cell in places):
            count += 1
            yield _point(number, cells, columns)
        elif {cell.lower() for cell in cells} & {"east", "north", "easting", "northing"}:
            raise RouteError(f"line {number} names metres east and north; a route needs columns lat and lon")
        elif columns.contradicted_by(cells):
            raise RouteError(f"line {number} seems to put longitude first; name both columns, as lon and lat")


def _point(number: int, cells: list[str], columns: Columns) -> Point:
    lat, lon, name = ("" if at is None or at >= len(cells) else cells[at] for at in vars(columns).values())
    return read_point(lat or None, lon or None, f"line {number}", name)
