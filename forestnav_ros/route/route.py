"""A route as it was read."""

from dataclasses import dataclass

LONGEST_LEG = 2000.0
"""Metres, unless a parameter says otherwise."""


@dataclass(frozen=True, slots=True)
class Point:
    lat: float
    lon: float
    name: str = ""
    planned: bool = False
    """A planner put it there, so the line through it is meant exactly, where a recording's is smoothed."""

    def label(self, index: int) -> str:
        """For messages, which count from 1."""
        name = f"{self.name!r:.40}, " if self.name else ""
        return f"point {index + 1} ({name}{self.lat:.9g}, {self.lon:.9g})"


Tracks = list[list[Point]]


@dataclass(frozen=True)
class Route:
    tracks: tuple[tuple[Point, ...], ...]
    """What lies between two tracks is not part of the route."""

    @property
    def points(self) -> list[Point]:
        return [point for track in self.tracks for point in track]
