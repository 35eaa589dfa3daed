"""The processes that jobs run in, here and under a Dask worker alike.

Threads would share OpenGL's context and PyTorch's random numbers, and a forked process cannot use OpenGL, so each is
spawned. Pickles pass only between these processes; none is stored.
"""

import multiprocessing
import os
import pickle
import signal
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from queue import Empty, SimpleQueue
from threading import Thread

from forestnav_ros import progress
from forestnav_ros.errors import ForestnavError

ATTEMPTS = 3
IDLE_S, POLL_S, EXIT_S = 60, 0.1, 5


class KilledError(ForestnavError):
    """A job's process ended each time that the job was tried."""


class ClusterError(ForestnavError):
    """A cluster cannot be reached, or cannot run any job as this machine would."""


class Pool:
    """It grows to as many processes as threads call `run` at once."""

    def __init__(self) -> None:
        self._idle = SimpleQueue["_Process"]()

    def run(self, call: bytes, unwanted: Callable[[], bool]) -> bytes:
        """What the pickled call returns or raises, pickled."""
        for _ in range(ATTEMPTS):
            if unwanted():
                break
            process = self._take() or _Process()
            if answer := process.run(call, unwanted):
                self._idle.put(process)
                return answer
        remedy = "it may have crashed, or have run out of memory, which fewer jobs at once would cure"
        return pickle.dumps(KilledError(f"a worker died on the same job {ATTEMPTS} times; {remedy}"))

    def close(self) -> None:
        for process in iter(self._take, None):
            process.end(EXIT_S)

    def _take(self) -> "_Process | None":
        with suppress(Empty):
            while not (process := self._idle.get_nowait()).is_alive():
                process.end(0)
            return process
        return None


class _Process:
    def __init__(self) -> None:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        multiprocessing.current_process().daemon = False  # A Dask worker is one, and a daemon may start no process.
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()

    def is_alive(self) -> bool:
        return self._process.is_alive()

    def run(self, call: bytes, unwanted: Callable[[], bool]) -> bytes | None:
        """None once the process has ended."""
        with suppress(EOFError, OSError):
            self._pipe.send_bytes(call)
            while not unwanted():
                if self._pipe.poll(POLL_S):
                    return self._pipe.recv_bytes()
        self.end(0)
        return None

    def end(self, patience: float) -> None:
        self._pipe.close()
        self._process.join(patience)
        self._process.kill()
        self._process.join()


def core_count(jobs: int | None) -> int:
    """As many as were asked for, or else all that this process may use."""
    return jobs or len(os.sched_getaffinity(0))


def use_one_thread() -> None:
    import cv2  # A Dask worker's own process has no use for it.

    cv2.setNumThreads(1)


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends it.
    Thread(target=_end_with_parent, daemon=True).start()
    progress.silence()
    with suppress(EOFError, ConnectionError):
        while pipe.poll(IDLE_S):
            pipe.send_bytes(_answer(pipe.recv_bytes()))


def _end_with_parent() -> None:
    """Else it would go on writing beside the process that has taken its job over."""
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _answer(call: bytes) -> bytes:
    try:
        use_one_thread()
        return pickle.dumps(pickle.loads(call)())
    except Exception as error:
        error.add_note(f"In a worker:\n{traceback.format_exc()}")
        with suppress(Exception):  # Not every library's errors survive the trip.
            pickle.loads(answer := pickle.dumps(error))
            return answer
        return pickle.dumps(RuntimeError(traceback.format_exc()))
