"""Coordinates as people type them: decimal degrees, degrees and minutes, with seconds, or packed as in NMEA."""

import re
from dataclasses import dataclass

from forestnav_ros.errors import RouteError
from forestnav_ros.route.route import Point

LONGEST = 60
_NUMBER = r"\d+(?:[.,]\d*)?|[.,]\d+"
_MARKS = r"[\s°º˚'\"\u2018\u2019\u201c\u201d\u2032\u2033\u00b4:\ufffd]"  # The last is a degree sign that is not UTF-8.
_ANGLE = re.compile(
    rf"'?([NSEW]?)\s*([-+\u2212\u2013]?)\s*({_NUMBER})(?:{_MARKS}+({_NUMBER}))?(?:{_MARKS}+({_NUMBER}))?{_MARKS}*([NSEW]?)"
)


@dataclass(frozen=True)
class Angle:
    parts: tuple[str, ...]
    """Degrees, then any minutes and seconds."""
    negative: bool
    side: str
    """N, S, E, W or nothing."""

    @property
    def digits(self) -> int:
        """Before the decimal point, if this could be packed degrees and minutes; otherwise 0."""
        return len(self.parts[0].partition(".")[0]) if self.side and len(self.parts) == 1 else 0

    def degrees(self, packed: bool) -> float:
        whole, *smaller = map(float, self.parts)
        if packed and self.digits:
            if self.digits < 3:
                raise RouteError(f"{self.parts[0]} could be degrees or minutes; write it as DDMM.MM, with its zeros")
            whole, smaller = whole // 100, [whole % 100]
        if any(part >= 60 for part in smaller):
            raise RouteError("minutes and seconds must be below 60")
        value = whole + sum(part / 60**place for place, part in enumerate(smaller, 1))
        return -value if self.negative else value


def read_angle(text: str) -> Angle | None:
    match = _ANGLE.fullmatch(text.strip().upper()) if len(text) <= LONGEST else None
    if not match:
        return None
    before, sign, *numbers, after = match.groups()
    parts, side = tuple(number.replace(",", ".") for number in numbers if number), before or after
    if (before and after) or (sign and side) or not all(part.isdigit() for part in parts[:-1]):
        return None
    return Angle(parts, sign not in ("", "+") or side in ("S", "W"), side)


def read_point(lat: object, lon: object, where: str, name: str = "") -> Point:
    """From numbers or text. `where` names the place in the file."""
    if type(lat) not in (str, float, int) or type(lon) not in (str, float, int):
        raise RouteError(f"{where} needs a latitude and a longitude")
    try:
        return Point(float(lat), float(lon), name)  # type: ignore[arg-type]
    except (ValueError, OverflowError):
        pass
    try:
        return Point(*_typed(str(lat), str(lon)), name)
    except RouteError as error:
        raise RouteError(f"{where} ({lat!r:.40}, {lon!r:.40}): {error}") from None


def _typed(lat_text: str, lon_text: str) -> tuple[float, float]:
    lat, lon = read_angle(lat_text), read_angle(lon_text)
    if not lat or not lon:
        if lat:
            raise RouteError("the longitude should be written like -1.40122, 1.40122 W, 1°24'04.4\"W or 00124.0732 W")
        raise RouteError("the latitude should be written like 50.93665, 50.93665 N, 50°56'11.9\"N or 5056.1989 N")
    if lat.side in ("E", "W") or lon.side in ("N", "S"):
        raise RouteError("latitude and longitude look swapped")
    # Alone, 124.0732 W is decimal degrees. Beside 5056.1989 N it is 1° 24.0732'.
    packed = max(lat.digits, lon.digits) >= 4
    return lat.degrees(packed), lon.degrees(packed)
