import atexit
import gc
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from forestnav_ros.cli import options as o


class GroupBy(StrEnum):
    GROUP = "group"
    FOLDER = "folder"
    SITE = "site"
    WEATHER = "weather"
    TIME_OF_DAY = "time_of_day"


def replay(
    inputs: Annotated[list[Path], Argument(metavar="INPUT...", help="ROS 1 or ROS 2 bags, videos or picture folders.")],
    out: o.Out,
    route: Annotated[Path | None, Option(metavar="FILE", help="A route for the waypoint manager to follow.")] = None,
    group_by: Annotated[
        GroupBy, Option(case_sensitive=False, help="What sorts trials into groups; with no group, their folder does.")
    ] = GroupBy.GROUP,
    robot: o.RobotFile = None,
    params: o.ParamsFile = None,
    changes: o.Changes = None,
    steering_model: o.SteeringModel = None,
    road_model: o.RoadModel = None,
    yolo_model: o.YoloModel = None,
    terrain_model: o.TerrainModel = None,
    image_topic: o.ImageTopic = None,
    odometry_topic: o.OdometryTopic = None,
    imu_topic: o.ImuTopic = None,
    gps_topic: o.GpsTopic = None,
    depth_topic: Annotated[
        str | None, Option(metavar="TOPIC", help="Picks among a bag's depth images, or left stereo images.")
    ] = None,
    fps: Annotated[float, Option(min=0.001, max=1000, help="The frame rate of a picture folder.")] = 10,
    compare: Annotated[
        Path | None, Option(metavar="FILE", help="A second steering model to score against the driver.")
    ] = None,
    fail_under: Annotated[
        float | None, Option(min=0, max=1, metavar="SHARE", help="Fail if agreement with the driver is below this.")
    ] = None,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Run the stack over recordings and write a report."""
    from forestnav_ros.replay import batch, run
    from forestnav_ros.replay.recording import Choices
    from forestnav_ros.robot import load_robot
    from forestnav_ros.route.files import read_route

    atexit.register(gc.freeze)  # Collecting the libraries' objects on the way out takes over a tenth of a second.
    parameters = o.parameters(params, changes, steering_model, road_model, yolo_model, terrain_model)
    route = route or (Path(named).expanduser() if (named := parameters.waypoint_manager.route) else None)
    choices = Choices(image_topic, odometry_topic, imu_topic, fps, gps_topic, depth_topic=depth_topic)
    profile, followed = load_robot(robot) if robot else None, read_route(route) if route else None
    setup = run.Setup(profile, parameters, choices, compare, followed)
    workers = o.workers(jobs, scheduler)
    if len(inputs) == 1:
        summary = batch.replay_one(inputs[0], out, setup, workers)
    else:
        summary = batch.replay_all(inputs, out, setup, group_by, workers)
    runs = summary.get("runs", {"": summary}).values()
    o.log(dict.fromkeys(f"No {p['name']}: {p['why']}." for one in runs for p in one["parts"] if not p["runs"]))
    o.log(f"{one['input']}: {note}" for one in runs for note in one["notes"])
    if seen := [_row(one) for one in runs if one["frames"]]:
        o.print_table(("input", "frames", "GS", "TL", "TR", "GB", "road centre", "stopped", "agreement"), seen)
    if felt := [row for one in runs if one["terrain"] for row in _terrain_rows(one)]:
        print(end="\n" if seen else "")
        o.print_table(("input", "terrain", "seconds", "mean cost"), felt)
    _print_trials([one for one in runs if one["trial"]], summary.get("groups"))
    o.print_report(out)
    missed = [] if fail_under is None else [miss for one in runs if (miss := _miss(one, fail_under))]
    o.fail_on(summary.get("failed", []) + missed)


def _row(run: dict[str, Any]) -> tuple[object, ...]:
    agreement = " and ".join(f"{scores['accuracy']:.1%}" for scores in run["driver"]) or "-"
    road, stopped = f"{run['road_centre_share']:.0%}", sum(run["stops"].values())
    return run["input"], run["frames"], *run["actions"].values(), road, stopped, agreement


def _terrain_rows(run: dict[str, Any]) -> list[tuple[object, ...]]:
    classes = run["terrain"]["classes"].items()
    return [(run["input"], name, f"{own['seconds']:.0f}", f"{own['mean_cost']:.2f}") for name, own in classes]


def _print_trials(runs: list[dict[str, Any]], compared: dict[str, Any] | None) -> None:
    from forestnav_ros.field.statistics import MEASURES
    from forestnav_ros.field.wording import figure, significance, spread

    heads = [measure.title.lower() for measure in MEASURES.values()]
    if runs:
        print()
        rows = [
            (run["input"], run["trial"]["decisions"], *(figure(run["trial"][m], m) for m in MEASURES)) for run in runs
        ]
        o.print_table(("trial", "decisions", *heads), rows)
    if compared:
        print()
        rows = [
            (name, len(g["trials"]), *(spread(g[m], m) for m in MEASURES)) for name, g in compared["groups"].items()
        ]
        tests = [("Kruskal-Wallis", "", *map(significance, compared["tests"].values()))] if len(rows) > 1 else []
        o.print_table((compared["by"], "trials", *heads), rows + tests)
        o.log(compared["notes"])


def _miss(run: dict[str, Any], least: float) -> str | None:
    if not run["driver"]:
        return f"{run['input']} has no wheel motion to score against, so --fail-under cannot pass"
    agreement = run["driver"][0]["accuracy"]
    return f"{run['input']}: agreement {agreement:.3f} is under {least:g}" if agreement < least else None
