"""Progress of long work, on standard error."""

import sys
import time
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from forestnav_ros.terminal import printable

if TYPE_CHECKING:
    from rich.progress import Progress

T = TypeVar("T")
LOG_EVERY_S = 15
_silent = False


def silence() -> None:
    """For a worker, whose parent shows the progress of the whole."""
    global _silent
    _silent = True


def track(items: Iterable[T], what: str, total: int | None) -> Iterator[T]:
    """A bar on a terminal; in a log file, a line now and then."""
    what = printable(what)
    if _silent:
        yield from items
        return
    if sys.stderr.isatty():
        yield from _with_bar(items, what, total)
        return
    logged = time.monotonic()
    for done, item in enumerate(items, 1):
        if time.monotonic() - logged > LOG_EVERY_S:
            print(f"{what}: {done} of {total or 'an unknown number'}", file=sys.stderr, flush=True)
            logged = time.monotonic()
        yield item


def _with_bar(items: Iterable[T], what: str, total: int | None) -> Iterator[T]:
    from rich.markup import escape

    bars = _bars()
    bar = bars.add_task(escape(what), total=total)
    bars.start()
    try:
        yield from bars.track(items, total, task_id=bar)
    finally:
        bars.remove_task(bar)
        if not bars.tasks:
            bars.stop()


@cache
def _bars() -> "Progress":
    """One display, so that a job's bar stands under its batch's."""
    from rich import console, progress

    return progress.Progress(console=console.Console(stderr=True), transient=True)
