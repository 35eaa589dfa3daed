"""A route as it was read."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Point:
    lat: float
    lon: float
    name: str = ""


@dataclass(frozen=True)
class Route:
    tracks: tuple[tuple[Point, ...], ...]
    """What lies between two tracks is not part of the route."""

    @property
    def points(self) -> list[Point]:
        return [point for track in self.tracks for point in track]
