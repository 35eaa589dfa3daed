"""The plots of templates/contour.html: fitness by generation, and paths on the maps."""

import base64
from collections.abc import Mapping, Sequence
from typing import Any

import cv2
import numpy as np

from forestnav_ros.contour.evolution import Evolution
from forestnav_ros.contour.view import REACH
from forestnav_ros.contour.walk import Walks
from forestnav_ros.contour.world import GOAL_DISTANCE, SIZE, Maps
from forestnav_ros.vision.pixels import Array

FIRST, FAILURES = 8, 4
WINDOW = 2 * GOAL_DISTANCE + 3
LOW, HIGH, WATER = np.array([110, 150, 112]), np.array([232, 244, 250]), (221, 169, 90)
LEFT, RIGHT, TOP, BOTTOM = 40, 470, 10, 170


def draw_fitness(evolution: Evolution, greedy: float) -> dict[str, Any]:
    """A line for each island of each network."""
    curves = {name: np.array(own.fitness).T for name, own in evolution.lineages.items()}
    values = np.append(list(curves.values()), greedy)
    low, high = int(np.floor(values.min())), int(np.floor(values.max())) + 1
    across, era = np.linspace(LEFT, RIGHT, evolution.eras + 1).round(1), evolution.plan.era

    def down(fitness: Any) -> Any:
        return np.interp(fitness, (low, high), (BOTTOM, TOP)).round(1)

    return {
        "lines": [(name, _points(np.column_stack([across, down(one)]))) for name, own in curves.items() for one in own],
        "levels": [(level, down(level)) for level in range(low, high + 1)],
        "generations": [(number * era, x) for number, x in enumerate(across)][:: -(-len(across) // 8)],
        "greedy": down(greedy),
    }


def draw_walks(maps: Maps, walks: Mapping[str, Walks], seeds: Sequence[int] = ()) -> list[dict[str, Any]]:
    """The first maps, whatever happened on them, and then the first method's first failures."""
    failures = np.flatnonzero(~next(iter(walks.values())).reached[FIRST:]) + FIRST
    drawn = []
    for row in [*range(min(FIRST, len(maps))), *failures[:FAILURES]]:
        corner = np.clip((maps.starts[row] + maps.goals[row] - WINDOW) // 2 + 1, 0, SIZE - WINDOW)
        paths = {"best": maps.best_paths[row], **{name: walks[name].paths[row] for name in list(walks)[::-1]}}
        drawn.append(
            {
                "name": f"seed {seeds[row]}" if seeds else f"map {row + 1}",
                "picture": _picture(maps.heights[row][corner[1] + REACH :, corner[0] + REACH :][:WINDOW, :WINDOW]),
                "side": WINDOW,
                "paths": [(name, _points(path - corner + 0.5)) for name, path in paths.items()],
                "falls": [own.paths[row, -1] - corner + 0.5 for own in walks.values() if own.hazard[row]],
                "start": maps.starts[row] - corner + 0.5,
                "goal": maps.goals[row] - corner + 0.5,
                "arrived": [name for name, own in walks.items() if own.reached[row]],
            }
        )
    return drawn


def _picture(heights: Array) -> str:
    share = ((heights - np.nanmin(heights)) / (np.nanmax(heights) - np.nanmin(heights)))[..., None]
    colours = np.where(np.isnan(share), WATER, LOW + share * (HIGH - LOW)).astype(np.uint8)
    return "data:image/png;base64," + base64.b64encode(cv2.imencode(".png", colours)[1].tobytes()).decode()


def _points(points: Array) -> str:
    return " ".join(f"{x:g},{y:g}" for x, y in points.tolist())
