"""The pages of a replay, and of several."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from forestnav_ros.pilot.rings import PATTERNS, draw_rings, ring_colours
from forestnav_ros.replay.highlights import Highlights
from forestnav_ros.replay.report import jpeg_url, write_page
from forestnav_ros.replay.terrain_trace import Trace, draw_trace
from forestnav_ros.replay.track_map import Map, draw_map
from forestnav_ros.steering.actions import CLASSES


def write_run(folder: Path, summary: Mapping[str, Any], highlights: Highlights | None) -> None:
    """There are no highlights without a camera."""
    drawing = draw_map(Map.model_validate(trial["map"])) if (trial := summary["trial"]) and trial["map"] else None
    values = {"title": Path(summary["input"]).resolve().name, "run": summary, "drawing": drawing}
    if not highlights:
        return write_page(folder, "run_without_camera.html", felt=_felt(summary), **values)
    lists = {
        "points": highlights.points.items,
        "pictures": highlights.pictures.items,
        "doubts": highlights.doubts.result(),
        "disagreements": highlights.disagreements.result(),
    }
    rings = {action: jpeg_url(draw_rings(ring_colours(action))) for action in PATTERNS}
    player = {"lists": lists, "rings": rings, "stride": highlights.pictures.stride}
    write_page(folder, "run.html", actions=CLASSES, felt=_felt(summary), **values, **player)


def write_comparison(folder: Path, summary: Mapping[str, Any]) -> None:
    felt = {name: _felt(run) for name, run in summary["runs"].items() if run["terrain"]}
    write_page(folder, "comparison.html", title=f"{len(summary['runs'])} runs", felt=felt, **summary)


def _felt(run: Mapping[str, Any]) -> dict[str, Any] | None:
    terrain = run["terrain"]
    return draw_trace(Trace.model_validate(terrain["trace"]), terrain["names"]) if terrain else None
