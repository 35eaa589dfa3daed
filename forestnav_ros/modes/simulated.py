"""The mode that puts the simulator behind the nodes."""

from collections.abc import Mapping
from importlib.util import find_spec

from forestnav_ros import topics
from forestnav_ros.errors import SettingsError
from forestnav_ros.files import temporary_file
from forestnav_ros.modes.navigation import NAVIGATION, add_navigation
from forestnav_ros.modes.plans import (
    COMMON,
    PLATFORM,
    Argument,
    Mode,
    Plan,
    choose_platform,
    follow_route,
    keep_from_rovers,
)
from forestnav_ros.sim.settings import GET_SIM, SimulatorSettings

OWN = ("scenario", "seed", "speed", "arm")


def _simulate(plan: Plan, arguments: Mapping[str, str]) -> None:
    if not find_spec("mujoco"):
        raise SettingsError(f"this needs the `sim` extra, and mujoco is not installed. {GET_SIM}")
    from forestnav_ros.sim.scenarios import make_world

    plan.nodes, plan.ends_with_any_node = (
        ("simulator", "steering_classifier", "road_centre", "terrain_feel", "terrain_sight", "pilot", "indicator"),
        True,
    )
    plan.change({f"simulator.{name}": arguments[name] for name in OWN if arguments[name]})
    choose_platform(plan, arguments)
    world = make_world(plan.parameters.simulator.scenario, plan.parameters.simulator.seed)
    if world.land.hazardous:  # Only there has the simulated rover a depth camera.
        plan.nodes = (*plan.nodes, "contour")
    rows = "".join(f"{point.lat},{point.lon},{point.name}\n" for point in world.route().points)
    plan.parameters = world.with_mission(plan.parameters)
    follow_route(plan, {"route": temporary_file(f"latitude,longitude,name\n{rows}", ".csv"), "round_trip": ""})
    keep_from_rovers(plan, "sim")
    # Unlike in a replay, the pilot is armed and judges its progress as on a rover.
    plan.change({"pilot.preview": False, "pilot.velocity_stamped": False})
    plan.remappings |= {topics.CMD_VEL.name: topics.PREVIEW_VEL.name, topics.CLOCK.name: plan.resolved("clock")}
    plan.clock = {"use_sim_time": True}
    add_navigation(plan, arguments)


SIM = Mode(
    {
        **{name: Argument("", SimulatorSettings.model_fields[name].description or "") for name in OWN},
        **PLATFORM,
        **NAVIGATION,
        **COMMON,
    },
    _simulate,
)
