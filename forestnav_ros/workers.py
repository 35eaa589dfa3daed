"""Independent jobs on every core."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

import cv2

from forestnav_ros.errors import ForestnavError
from forestnav_ros.progress import track

T = TypeVar("T")
R = TypeVar("R")


def in_parallel(work: Callable[[T], R], items: Sequence[T], what: str, jobs: int | None) -> Iterator[R]:
    """The results in order. `work` is sent to fresh processes, since a forked one cannot use OpenGL."""
    jobs = min(jobs or len(os.sched_getaffinity(0)), len(items))
    if jobs <= 1:
        cv2.setNumThreads(1)
        yield from track(map(work, items), what, len(items))
        return
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _start_worker) as pool:
        try:
            yield from track(pool.map(work, items), what, len(items))
        except BrokenProcessPool as error:
            raise ForestnavError("a worker was killed, perhaps for want of memory; try fewer --jobs") from error
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            raise


def _start_worker() -> None:
    cv2.setNumThreads(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends it.
