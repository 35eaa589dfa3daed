"""A map of a plantation in, a path down every lane out."""

import math
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path

from forestnav_ros import topics
from forestnav_ros.errors import InputError
from forestnav_ros.nodes import convert
from forestnav_ros.nodes.base import ForestnavNode
from forestnav_ros.nodes.process import run_nodes
from forestnav_ros.outgoing import ERROR, OK, WARN, Health
from forestnav_ros.rows.routes import poses, route_points
from forestnav_ros.rows.row_map import RowMap, from_percentages, grid_transform
from forestnav_ros.rows.settings import RowSettings

SPACING = 0.25
"""Metres between poses at most, since Nav2's controllers follow the poses and not the lines between them."""
TROUBLES_NAMED = 10


class RowPlannerNode(ForestnavNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("row_planner", **options)
        self._plan = self.declare_settings(RowSettings).load(self.robot)
        self._health: Health = WARN, f"waiting for a map on {topics.MAP.name}", {}
        self._path = self.publisher(topics.ROW_PATH, depth=1)
        self.subscribe(topics.MAP, self._on_map)

    def _on_map(self, grid: Any) -> None:
        """A map with no way through gives an empty path, so that the last map's is not followed."""
        path = Path(header=convert.header(self.now(), grid.header.frame_id))
        try:
            plan = self._plan(field := read_map(grid))
        except InputError as error:
            self._health = ERROR, f"the map cannot be planned: {error}", {}
        else:
            if len(plan.path):
                places = poses(field.coordinates(route_points(field, plan.path, SPACING))).tolist()
                path.poses = [PoseStamped(header=path.header, pose=convert.pose(*place)) for place in places]
            troubles = [*plan.notes(), *(words for words, _ in plan.troubles()[:TROUBLES_NAMED])]
            driven = sum(visit.is_driven for visit in plan.visits)
            message = "; ".join([f"{driven} of {len(plan.visits)} lanes are driven", *troubles])
            level = ERROR if not driven else WARN if troubles else OK
            self._health = level, message, {"lanes": len(plan.visits), "driven": driven}
        self._path.publish(path)
        self.report_health()

    def health(self) -> Health:
        return self._health


def read_map(grid: Any) -> RowMap:
    patch, q = convert.read_grid(grid), grid.info.origin.orientation
    origin = *patch.origin, 2 * math.atan2(q.z, q.w)
    if not (patch.cells.size and np.isfinite([*origin, patch.resolution]).all()):
        raise InputError("its cells do not fill its width and height, or its origin is not a number")
    transform = grid_transform(len(patch.cells), patch.resolution, origin)
    return from_percentages(patch.cells[::-1], transform, grid.header.frame_id)


NODE = RowPlannerNode


def main() -> int:
    return run_nodes(NODE)
