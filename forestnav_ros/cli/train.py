import os
import re
import shlex
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option, Typer

from forestnav_ros.cli import options as o
from forestnav_ros.resources import resource

app = Typer(no_args_is_help=True, rich_markup_mode=None, help="Train a model, export it and score the exported file.")
GET_TRAIN = 'Run `pip install ".[train]"` in a checkout.'
SWEEP = ["128x96", "224x224", "128x128", "64x64", "32x32"]

Data = Annotated[list[Path], Argument(metavar="DATASET...")]
Test = Annotated[Path | None, Option(metavar="DATASET", help="Held-out data to score on.")]
Simulated = Annotated[
    list[Path] | None,
    Option(metavar="DATASET", help="From `forestnav simulate`, for half of each batch. May be repeated."),
]
Seed = Annotated[int, Option(min=0, max=2**31)]
Validation = Annotated[float, Option(min=0.01, max=0.5, help="The share of scenes kept for validation.")]
Pretrained = Annotated[bool, Option(help="Start from downloaded weights.")]
Credit = Annotated[str, Option(help="Who made the data, and its licence, for the model's card.")]


class SteeringArchitecture(StrEnum):
    DEFAULT = "default"
    DENSENET = "densenet-121"
    MOBILENET_V1 = "mobilenet-v1"
    MOBILENET_V2 = "mobilenet-v2"
    NASNET = "nasnet-mobile"


class RoadArchitecture(StrEnum):
    DEFAULT = "default"
    YOLO = "yolov8n-seg"


@app.callback()
def _before_torch() -> None:
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # Threads that spin are many times slower on busy cores.


@app.command()
def steering(
    data: Data,
    out: o.Out,
    test: Test = None,
    simulated: Simulated = None,
    fine_tune: Annotated[bool, Option("--fine-tune", help="Start from the shipped model.")] = False,
    start: Annotated[Path | None, Option(metavar="MODEL", help="Fine-tune an earlier model of your own.")] = None,
    study: Annotated[bool, Option("--study", help="The paper's study: every network and size, and 5 folds.")] = False,
    arch: Annotated[list[SteeringArchitecture] | None, Option(help="Give it once for each network.")] = None,
    size: Annotated[
        list[str] | None, Option(metavar="WxH", help="Give it once for each size. [default: 128x96]")
    ] = None,
    folds: Annotated[int | None, Option(min=1, max=20, help="Also cross-validate, at the first size.")] = None,
    epochs: Annotated[int, Option(min=1)] = 20,
    validation: Validation = 0.15,
    seed: Seed = 0,
    pretrained: Pretrained = True,
    credit: Credit = "",
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Train on data sets from `forestnav label`, folders named GS, TL, TR and GB, or photographs with masks."""
    sizes = [_size(text) for text in size or (SWEEP if study else SWEEP[:1])]
    names = arch or (list(SteeringArchitecture) if study else [SteeringArchitecture.DEFAULT])
    start = start or (resource("models/steering.tflite") if fine_tune else None)
    if start and (SteeringArchitecture.DEFAULT not in names or len(sizes) > 1):
        raise BadParameter("only the default network can be fine-tuned, and only at its own size")
    with o.needing("the `train` extra", GET_TRAIN):
        from forestnav_ros.training.job import Job
        from forestnav_ros.training.steering import DEFAULT, Recipe
        from forestnav_ros.training.study import run_study

    weights = start and start.with_suffix(".safetensors")
    recipes = [Recipe(name.value, s, weights if name == DEFAULT else None) for s in sizes for name in names]
    job = Job(data, test, out, epochs, seed, validation, pretrained, credit, _command(), simulated or ())
    _show(run_study(job, list(dict.fromkeys(recipes)), folds or (5 if study else 1), o.workers(jobs, scheduler)), out)


@app.command()
def road(
    data: Data,
    out: o.Out,
    test: Test = None,
    simulated: Simulated = None,
    arch: RoadArchitecture = RoadArchitecture.DEFAULT,
    epochs: Annotated[int, Option(min=1)] = 30,
    validation: Validation = 0.1,
    seed: Seed = 0,
    pretrained: Pretrained = True,
    credit: Credit = "",
) -> None:
    """Train on folders that hold images/, and either labels/ with masks or a VIA export with polygons."""
    if simulated and arch is RoadArchitecture.YOLO:
        raise BadParameter("only the default network trains on --simulated frames")
    with o.needing("the `train` extra", GET_TRAIN):
        from forestnav_ros.training.job import Job
        from forestnav_ros.training.road import train_road

    job = Job(data, test, out, epochs, seed, validation, pretrained, credit, _command(), simulated or ())
    _show(train_road(job, arch.value), out)


@app.command()
def rows(
    out: o.Out,
    fields: Annotated[int, Option(min=1, max=50_000, help="How many to generate. Each takes 130 kB of memory.")] = 3000,
    epochs: Annotated[int, Option(min=1)] = 10,
    scored: Annotated[int, Option(min=1, max=1000, help="Other fields to score on, straight and again curved.")] = 30,
    seed: Seed = 0,
) -> None:
    """Train the waypoint network of `forestnav rows` on generated fields."""
    with o.needing("the `train` extra", GET_TRAIN):
        from forestnav_ros.training.job import Job
        from forestnav_ros.training.rows import train_rows

    job = Job([], None, out, epochs, seed, 0.0, False, "the fields are generated by forestnav", _command())
    _show(train_rows(job, fields, scored), out)


def evaluate(
    models: Annotated[list[Path], Argument(metavar="MODEL...", help="Steering models, or road and YOLOv8 models.")],
    data: Annotated[Path, Option(metavar="DATASET", help="Any that `train` takes. All of it is scored.")],
    out: o.Out,
) -> None:
    """Score exported models side by side."""
    from forestnav_ros.training.evaluate import evaluate

    _show(evaluate(models, data, out), out)


def _size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,3})[x×]([0-9]{1,3})", text.lower())
    if not match or any(int(side) % 32 or not 32 <= int(side) <= 512 for side in match.groups()):
        raise BadParameter(f"--size {text} should be as 128x96, each side a multiple of 32 up to 512")
    return int(match[1]), int(match[2])


def _command() -> str:
    return shlex.join(["forestnav", *sys.argv[1:]])


def _show(summary: dict[str, Any], out: Path) -> None:
    from forestnav_ros.training.results import as_table

    heads, *rows = as_table({name: model["scores"] for name, model in summary["models"].items()})
    o.log(summary["notes"])
    o.print_table(heads, rows)
    o.print_report(out)
