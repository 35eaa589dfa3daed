"""Reports: each is one HTML file that works offline."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from forestnav_ros.field.statistics import MEASURES
from forestnav_ros.field.wording import figure, significance, spread
from forestnav_ros.pilot.rings import PATTERNS, draw_rings, ring_colours
from forestnav_ros.replay.highlights import Highlights, jpeg_url
from forestnav_ros.replay.terrain_trace import Trace, draw_trace
from forestnav_ros.replay.track_map import Map, draw_map
from forestnav_ros.steering.actions import CLASSES

NAME = "report.html"


def write_page(folder: Path, template: str, **values: object) -> None:
    loader = PackageLoader("forestnav_ros.replay")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["percent"] = lambda share: f"{100 * share:.0f}%"
    environment.filters["quoted"] = lambda word: shlex.quote(str(word))
    environment.filters["figure"], environment.filters["spread"] = figure, spread
    environment.filters["significance"], environment.globals["MEASURES"] = significance, MEASURES
    environment.get_template(template).stream(values).dump(str(folder / NAME), "utf-8", "backslashreplace")


def write_run(folder: Path, summary: Mapping[str, Any], highlights: Highlights) -> None:
    data = {
        "points": highlights.points.items,
        "pictures": highlights.pictures.items,
        "doubts": highlights.doubts.result(),
        "disagreements": highlights.disagreements.result(),
        "rings": {action: jpeg_url(draw_rings(ring_colours(action))) for action in PATTERNS},
    }
    drawing = draw_map(Map.model_validate(trial["map"])) if (trial := summary["trial"]) and trial["map"] else None
    values = {"run": summary, "data": data, "stride": highlights.pictures.stride, "drawing": drawing}
    write_page(folder, "run.html", title=_title(summary), actions=CLASSES, felt=_felt(summary), **values)


def write_terrain_run(folder: Path, summary: Mapping[str, Any]) -> None:
    write_page(folder, "terrain_run.html", title=_title(summary), run=summary, felt=_felt(summary))


def write_comparison(folder: Path, summary: Mapping[str, Any]) -> None:
    felt = {name: _felt(run) for name, run in summary["runs"].items() if run["terrain"]}
    write_page(folder, "comparison.html", title=f"{len(summary['runs'])} runs", felt=felt, **summary)


def _title(run: Mapping[str, Any]) -> str:
    return Path(run["input"]).resolve().name


def _felt(run: Mapping[str, Any]) -> dict[str, Any] | None:
    terrain = run["terrain"]
    return draw_trace(Trace.model_validate(terrain["trace"]), terrain["names"]) if terrain else None
