"""`forestnav rows`: a folder of results for each map."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from forestnav_ros.errors import InputError, SettingsError
from forestnav_ros.progress import track
from forestnav_ros.replay.folder import SUMMARY, distinct, read_summary, run_folder, write_summary
from forestnav_ros.replay.pictures import list_pictures
from forestnav_ros.rows import routes
from forestnav_ros.rows.drawing import draw_plan
from forestnav_ros.rows.georeference import sidecar
from forestnav_ros.rows.lines import length_of
from forestnav_ros.rows.map_files import NAV2_SUFFIXES, Hints, read_map
from forestnav_ros.rows.planner import Plan, RowPlanner
from forestnav_ros.rows.row_map import RowMap
from forestnav_ros.tables import write_table
from forestnav_ros.vision.pixels import Array

PICTURE, OUTDATED = "plan.png", ".outdated"
FILES = ("waypoints.csv", "path.csv", "lanes.csv", PICTURE, "route.geojson", "route.yaml", "poses.yaml")


def plan_maps(inputs: list[Path], out: Path, planner: RowPlanner, hints: Hints, start: Array | None) -> dict[str, Any]:
    """Returns the summary of these maps. Its `failed` says what is the matter with each that has no path."""
    files = {str(file.resolve()): file for path in inputs for file in _maps_in(path)}
    earlier = read_summary(out).get("maps", {}) if read_summary(out).get("command") == "rows" else {}
    stems = _folder_names(files, earlier)
    _spare_users_files(list(files.values()), [out / stem for stem in stems], earlier)
    maps, outdated, failed = {}, {}, []
    with run_folder(out, "rows", stems) as draft:
        for (source, file), stem in track(zip(files.items(), stems, strict=True), "planning", len(files)):
            try:
                plan = planner(field := read_map(file, hints), start)
            except (InputError, SettingsError) as error:
                failed.append(str(error) if str(file) in str(error) else f"{file}: {error}")
                if stem in earlier:
                    outdated[stem] = earlier[stem] | {"files": _set_aside(out / stem, earlier[stem]["files"])}
                    failed[-1] += f" (its earlier results in {out / stem} now end in {OUTDATED})"
                continue
            maps[stem] = {"input": str(file), "source": source, **_write(draft / stem, field, plan)}
            if not len(plan.path):
                failed.append(f"{file}: no lane can be driven by a rover that needs {2 * planner.clearance:.2f} m")
        if maps or outdated:
            write_summary(draft, "rows", {"maps": earlier | outdated | maps, "failed": failed})
    if not maps:
        raise InputError(failed[0] if len(failed) == 1 else f"no map can be planned; the first is {failed[0]}")
    for stem in maps.keys() & earlier.keys():  # An earlier route would pass for this plan's.
        for name in set(earlier[stem]["files"]) - set(maps[stem]["files"]):
            if name.removesuffix(OUTDATED) in FILES:
                (out / stem / name).unlink(missing_ok=True)
    return {"maps": maps, "failed": failed}


def _folder_names(files: dict[str, Path], earlier: dict[str, Any]) -> list[str]:
    """A map goes back to its own folder, and never to that of another map with the same name."""
    own = {plan.get("source") or str(Path(plan["input"]).resolve()): stem for stem, plan in earlier.items()}
    new = {source: file.stem.lstrip(".") or "map" for source, file in files.items() if source not in own}
    own.update(zip(new, distinct([SUMMARY, *earlier, *new.values()])[1 + len(earlier) :], strict=True))
    return [own[source] for source in files]


def _set_aside(folder: Path, ours: list[str]) -> list[str]:
    """The results of a map that now fails must not pass for new ones, nor be lost to a mistyped option."""
    for name in FILES:
        if name in ours and (folder / name).exists():
            (folder / name).replace(folder / f"{name}{OUTDATED}")
    return [f"{name.removesuffix(OUTDATED)}{OUTDATED}" for name in ours]


def _maps_in(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if not path.is_dir():
        return [path]
    if maps := [sidecar(picture, *NAV2_SUFFIXES) or picture for picture in list_pictures(path)]:
        return maps
    raise InputError(f"{path} holds no masks or maps")


def _spare_users_files(inputs: list[Path], folders: list[Path], earlier: dict[str, Any]) -> None:
    read = {file.resolve() for file in inputs}
    for folder in folders:
        ours = earlier.get(folder.name, {}).get("files", ())
        for file in (folder / name for name in FILES):
            if folder.is_file() or (file.exists() and (file.name not in ours or file.resolve() in read)):
                raise InputError(f"{folder if folder.is_file() else file} would be overwritten; choose another --out")


def _write(folder: Path, field: RowMap, plan: Plan) -> dict[str, Any]:
    folder.mkdir()
    ends = (visit for visit in plan.visits for _ in range(2))
    waypoints = (
        {"x": x, "y": y, "confidence": confidence, "lane": visit.number, "status": visit.status}
        for (x, y), confidence, visit in zip(plan.waypoints.tolist(), plan.confidences.tolist(), ends, strict=True)
    )
    write_table(folder / "waypoints.csv", waypoints)
    write_table(folder / "lanes.csv", _lanes(field, plan))
    (folder / PICTURE).write_bytes(cv2.imencode(".png", draw_plan(field, plan))[1].data)
    (folder / "path.csv").write_text("x,y\r\n" + "".join(f"{x:.4f},{y:.4f}\r\n" for x, y in plan.path), newline="")
    if field.transform is not None and len(plan.path):
        points = routes.route_points(field, plan.path)
        if field.to_earth:
            (folder / "route.geojson").write_text(routes.geojson(field, points))
            (folder / "route.yaml").write_text(routes.nav2_gps_waypoints(field, points))
        if field.frame:
            (folder / "poses.yaml").write_text(routes.nav2_poses(field, points))
    return {
        "crop": field.shade or "occupied",
        "row_angles_deg": [round(angle, 1) for angle in plan.angles_deg],
        "lanes": len(plan.visits),
        "driven": sum(visit.is_driven for visit in plan.visits),
        "length": round(_length(field, plan.path), 1),
        "unit": "px" if field.transform is None else "m",
        "notes": [
            *_notes(field, plan),
            *(f"{trouble}, at pixel {x:.0f}, {y:.0f}" for trouble, (x, y) in plan.troubles()),
        ],
        "files": [name for name in FILES if (folder / name).exists()],
    }


def _length(field: RowMap, line: Array) -> float:
    return length_of(line if field.transform is None or not len(line) else field.metres(line))


def _lanes(field: RowMap, plan: Plan) -> Iterator[dict[str, object]]:
    scaled, pixel = field.pixel_size is not None, 1.0 if field.pixel_size is None else float(field.pixel_size.min())
    for visit in plan.visits:
        x, y = ("", "") if visit.is_driven else visit.way[0].tolist()
        yield {
            "lane": visit.number,
            "block": visit.block,
            "status": visit.status,
            "length_m" if scaled else "length_px": _length(field, visit.lane.line),
            "spacing_m" if scaled else "spacing_px": float(np.median(visit.lane.widths)) * pixel,
            "trouble_x": x,
            "trouble_y": y,
        }


def _notes(field: RowMap, plan: Plan) -> Iterator[str]:
    yield from plan.notes()
    if field.transform is None:
        yield "it has no scale, so the rover was taken to be one pixel wide; give --resolution to keep its clearance"
    elif not (field.to_earth or field.frame):
        yield "its coordinate system is not given, so no route is written, and its unit is taken for metres; give --crs"
