"""Independent jobs, on every core or on a Dask cluster."""

import pickle
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Event
from typing import TypeVar

from forestnav_ros.progress import track
from forestnav_ros.workers.processes import ClusterError, Pool, core_count, use_one_thread

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True)
class Cluster:
    scheduler: str


Workers = int | Cluster | None
"""So many processes on this machine, a cluster, or None for a process on each core."""


def in_parallel(
    work: Callable[[T], R],
    items: Sequence[T],
    what: str,
    jobs: Workers,
    reads: Sequence[Path] = (),
    writes: Path | None = None,
) -> Iterator[R]:
    """The results in order, up to the first error. An item whose worker is killed is run again, so `work` must
    bear that. A cluster's workers must see the files in `reads`, and the folder `writes`, as this process does.
    """
    if not isinstance(jobs, Cluster) and min(core_count(jobs), len(items)) <= 1:
        use_one_thread()
        yield from track(map(work, items), what, len(items))
        return
    with closing(outcomes(work, items, what, jobs, reads, writes)) as results:
        for result in results:
            if isinstance(result, Exception):
                raise result
            yield result


def outcomes(
    work: Callable[[T], R],
    items: Sequence[T],
    what: str,
    jobs: Workers,
    reads: Sequence[Path] = (),
    writes: Path | None = None,
) -> Generator[R | Exception, None, None]:
    """As `in_parallel`, but an item's error is its result. None runs in this process, so even a crash ends no more."""
    if not items:
        return
    calls = [pickle.dumps(partial(work, item)) for item in items]
    if isinstance(jobs, Cluster):
        from forestnav_ros.workers.cluster import on_cluster

        answers = on_cluster(jobs.scheduler, calls, reads, writes)
    else:
        answers = _on_this_machine(calls, core_count(jobs))
    with closing(answers):
        for answer in track(answers, what, len(items)):
            if isinstance(result := pickle.loads(answer), ClusterError):
                raise result
            yield result


def _on_this_machine(calls: Sequence[bytes], jobs: int) -> Generator[bytes, None, None]:
    unwanted = Event()
    with closing(Pool()) as pool, ThreadPoolExecutor(jobs) as threads:
        try:
            yield from threads.map(partial(pool.run, unwanted=unwanted.is_set), calls)
        finally:
            unwanted.set()
