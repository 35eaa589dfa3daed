"""Options and output that several commands share."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import BadParameter, Exit, Option

from forestnav_ros.errors import ForestnavError, SettingsError
from forestnav_ros.terminal import printable as printable

if TYPE_CHECKING:
    from forestnav_ros.parameters import Parameters
    from forestnav_ros.workers import Workers

MAX_SEEDS = 10_000

Out = Annotated[Path, Option(metavar="DIR", help="The folder to write.")]
Json = Annotated[bool, Option("--json", help="Print JSON and not a table.")]
RobotFile = Annotated[Path | None, Option(metavar="FILE", help="A robot profile, as config/robot.yaml.")]
ParamsFile = Annotated[Path | None, Option(metavar="FILE", help="A parameter file, as config/params.yaml.")]
Changes = Annotated[list[str] | None, Option("--set", metavar="NODE.NAME=VALUE", help="Sets one parameter.")]
SteeringModel = Annotated[Path | None, Option(metavar="FILE", help="A steering model in place of the shipped one.")]
RoadModel = Annotated[Path | None, Option(metavar="FILE", help="A road model in place of the shipped one.")]
YoloModel = Annotated[Path | None, Option(metavar="FILE", help="A YOLOv8-seg export to take the road mask from.")]
TerrainModel = Annotated[Path | None, Option(metavar="MODEL", help="From `terrain fit`, to name the ground with.")]
ImageTopic = Annotated[str | None, Option(metavar="TOPIC", help="Picks among a bag's cameras.")]
OdometryTopic = Annotated[str | None, Option(metavar="TOPIC", help="Picks among a bag's odometry topics.")]
ImuTopic = Annotated[str | None, Option(metavar="TOPIC", help="Picks among a bag's IMUs.")]
GpsTopic = Annotated[str | None, Option(metavar="TOPIC", help="Picks among a bag's GPS receivers.")]
Jobs = Annotated[int | None, Option(min=1, max=256, help="Cores to use. [default: all]")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster, as tcp://HOST:8786.")]


def assignments(words: Iterable[str] | None) -> dict[str, str]:
    """`name:=value` as in ROS, or `name=value`."""
    pairs = [word.partition("=") for word in words or ()]
    if wrong := [name for name, equals, _ in pairs if not equals]:
        raise SettingsError(f"{wrong[0]!r} should be NAME:=VALUE")
    return {name.removesuffix(":"): value for name, _, value in pairs}


def parameters(file: Path | None, changes: list[str] | None, *models: Path | None) -> "Parameters":
    """`models` are the steering, road, YOLO and terrain options, as far as the command has them."""
    from forestnav_ros.parameters import load_parameters

    names = ("steering_classifier.model", "road_centre.model", "road_centre.yolo_model", "terrain_feel.model")
    chosen = {name: str(model) for name, model in zip(names, models, strict=False) if model}
    return load_parameters(file).changed(assignments(changes) | chosen)


def seeds(text: str) -> range:
    match = re.fullmatch(r"\s*([0-9]{1,9})\s*(?:[-–]\s*([0-9]{1,9}))?\s*", text)
    chosen = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
    if not 0 < len(chosen) <= MAX_SEEDS:
        raise BadParameter(
            f"--seeds {text} should be as 0-29 or 7: rising, of up to nine digits, and at most {MAX_SEEDS} of them"
        )
    return chosen


def workers(jobs: int | None, scheduler: str | None) -> "Workers":
    if scheduler is None:
        return jobs
    if jobs:
        raise BadParameter("--jobs is for this machine, and a cluster runs a job on each of its threads; give one")
    if not scheduler.strip():
        raise BadParameter("--scheduler is empty; it should be as tcp://HOST:8786")
    with needing("the `cluster` extra", 'Run `pip install ".[cluster]"` in a checkout.'):
        from forestnav_ros.workers import Cluster, cluster  # noqa: F401
    return Cluster(scheduler.strip())


@contextmanager
def needing(what: str, remedy: str) -> Iterator[None]:
    """Around imports that only some installs have."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ForestnavError(f"this needs {what}, and {error.name} is not installed. {remedy}") from error


def print_table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    columns = (Column(Text(printable(head)), overflow="fold") for head in heads)
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)


def print_report(folder: Path) -> None:
    print(f"Report: {printable((folder / 'report.html').absolute())}")


def log(lines: Iterable[str], kind: str = "note") -> None:
    for line in lines:
        print(f"{kind}: {printable(line)}", file=sys.stderr)


def fail_on(errors: Sequence[str]) -> None:
    """Ends a command whose other inputs went well."""
    log(errors, "error")
    if errors:
        raise Exit(1)
