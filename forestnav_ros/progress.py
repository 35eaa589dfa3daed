"""Progress of long work, on standard error."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
LOG_EVERY_S = 15
_silent = False


def silence() -> None:
    """For a worker, whose parent shows the progress of the whole."""
    global _silent
    _silent = True


def track(items: Iterable[T], what: str, total: int | None) -> Iterator[T]:
    """A bar on a terminal; in a log file, a line now and then."""
    if _silent:
        yield from items
        return
    if sys.stderr.isatty():
        from rich import console, progress

        yield from progress.track(items, what, total, console=console.Console(stderr=True), transient=True)
        return
    logged = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - logged > LOG_EVERY_S:
            print(f"{what}: {done} of {total or 'an unknown number'}", file=sys.stderr, flush=True)
            logged = time.monotonic()
        yield item
