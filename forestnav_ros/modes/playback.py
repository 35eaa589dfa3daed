"""The mode that plays a recording through the nodes."""

from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from forestnav_ros.modes.plans import COMMON, PERCEPTION, ROUTE, Argument, Mode, Plan, follow_route, keep_from_rovers
from forestnav_ros.replay.inputs import open_with_camera
from forestnav_ros.replay.recording import Choices
from forestnav_ros.resources import resource


def _replay(plan: Plan, arguments: Mapping[str, str]) -> None:
    source = Path(arguments["source"] or resource("bags/sample")).expanduser()
    plan.nodes, plan.ends_with_any_node = (*PERCEPTION, "pilot", "indicator"), True
    follow_route(plan, arguments)
    # A bad recording is reported before any node starts.
    with closing(open_with_camera(source, Choices())) as recording:
        if "waypoint_manager" in plan.nodes:
            recording.require_gps()
    fixed = {"camera.source": str(source.absolute()), "camera.loop": arguments["loop"], "camera.fps": arguments["fps"]}
    plan.change({**fixed, "camera.other_sensors": True})
    keep_from_rovers(plan, "replay")


REPLAY = Mode(
    {
        "source": Argument("", "A bag, video or picture folder; empty for the sample bag."),
        "loop": Argument("false", "Play it again and again; otherwise everything ends with it."),
        "fps": Argument("10", "The rate at which a picture folder is played."),
        **ROUTE,
        **COMMON,
    },
    _replay,
)
