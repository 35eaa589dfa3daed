"""Keeps each seed's run from the moment that it ends, so that no interruption or rerun repeats it."""

import shutil
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from forestnav_ros.drafts import DRAFT
from forestnav_ros.errors import InputError
from forestnav_ros.workers import Workers, in_parallel
from forestnav_ros.workers.fingerprint import digest
from forestnav_ros.workers.finished import note_skipped, recall, record

WAITING = ".waiting"
"""New runs wait here for the last one, so that an earlier trial stays whole until then."""
RunOnce = Callable[[Path, int], object]
"""Writes a folder named after the seed in the one that it is given, and returns what JSON can hold."""


class SeedStore:
    def __init__(self, out: Path, fingerprint: str, seeds: Sequence[int]) -> None:
        self._out, self._waiting = out, out / WAITING
        self._keys = {seed: digest(fingerprint, seed) for seed in seeds}
        self._records = {seed: recall(out / str(seed), key) for seed, key in self._keys.items()}
        self._new = {seed: self._waiting / key for seed, key in self._keys.items() if not self._records[seed]}
        self.kept = {out / str(seed) for seed in seeds if seed not in self._new}
        """The folders of an earlier trial that hold for this one."""

    def complete(self, run_once: RunOnce, what: str, jobs: Workers, reads: Sequence[Path]) -> list[Any]:
        """Runs the seeds that are missing. Returns every seed's result."""
        left = [(seed, folder) for seed, folder in self._new.items() if not recall(folder, folder.name)]
        note_skipped(len(self._keys) - len(left), len(self._keys), "seeds")
        for _, damaged in left:
            shutil.rmtree(damaged, ignore_errors=True)
        with tempfile.TemporaryDirectory(prefix=DRAFT, dir=self._out, ignore_cleanup_errors=True) as name:
            scratch = self._out / Path(name).name  # The same path as the user gave, for a cluster.
            list(in_parallel(partial(_run, run_once, scratch), left, what, jobs, reads, scratch))
        self._records |= {seed: recall(folder, folder.name) for seed, folder in self._new.items()}
        if not all(self._records.values()):
            raise InputError(f"some finished runs in {self._waiting} cannot be read; run the command again")
        return [found["result"] for found in self._records.values() if found]

    def move_to(self, draft: Path) -> None:
        for seed, folder in self._new.items():
            folder.rename(draft / str(seed))
        shutil.rmtree(self._waiting, ignore_errors=True)


def _run(run_once: RunOnce, scratch: Path, job: tuple[int, Path]) -> None:
    seed, target = job
    if target.exists():  # Its worker was killed before it could say so.
        return
    attempt = Path(tempfile.mkdtemp(dir=scratch))
    result, folder = run_once(attempt, seed), attempt / str(seed)
    record(folder, target.name, [path for path in folder.rglob("*") if path.is_file()], result)
    target.parent.mkdir(exist_ok=True)
    try:
        folder.rename(target)
    except OSError:
        if not target.exists():  # Else a worker that was taken for dead has finished it too.
            raise
