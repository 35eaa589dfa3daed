"""A job as a Dask worker gets it: checked against the machine that sent it, and run in a process of its own."""

import os
import pickle
import socket
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

from forestnav_ros.workers.fingerprint import looks, software
from forestnav_ros.workers.processes import ClusterError, Pool

SHARE = "every machine needs the same shared files at the same paths"


@dataclass(frozen=True)
class Origin:
    command: str
    software: Mapping[str, str]
    folder: Path
    """The working directory."""
    files: Mapping[Path, str]
    """How each looks."""
    probe: Path | None
    """A new file in the folder that is written, which only a worker that shares that folder can see."""


@dataclass(frozen=True)
class Task:
    """Unpickling it runs it."""

    origin: Origin
    call: bytes

    def __reduce__(self) -> tuple[object, ...]:
        return _run, (self.origin.command, pickle.dumps(partial(_checked, self.origin, self.call)))


def _run(command: str, call: bytes) -> bytes:
    from distributed import get_worker

    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    return _pool(command).run(call, lambda: task.state == "cancelled")  # Dask leaves a cancelled task running.


@lru_cache(16)
def _pool(command: str) -> Pool:
    """Each command gets new processes, which read the code and the models afresh."""
    return Pool()


def _checked(origin: Origin, call: bytes) -> object:
    worker = f"the worker on {socket.gethostname()}"
    for name, theirs in origin.software.items():
        if (ours := software().get(name, theirs)) != theirs:
            raise ClusterError(f"{worker} has {name} {ours}, and this machine has {theirs}; install the same on both")
    with suppress(OSError):  # Absolute paths do without it, and others are missed below.
        os.chdir(origin.folder)
    if origin.probe and not os.access(origin.probe, os.W_OK):
        raise ClusterError(f"{worker} cannot see or write {origin.probe.parent}; {SHARE}")
    for path, expected in origin.files.items():
        if looks(path) != expected:
            raise ClusterError(f"{worker} cannot see {path}, or sees another version of it; {SHARE}")
    try:
        return pickle.loads(call)()
    except ModuleNotFoundError as error:
        raise ClusterError(f"{worker} lacks {error.name}; install the same extras of forestnav as here") from error
