import json
from pathlib import Path
from typing import Annotated

from typer import Argument

from forestnav_ros.cli import options as o

ROWS_AT_EACH_END = 200
NOTES = 10


def route(file: Annotated[Path, Argument(metavar="FILE")], as_json: o.Json = False) -> None:
    """Read a GPS route, check it, and list its points."""
    from forestnav_ros.route.checks import apart, hindrances, in_words
    from forestnav_ros.route.files import read_route

    read = read_route(file)
    if as_json:
        print(json.dumps({"points": [{"lat": point.lat, "lon": point.lon} for point in read.points]}))
    else:
        steps = [
            (number, point, apart(track[at - 1], point) if at else 0.0)
            for number, track in enumerate(read.tracks, 1)
            for at, point in enumerate(track)
        ]
        rows = [
            (at + 1, track, f"{point.lat:.7f}", f"{point.lon:.7f}", f"{step:.1f}", point.name)
            for at, (track, point, step) in enumerate(steps)
            if not ROWS_AT_EACH_END <= at < len(steps) - ROWS_AT_EACH_END
        ]
        o.print_table(("point", "track", "latitude", "longitude", "leg, m", "name"), rows)
        length = in_words(sum(step for *_, step in steps))
        rest = f"; {len(steps) - len(rows)} in the middle are shown only with --json" if len(rows) < len(steps) else ""
        print(f"\npoints: {len(steps)}, tracks: {len(read.tracks)}, length: {length}{rest}")
    notes = hindrances(read)
    o.log([*notes[:NOTES], f"and {len(notes) - NOTES} more like these"] if len(notes) > NOTES else notes)
