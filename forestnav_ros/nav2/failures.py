"""The error codes of Jazzy's controller and planner, in words."""

NAMES = {
    102: "the controller lacks a transform",
    104: "the controller has found no clear move for too long",
    105: "the rover makes no progress",
    106: "the controller finds no clear move",
    107: "the local costmap is stale",
    202: "the planner lacks a transform",
    203: "the rover is outside the global costmap",
    204: "the goal is outside the global costmap: lower waypoint_manager.nav2_leg",
    205: "the rover stands on blocked ground",
    206: "the goal lies on blocked ground",
    207: "the planner has timed out, or the global costmap is stale",
    208: "the planner finds no path",
}
NOT_READY = (102, 107, 202, 207)
"""These say nothing of the goal. A blind camera, for one, makes the costmaps stale."""


def failure_name(code: int) -> str:
    return NAMES.get(code, f"error code {code}" if code else "it gives no reason")
