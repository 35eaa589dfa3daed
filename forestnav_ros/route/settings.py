"""The waypoint manager's parameters, and the GPS gate's."""

from forestnav_ros.route.route import LONGEST_LEG
from forestnav_ros.settings import Settings, number, option

PLANNED = {"arrival": 0.4, "look_ahead": 1.5}
"""The defaults on a planned route, which has little room beside it."""


class CompassSettings(Settings):
    compass: bool = option(True, "The IMU's yaw counts from east. Otherwise the heading is found by driving.")
    declination_deg: float = number(0.0, "°", -180, 180, "How far east of true north the compass's north lies.")


class RouteSettings(CompassSettings):
    route: str = option("", "A GPX, KML, GeoJSON, QGroundControl, Nav2 YAML or CSV file.")
    round_trip: bool = option(False, "After the last point, go back along the route to where the rover started.")
    track: int = number(0, "index", 0, 1_000_000, "Which of a file's separate tracks to follow, from 1; 0 for all.")
    join_tracks: bool = option(False, "Drive straight across the gaps between separate tracks.")
    corridor: float = number(10.0, "m", 1, 500, "How far the rover may stray to either side of the route.")
    arrival: float = number(1.0, "m", 0.4, 50, "A waypoint is reached once the rover believes itself this near.")
    look_ahead: float = number(4.0, "m", 1, 50, "How far ahead the goal lies on a densely recorded track.")
    longest_leg: float = number(
        LONGEST_LEG, "m", 10, 50_000, "A point further than this from the one before, or from the rover, is a mistake."
    )
    state_file: str = option(
        "~/.local/state/forestnav/{node}.json",
        "Keeps progress over a restart; empty for none. {node} is the node's name.",
    )
    resume_within: float = number(3600.0, "s", 0, 1e7, "Saved progress that is older than this waits to be confirmed.")
    nav2: bool = option(False, "Send the route to Nav2's navigate_to_pose, and take goals from RViz.")
    nav2_leg: float = number(6.0, "m", 1, 500, "The furthest that a goal for Nav2 lies: under half its global costmap.")
    nav2_retries: int = number(2, "tries", 0, 100, "How often a goal that Nav2 has failed is sent again.")

    def for_planned_route(self) -> "RouteSettings":
        left_alone = (name for name in PLANNED if getattr(self, name) == getattr(RouteSettings(), name))
        return self.model_copy(update={name: PLANNED[name] for name in left_alone})


class GateSettings(CompassSettings):
    worst_sigma: float = number(10.0, "m", 0.01, 1000, "A fix whose stated standard deviation is larger is dropped.")
