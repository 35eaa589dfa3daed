"""The `forestnav` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import os
import signal
import sys

import typer

from forestnav_ros import __version__
from forestnav_ros.cli import (
    calibrate,
    contour,
    doctor,
    inspect,
    label,
    predict,
    replay,
    route,
    rows,
    run,
    terrain,
    train,
    trial,
    whegs,
)
from forestnav_ros.errors import ForestnavError
from forestnav_ros.terminal import printable

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None, add_completion=False)
for command in (
    replay.replay,
    predict.predict,
    inspect.inspect,
    route.route,
    rows.rows,
    trial.trial,
    trial.simulate,
    run.run,
    doctor.doctor,
    label.label,
    train.evaluate,
):
    app.command()(command)
app.add_typer(train.app, name="train")
app.add_typer(terrain.app, name="terrain")
app.add_typer(contour.app, name="contour")
app.add_typer(whegs.app, name="whegs")
app.add_typer(calibrate.app, name="calibrate")


def _version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def _forestnav(version: bool = typer.Option(False, "--version", callback=_version, help="Print the version.")) -> None:
    """Forest navigation for a small rover with one webcam."""


def main() -> int:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # The matrices here are small, and idle threads spin.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")  # We name its failures ourselves.
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Unfinished output is then cleared away, as on Ctrl-C.
    try:
        app(prog_name="forestnav")
    except ForestnavError as error:
        print("error:", "\n".join(map(printable, str(error).strip().split("\n"))), file=sys.stderr)
        return error.exit_status
    except OSError as error:
        print(f"error: {printable(error.filename or 'input or output')}: {error.strerror or error}", file=sys.stderr)
    return 1
