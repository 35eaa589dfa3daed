"""Finds the points that cannot be meant, and picks from a file's tracks what may be driven."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from forestnav_ros.errors import RouteError
from forestnav_ros.route.geo import metres_apart
from forestnav_ros.route.route import LONGEST_LEG, Point, Route

TOUCHING = 5.0
"""Tracks whose ends are this many metres apart, or fewer, have no gap between them."""
STRAY = 50_000.0
STRAY_DEGREES = 0.4
"""A shorter step is less than STRAY, which saves measuring it."""


def apart(one: Point, other: Point) -> float:
    return metres_apart(one.lat, one.lon, other.lat, other.lon)


def in_words(metres: float) -> str:
    return f"{metres:.0f} m" if metres < 1000 else f"{metres / 1000:,.1f} km"


def too_far(point: Point, index: int, other: Point, other_name: str) -> str:
    """Says how far, and which slip would explain it."""
    distance = apart(point, other)
    slips = {
        "its latitude and longitude look swapped": Point(point.lon, point.lat),
        "its latitude seems to have the wrong sign": Point(-point.lat, point.lon),
        "its longitude seems to have the wrong sign": Point(point.lat, -point.lon),
    }
    cause = next((f": {slip}" for slip, meant in slips.items() if apart(meant, other) < distance / 50), "")
    return f"{point.label(index)} is {in_words(distance)} from {other_name}{cause}"


def check_points(route: Route) -> None:
    """Refuses what is wrong whatever the rover is asked to do with the route."""
    if not route.tracks or not all(route.tracks):
        raise RouteError("the route has no points")
    for index, point in enumerate(route.points):
        if not (abs(point.lat) <= 90 and abs(point.lon) <= 180) or point.lat == point.lon == 0:
            raise RouteError(f"{point.label(index)} {_impossible(point)}")
    for first, track in _numbered(route):
        for at, (one, other) in enumerate(pairwise(track)):
            if abs(one.lat - other.lat) + abs(one.lon - other.lon) > STRAY_DEGREES:
                _check_stray(track, at + 1, first)
                _check_stray(track, at, first)


def _numbered(route: Route) -> Iterator[tuple[int, tuple[Point, ...]]]:
    """Each track, after the index of its first point."""
    return zip(accumulate(map(len, route.tracks), initial=0), route.tracks, strict=False)


def _impossible(point: Point) -> str:
    if point.lat == point.lon == 0:
        return "is what a receiver gives when it has no fix"
    if abs(point.lat) <= 180 and abs(point.lon) <= 90:
        return "has a latitude beyond 90°: its latitude and longitude look swapped"
    hint = "; degrees and minutes need their letters, as in 5056.1989 N" if 180 < abs(point.lat) <= 9000 else ""
    return f"is not on earth: latitude goes to ±90° and longitude to ±180°{hint}"


def _check_stray(track: Sequence[Point], at: int, first: int) -> None:
    """A stray lies far from two neighbours that agree with each other, or is its only neighbour written backward."""
    middle = min(max(at, 1), len(track) - 2)
    near = [other for other in range(max(middle - 1, 0), middle + 2) if other != at]
    point, one, other = track[at], track[near[0]], track[near[-1]]
    spread = apart(one, other) if len(near) > 1 else apart(Point(point.lon, point.lat), one)
    if apart(point, one) > max(STRAY, 50 * spread):
        raise RouteError(too_far(point, first + at, one, f"point {first + near[0] + 1}"))


def gaps(route: Route) -> Iterator[str]:
    for number, (one, other) in enumerate(pairwise(route.tracks), 1):
        if (gap := apart(one[-1], other[0])) > TOUCHING:
            yield f"track {number + 1} begins {in_words(gap)} from the end of track {number}"


def long_legs(points: Sequence[Point], first: int, longest: float) -> Iterator[str]:
    for index, (one, other) in enumerate(pairwise(points), first + 1):
        if apart(one, other) > longest:
            yield too_far(other, index, one, f"point {index}")


def hindrances(route: Route) -> list[str]:
    """What would keep a rover with the default parameters from following the whole route."""
    return [*gaps(route), *(leg for first, track in _numbered(route) for leg in long_legs(track, first, LONGEST_LEG))]


def points_to_follow(route: Route, track: int, join: bool, longest: float) -> tuple[int, list[Point]]:
    """After the index in the file of the first of them. `track` counts from 1, and 0 is all."""
    check_points(route)
    if track > len(route.tracks):
        raise RouteError(f"waypoint_manager.track is {track}, but the route has only {len(route.tracks)}")
    if not track and not join and (gap := next(gaps(route), None)):
        raise RouteError(
            f"the route has {len(route.tracks)} separate tracks: {gap}. "
            "Pick one with waypoint_manager.track, or set waypoint_manager.join_tracks to drive the gaps"
        )
    first, points = list(_numbered(route))[track - 1] if track else (0, route.points)
    if leg := next(long_legs(points, first, longest), None):
        raise RouteError(f"{leg}. If that is meant, raise waypoint_manager.longest_leg")
    return first, list(points)
