import math
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from forestnav_ros.cli import options as o

NOTES = 20


class Shade(StrEnum):
    DARK = "dark"
    LIGHT = "light"


def rows(
    maps: Annotated[list[Path], Argument(metavar="MASK...", help="Masks, GeoTIFFs, Nav2 YAML files, or folders.")],
    out: o.Out,
    resolution: Annotated[
        float | None, Option(min=0.001, max=10, metavar="M", help="Metres to a pixel, for a mask with no scale.")
    ] = None,
    crs: Annotated[str | None, Option(metavar="EPSG:N", help="The coordinate system of a world file.")] = None,
    datum: Annotated[
        str | None, Option(metavar="LAT,LON", help="Where the origin of a Nav2 map lies. Its x must run east.")
    ] = None,
    crop: Annotated[Shade | None, Option(case_sensitive=False, help="The rows' shade. [default: found]")] = None,
    start: Annotated[str | None, Option(metavar="X,Y", help="Begin near this pixel.")] = None,
    robot: o.RobotFile = None,
    params: o.ParamsFile = None,
    changes: o.Changes = None,
) -> None:
    """Plan a path down every lane of an orchard, vineyard or nursery, from a map of its rows."""
    import numpy as np

    from forestnav_ros.offline.row_plans import plan_maps
    from forestnav_ros.robot import load_robot
    from forestnav_ros.rows.map_files import Hints

    origin, pixel = _pair("--datum", datum, "50.9366,-1.4012", 90, 180), _pair("--start", start, "120,45", 1e9, 1e9)
    if resolution and math.isnan(resolution):
        raise BadParameter("--resolution should be a number of metres")
    hints = Hints(resolution, crs, origin, None if crop is None else crop is Shade.LIGHT)
    planner = o.parameters(params, changes).row_planner.load(load_robot(robot))
    summary = plan_maps(maps, out, planner, hints, None if pixel is None else np.array(pixel))
    table = []
    for name, plan in summary["maps"].items():
        notes, angles = plan["notes"], ", ".join(f"{round(angle) % 180}°" for angle in plan["row_angles_deg"])
        shown = notes if len(notes) <= NOTES else [*notes[:NOTES], "lanes.csv has the rest"]
        o.log(f"{name}: {note}" for note in shown)
        routes = ", ".join(file for file in plan["files"] if file.endswith((".geojson", ".yaml")))
        length = f"{plan['length']:.0f} {plan['unit']}"
        table.append((name, plan["crop"], angles, plan["lanes"], plan["driven"], length, routes or "-"))
    o.print_table(("map", "crop", "each block's angle", "lanes", "driven", "path", "route"), table)
    print(f"Results: {o.printable(out.absolute())}")
    o.fail_on(summary["failed"])


def _pair(option: str, text: str | None, example: str, *limits: float) -> tuple[float, float] | None:
    if text is None:
        return None
    try:
        first, second = map(float, text.replace(",", " ").split())
    except ValueError:
        first = second = math.nan
    if not (abs(first) <= limits[0] and abs(second) <= limits[1]):
        raise BadParameter(f"{option} {text} should be as {example}")
    return first, second
