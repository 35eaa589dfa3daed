from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from forestnav_ros.cli import options as o

Seeds = Annotated[str, Option(metavar="A-B", help="A world for each of these seeds, both included; or one seed.")]


class Method(StrEnum):
    OURS = "ours"
    PAPER = "paper"
    BLIND = "blind"


def trial(
    scenario: Annotated[
        str,
        Argument(
            help="trail, blocked-trail, short-trail, site-a, site-b, patchwork, three-points, plantation or hills."
        ),
    ],
    out: o.Out,
    seeds: Seeds = "0",
    pushed: Annotated[
        bool, Option("--pushed", help="The pushed platform, under the steering paper's protocol.")
    ] = False,
    method: Annotated[
        Method, Option(help="Or a baseline: the classifier's top action each cycle, which is pushed, or GPS alone.")
    ] = Method.OURS,
    bag: Annotated[bool, Option("--bag", help="Also write SEED/bag.")] = False,
    depth: Annotated[
        bool, Option("--depth", help="Give the rover a depth camera, as in hills, and write the bag with its images.")
    ] = False,
    video: Annotated[bool, Option("--video", help="Also write SEED/video.mp4.")] = False,
    width: Annotated[int, Option(min=64, max=1280, help="Of the camera's 4:3 picture.")] = 256,
    robot: o.RobotFile = None,
    params: o.ParamsFile = None,
    changes: o.Changes = None,
    steering_model: o.SteeringModel = None,
    road_model: o.RoadModel = None,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Drive simulated forests in a closed loop, and write a report."""
    from forestnav_ros.robot import load_robot
    from forestnav_ros.sim.settings import GET_SIM

    profile, parameters = load_robot(robot), o.parameters(params, changes, steering_model, road_model, None)
    if pushed or method is Method.PAPER:
        profile = profile.model_copy(update={"platform": "pushed"})
    if method is Method.BLIND and profile.platform == "pushed":
        raise BadParameter("the blind baseline is driven, not pushed")
    with o.needing("the `sim` extra", GET_SIM):
        from forestnav_ros.sim.trial import COLUMNS, Setup, trial

        setup = Setup(scenario.lower(), profile, parameters, method.value, width, bag or depth, depth, video)
        summary = trial(setup, o.seeds(seeds), out, o.workers(jobs, scheduler))
    columns = (*COLUMNS, *(["coverage"] if "coverage" in summary else []), "ending")
    o.print_table(columns, ([_cell(run[name]) for name in columns] for run in summary["runs"]))
    print(f"Simulated: {summary['succeeded']} of {len(summary['runs'])} runs reached the goal with no collision.")
    o.print_report(out)


def _cell(value: object) -> object:
    return "-" if value is None else f"{value:.2f}" if isinstance(value, float) else value


def simulate(
    out: o.Out,
    seeds: Seeds = "0-99",
    textures: Annotated[
        Path | None, Option(metavar="DIR", help="Photographs of ground and bark, with an index.csv.")
    ] = None,
    photos: Annotated[
        Path | None, Option(metavar="DATASET", help="Photographs with masks, to cut surfaces from.")
    ] = None,
    drive: Annotated[
        bool, Option("--drive", help="Let the models drive, and keep frames of where they get to.")
    ] = False,
    steering_model: o.SteeringModel = None,
    road_model: o.RoadModel = None,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Make a data set of simulated frames for `train steering` and `train road`."""
    from forestnav_ros.sim.settings import GET_SIM

    learner = o.parameters(None, None, steering_model, road_model, None) if drive else None
    with o.needing("the `sim` extra", GET_SIM):
        from forestnav_ros.training.sim_frames import Source, simulate

        summary = simulate(Source(textures, photos, learner), o.seeds(seeds), out, o.workers(jobs, scheduler))
    o.print_table(("action", "frames"), sorted(summary["actions"].items()))
