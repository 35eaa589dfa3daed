"""Run folders. One takes the place of nothing but an earlier run of the same command, and only once it is whole."""

import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from forestnav_ros import __version__
from forestnav_ros.drafts import DRAFT, drafting
from forestnav_ros.errors import InputError
from forestnav_ros.files import write_whole

FORMAT_VERSION = 1
SUMMARY = "summary.json"


def read_summary(folder: Path) -> dict[str, Any]:
    """Empty unless forestnav wrote the folder."""
    with suppress(OSError, ValueError, RecursionError):
        summary = json.loads((folder / SUMMARY).read_bytes())
        if isinstance(summary, dict) and "forestnav" in summary and isinstance(summary.get("format", 1), int):
            return summary
    return {}


def check_version(folder: Path) -> None:
    if (version := read_summary(folder).get("format", 1)) > FORMAT_VERSION:
        raise InputError(f"{folder} has format {version}, and this forestnav writes {FORMAT_VERSION}; upgrade it")


def check_release(folder: Path) -> None:
    """Before going on with the work in a folder, which another release might have done otherwise."""
    if (release := read_summary(folder).get("forestnav", __version__)) != __version__:
        raise InputError(f"{folder} is from forestnav {release}, and this is {__version__}; choose another --out")


def write_summary(folder: Path, command: str, figures: Mapping[str, object]) -> dict[str, Any]:
    summary = {"format": FORMAT_VERSION, "forestnav": __version__, "command": command, **figures}
    write_whole(folder / SUMMARY, json.dumps(summary, indent=2) + "\n")
    return summary


@contextmanager
def run_folder(out: Path, command: str, names: Sequence[str]) -> Iterator[Path]:
    """Yields a draft folder for the summary and `names`, which move into `out` in that order if the block ends well."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file; --out names a folder")
    taken = [name for name in (*names, SUMMARY) if (out / name).exists()]
    if taken and read_summary(out).get("command") != command:
        raise InputError(f"{out / taken[0]} is not from an earlier `forestnav {command}`; choose another --out")
    check_version(out)
    # The summary goes first: it marks the folder as ours, so a move that is cut short can be run again.
    with drafting(out, [SUMMARY, *names]) as draft:
        yield draft


def clear_drafts(folder: Path) -> None:
    """That killed processes have left. The folder goes too, if it held nothing else."""
    for draft in folder.glob(f"{DRAFT}*"):
        shutil.rmtree(draft, ignore_errors=True)
        with suppress(OSError):
            folder.rmdir()


def distinct(names: Sequence[str]) -> list[str]:
    """Repeats get -2, -3 and so on. Letter case does not tell names apart, as on some file systems."""
    taken, counts, result = {name.lower() for name in names}, dict[str, int](), []
    for name in names:
        key, unique = name.lower(), name
        while key in counts and unique.lower() in taken:
            counts[key] += 1
            unique = f"{name}-{counts[key]}"
        counts.setdefault(key, 1)
        taken.add(unique.lower())
        result.append(unique)
    return result
