"""The row planner's parameters."""

from pathlib import Path
from typing import TYPE_CHECKING

from forestnav_ros.resources import resource
from forestnav_ros.robot import Robot
from forestnav_ros.settings import Settings, number, option

if TYPE_CHECKING:
    from forestnav_ros.rows.planner import RowPlanner


class RowSettings(Settings):
    model: str = option("", "A .tflite file from `forestnav train rows`; empty for the shipped one.")
    margin: float = number(0.1, "m", 0, 5, "The least room to keep between the rover's side and a row.")
    headland: float = number(1.5, "m", 0, 30, "How far past a row's end the rover turns, where there is room.")
    open_edges: bool = option(False, "The ground just beyond the map's edges is free to turn on.")
    row_angle_deg: float = number(
        -1.0, "°", -1, 180, "For trees on a grid: the rows' direction, anticlockwise from the map's x; -1 to find it."
    )

    def load(self, robot: Robot) -> "RowPlanner":
        from forestnav_ros.rows.network import WaypointNetwork  # Every node reads the settings, and few plan.
        from forestnav_ros.rows.planner import RowPlanner

        model = Path(self.model or resource("models/rows.tflite")).expanduser()
        return RowPlanner(WaypointNetwork(model), robot, self)
