"""The record in a job's folder that lets a rerun skip the job."""

import json
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from forestnav_ros.files import write_whole
from forestnav_ros.workers.fingerprint import content

RECORD = ".finished.json"


def record(folder: Path, fingerprint: str, files: Iterable[Path], result: object = None) -> None:
    """Call it last. `files` are in `folder`; one that is missing must stay so."""
    written = {str(file.relative_to(folder)): content(file) for file in files}
    values = {"fingerprint": fingerprint, "files": written, "result": result}
    write_whole(folder / RECORD, json.dumps(values, default=to_jsonable_python))


def recall(folder: Path, fingerprint: str) -> dict[str, Any] | None:
    """The record, if it is of this very job and the job's files are still as it left them."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):  # A damaged record is none.
        values: dict[str, Any] = json.loads((folder / RECORD).read_bytes())
        same = values["fingerprint"] == fingerprint and "result" in values
        if same and all(content(folder / name) == written for name, written in values["files"].items()):
            return values
    return None


def note_skipped(done: int, total: int, what: str) -> None:
    if done:
        print(f"note: skipping {done} of {total} {what}, which an earlier run finished", file=sys.stderr)
