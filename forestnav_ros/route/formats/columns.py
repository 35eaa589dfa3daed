"""Which columns of a table hold the latitude, the longitude and the name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from forestnav_ros.errors import RouteError
from forestnav_ros.route.formats.coordinates import read_angle

LATITUDE = {"lat", "latitude", "lattitude", "latitud", "latitudine", "breite", "breitengrad"}
LONGITUDE = {"lon", "lng", "long", "longitude", "longtitude", "longitud", "longitudine", "länge", "längengrad"}
NAME = {"name", "label", "title", "waypoint", "nom", "nombre"}


@dataclass(frozen=True)
class Columns:
    lat: int
    lon: int
    name: int | None = None

    @staticmethod
    @lru_cache(maxsize=8)
    def named(header: tuple[str, ...]) -> "Columns | None":
        """Heads may have other words too, as in `GPS latitude (deg)` or `gpsLat`."""
        words = list(map(_words, header))
        lats, lons, names = (_matching(words, known) for known in (LATITUDE, LONGITUDE, NAME))
        if not lats or not lons or lats == lons:
            return None
        for found in (lats, lons):
            if len(found) > 1:
                raise RouteError(f"{header[found[0]]!r:.40} and {header[found[1]]!r:.40} name the same thing; keep one")
        return Columns(lats[0], lons[0], names[0] if names else None)

    @staticmethod
    def guessed(cells: Sequence[str]) -> "Columns | None":
        """Without a header: the only two numbers, or the only two that are fine enough to be coordinates."""
        angles = {at: angle for at, cell in enumerate(cells) if (angle := read_angle(cell))}
        fine = [at for at, a in angles.items() if a.side or a.parts[1:] or len(a.parts[0].partition(".")[2]) >= 3]
        pair = fine if len(fine) == 2 else list(angles)
        if len(pair) != 2 or not (fine or "." in angles[pair[0]].parts[0]):
            return None
        lat, lon = reversed(pair) if angles[pair[0]].side in ("E", "W") else pair
        return Columns(lat, lon, next((at for at, cell in enumerate(cells) if len(cell) and at not in angles), None))

    def contradicted_by(self, header: Sequence[str]) -> bool:
        """Whether a header, of which only one head is understood, has the guessed columns the other way round."""
        others = {self.lat: LONGITUDE, self.lon: LATITUDE}
        return len(header) > max(others) and any(_words(header[at]) & known for at, known in others.items())


def _words(head: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", head).lower()))


def _matching(heads: Sequence[set[str]], known: set[str]) -> list[int]:
    """`lat` wins over `lat error`."""
    exact = [at for at, words in enumerate(heads) if words and words <= known]
    return exact or [at for at, words in enumerate(heads) if words & known]
