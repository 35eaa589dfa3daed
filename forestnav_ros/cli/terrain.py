from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from forestnav_ros.cli import options as o
from forestnav_ros.errors import InputError

if TYPE_CHECKING:
    from forestnav_ros.terrain.feel.model import Model

app = Typer(no_args_is_help=True, help="Learn terrain by feel, and name what was learned.")
ModelFolder = Annotated[Path, Argument(metavar="MODEL", help="What `terrain fit` wrote.")]


@app.command()
def fit(
    out: Annotated[Path, Option(metavar="MODEL", help="The folder to write, with the model and its report.")],
    bags: Annotated[list[Path] | None, Argument(metavar="[BAG]...", help="Drives with an IMU, and no labels.")] = None,
    labelled: Annotated[Path | None, Option(metavar="DIR", help="Has a subfolder of bags for each terrain.")] = None,
    robot: o.RobotFile = None,
    params: o.ParamsFile = None,
    changes: o.Changes = None,
    imu_topic: o.ImuTopic = None,
    odometry_topic: o.OdometryTopic = None,
    image_topic: o.ImageTopic = None,
) -> None:
    """Learn how each ground feels, with labels or without."""
    if bool(bags) == bool(labelled):
        raise InputError("give either bags, or --labelled with a folder that has a subfolder for each terrain")
    from forestnav_ros.replay import terrain_fit
    from forestnav_ros.replay.recording import Choices
    from forestnav_ros.replay.terrain_drives import labelled_bags
    from forestnav_ros.robot import load_robot

    found = labelled_bags(labelled) if labelled else {}
    job = terrain_fit.Job(
        bags=list(found or {bag.resolve(): bag for bag in bags or ()}.values()),
        labels=list(found.values()) or None,
        robot=load_robot(robot) if robot else None,
        choices=Choices(image_topic, odometry_topic, imu_topic),
        weight_current=o.parameters(params, changes).terrain_feel.weight_current,
    )
    model, notes = terrain_fit.fit(job, out)
    o.log(notes)
    _print_classes(model)
    o.print_report(out)


@app.command()
def name(
    model: ModelFolder,
    names: Annotated[list[str], Argument(metavar="OLD=NEW...", help="As class_1=gravel.")],
) -> None:
    """Name a model's classes. Those that get the same name are merged."""
    from forestnav_ros.replay.terrain_folder import rename

    pairs = [word.partition("=") for word in names]
    if wrong := [old for old, equals, _ in pairs if not equals]:
        raise InputError(f"{wrong[0]!r} should be OLD=NEW")
    if len(changes := {old: new for old, _, new in pairs}) < len(pairs):
        raise InputError("a class is named twice")
    _print_classes(rename(model, changes))


@app.command()
def merge(
    model: ModelFolder,
    classes: Annotated[list[str], Argument(metavar="CLASS CLASS...", help="Those that are the same ground.")],
    into: Annotated[str | None, Option(metavar="NAME", help="Their name; without it, that of the first.")] = None,
) -> None:
    """Make one class of several."""
    from forestnav_ros.replay.terrain_folder import rename

    if len(set(classes)) < 2:
        raise InputError("merging takes two classes or more")
    _print_classes(rename(model, dict.fromkeys(classes, classes[0] if into is None else into)))


def _print_classes(model: "Model") -> None:
    figures = ("cost", "roughness", "slip", "effort")
    rows = [
        (name, f"{sum(state.seconds for state in states):.0f}", *(f"{model.figure(name, f):.2f}" for f in figures))
        for name, states in model.classes.items()
    ]
    o.print_table(("class", "seconds", *figures), rows)
