"""The parameters of the node that makes Nav2's inputs."""

from forestnav_ros.settings import Settings, number, option


class InputSettings(Settings):
    off_road_cost: int = number(25, "%", 0, 60, "Of free ground that is not road. Rough ground costs up to 95.")
    unseen_cost: int = number(
        0, "%", 0, 95, "Of ground that has not been seen, for a planner that must cross it; 0 leaves it unknown."
    )
    size: float = number(0.0, "m", 0, 50, "The least side of the cost grid, so that unseen_cost can fill a costmap.")
    timeout: float = number(1.0, "s", 0.1, 10, "An older frame or depth image gives no scan, and a speed limit of 1%.")
    needs_depth: bool = option(False, "Give no scan until depth is heard. Once it has been, it is needed anyway.")
