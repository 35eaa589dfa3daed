"""Work that frees Python's lock, such as a network or a codec, done ahead of the loop that needs its results."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import TypeVar

from forestnav_ros.workers.processes import core_count, use_one_thread

T = TypeVar("T")
R = TypeVar("R")
MOST_THREADS = 4
"""More would only wait for the loop's own Python."""


def thread_count(jobs: int | None, shares: int = 1) -> int:
    """For each of the processes that share the cores."""
    return min(core_count(jobs) // (shares or 1), MOST_THREADS) or 1


def ahead(workers: Sequence[Callable[[T], R]], items: Iterable[T]) -> Generator[tuple[T, R], None, None]:
    """Each item with its result, in order. A worker has one item at a time, so it need not be thread-safe."""
    idle, pending = SimpleQueue[Callable[[T], R]](), deque[tuple[T, Future[R]]]()
    use_one_thread()  # OpenCV's own would only compete with ours.
    for worker in workers:
        idle.put(worker)

    def work(item: T) -> R:
        worker = idle.get()
        try:
            return worker(item)
        finally:
            idle.put(worker)

    with ThreadPoolExecutor(len(workers)) as threads:
        for item in items:
            pending.append((item, threads.submit(work, item)))
            if len(pending) > 2 * len(workers):
                done, result = pending.popleft()
                yield done, result.result()
        yield from ((done, result.result()) for done, result in pending)
