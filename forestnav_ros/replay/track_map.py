"""A map in metres, laid out for the `track_map` macro in templates/map.html."""

import math
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel

from forestnav_ros.field.track import thinned

WIDTH, LOWEST, HIGHEST, MARGIN, FOOT = 600, 220, 520, 34, 26
LEAST_SPAN = 4.0
MOST_WAYPOINTS, MOST_NUMBERED, MOST_MARKS, MOST_TRUNKS = 60, 12, 200, 3000
Points = list[tuple[float, float]]


class Line(BaseModel):
    name: str
    points: Points
    kind: Literal["track", "faint", "route"] = "track"
    colour: str = ""
    """In place of its kind's."""


class Mark(BaseModel):
    kind: Literal["start", "end", "lift", "stop", "collision"]
    x: float
    y: float
    note: str = ""


class Area(BaseModel):
    kind: Literal["steep", "water"]
    points: Points


class Map(BaseModel):
    """x is to the right and y is up. Points may be given as arrays. Later lines and marks lie on top."""

    lines: list[Line]
    marks: list[Mark] = []
    trunks: list[tuple[float, float, float]] = []
    """x, y and radius. They do not widen the view."""
    areas: list[Area] = []
    """Nor do they."""
    origin: tuple[float, float] | None = None
    """Latitude and longitude."""
    north_up: bool = True


def end_marks(points: Points) -> list[Mark]:
    (start_x, start_y), (end_x, end_y) = points[0], points[-1]
    return [Mark(kind="start", x=start_x, y=start_y), Mark(kind="end", x=end_x, y=end_y)]


class _View:
    def __init__(self, points: Points) -> None:
        low, high = np.min(points or [(0, 0)], axis=0), np.max(points or [(0, 0)], axis=0)
        across, up = np.maximum(high - low, LEAST_SPAN).tolist()
        self.scale = min((WIDTH - 2 * MARGIN) / across, (HIGHEST - 2 * MARGIN) / up)
        self.height = round(max(self.scale * float(high[1] - low[1]) + 2 * MARGIN, LOWEST))
        self._x, self._y = ((low + high) / 2).tolist()

    def at(self, x: float, y: float) -> tuple[float, float]:
        right, down = WIDTH / 2 + (x - self._x) * self.scale, self.height / 2 - (y - self._y) * self.scale
        return round(right, 1), round(down, 1)

    def shows(self, x: float, y: float) -> bool:
        right, down = self.at(x, y)
        return 0 <= right <= WIDTH and 0 <= down <= self.height

    def scale_bar(self) -> dict[str, Any]:
        longest = WIDTH / 4 / self.scale
        power = 10 ** math.floor(math.log10(longest))
        metres = max(step * power for step in (1, 2, 5) if step * power <= longest)
        label = f"{metres:g} m" if metres < 1000 else f"{metres / 1000:g} km"
        return {"length": round(metres * self.scale, 1), "label": label}


def draw_map(content: Map) -> dict[str, Any]:
    """The drawing's size is bounded. Faint lines do not widen the view, so a wild fix cannot shrink the rest."""
    lines = [line for line in content.lines if line.points]
    marks = [content.marks[number] for number in thinned(np.arange(len(content.marks)), MOST_MARKS)]
    view = _View([p for line in lines if line.kind != "faint" for p in line.points] + [(m.x, m.y) for m in marks])
    trunks = [(*view.at(x, y), round(max(r * view.scale, 1), 1)) for x, y, r in content.trunks if view.shows(x, y)]
    routes = [line.points for line in lines if line.kind == "route"]
    waypoints = [point for points in routes for point in points]
    if dense := len(waypoints) > MOST_WAYPOINTS:
        waypoints = [points[end] for points in routes for end in (0, -1)][:MOST_WAYPOINTS]
    return {
        "width": WIDTH,
        "height": view.height + FOOT,
        "lines": [(line, _polyline(line, view)) for line in lines],
        "key": {line.name: line for line in lines},
        "waypoints": [view.at(*point) for point in waypoints],
        "numbered": not dense and len(waypoints) <= MOST_NUMBERED,
        "marks": [(mark, *view.at(mark.x, mark.y)) for mark in marks],
        "kinds": list(dict.fromkeys(mark.kind for mark in marks)),
        "areas": [
            (area.kind, _polyline(area, view)) for area in content.areas if any(view.shows(*p) for p in area.points)
        ],
        "trunks": trunks[:MOST_TRUNKS],
        "scale": view.scale_bar(),
        "north_up": content.north_up,
    }


def _polyline(line: Line | Area, view: _View) -> str:
    return " ".join("{:g},{:g}".format(*view.at(x, y)) for x, y in thinned(np.array(line.points)).tolist())
