"""Sends jobs to a Dask cluster, and gives up when it cannot run them."""

import asyncio
import logging
import pickle
import secrets
import tempfile
import time
from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from distributed import Client, KilledWorker, Security, rpc

from forestnav_ros.workers.fingerprint import looks, software
from forestnav_ros.workers.processes import ClusterError, KilledError
from forestnav_ros.workers.remote import Origin, Task

PATIENCE_S = 10.0
"""For the scheduler to take a connection, and to have a first worker."""
RECOVERY_S = 60.0
"""For a worker to come back when all have gone, and for a scheduler that has fallen silent."""
POLL_S = 0.5
COMMAND = secrets.token_hex(8)
"""Tells this process's jobs from others'."""


def on_cluster(
    address: str, calls: Sequence[bytes], reads: Sequence[Path], writes: Path | None
) -> Generator[bytes, None, None]:
    """What each pickled call returns or raises, pickled, in order."""
    with ExitStack() as cleanup:
        client = _connect(address)
        cleanup.callback(_disconnect, client)
        probe = Path(cleanup.enter_context(tempfile.NamedTemporaryFile(dir=writes)).name) if writes else None
        origin = Origin(COMMAND, software(), Path.cwd(), {path: looks(path) for path in reads}, probe)
        # The scheduler sees only bytes and the standard library, so it need not have this package.
        tasks = [pickle.dumps(Task(origin, call)) for call in calls]
        futures = client.map(pickle.loads, tasks, key=f"forestnav-{secrets.token_hex(8)}")
        done, answers, watch = SimpleQueue[int](), dict[int, bytes](), _Watch(client, address)
        for number, future in enumerate(futures):
            future.add_done_callback(partial(lambda number, _: done.put(number), number))
        for wanted in range(len(futures)):
            while wanted not in answers:  # Each is fetched at once, so that it does not die with its worker.
                watch.check()
                try:
                    number = done.get(timeout=POLL_S)
                    answers[number] = _fetch(futures[number], address)
                    futures[number].release()
                except Empty:
                    pass
                except TimeoutError:
                    done.put(number)
            yield answers.pop(wanted)


def _connect(address: str) -> Any:
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # We name its failures ourselves.
    try:
        asyncio.run(asyncio.wait_for(_greet(address), PATIENCE_S))
        return Client(address, timeout=PATIENCE_S, set_as_default=False)
    except ValueError as error:
        raise ClusterError(f"--scheduler {address} should be as tcp://HOST:8786 ({error})") from error
    except Exception as error:  # Whatever else listens there can answer in any way.
        raise ClusterError(f"no Dask scheduler answers at {address}; is `dask scheduler` running there?") from error


async def _greet(address: str) -> None:
    """A client would wait for ever on a port that is open and silent, as a frozen scheduler's is."""
    async with rpc(address, connection_args=Security().get_connection_args("client")) as server:
        if (await server.identity())["type"] != "Scheduler":
            raise ConnectionError


def _disconnect(client: Any) -> None:
    """The scheduler then cancels what is left."""
    with suppress(OSError):
        client.close(timeout=PATIENCE_S)


def _fetch(future: Any, address: str) -> bytes:
    try:
        answer: bytes = future.result(timeout=PATIENCE_S)
    except KilledWorker:
        return pickle.dumps(KilledError("each of several Dask workers died while it had the same job"))
    except (ImportError, AttributeError) as error:
        raise ClusterError(f"a worker of {address} lacks this version of forestnav ({error}); install it") from error
    except CancelledError as error:
        raise ClusterError(f"the scheduler at {address} has gone, or has cancelled the jobs") from error
    return answer


class _Watch:
    """Dask itself would wait for ever."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address, self._checked = client, address, -POLL_S
        self._deadline = time.monotonic() + PATIENCE_S

    def check(self) -> None:
        if time.monotonic() < self._checked + POLL_S:
            return
        try:
            workers = self._client.sync(self._client.scheduler.ncores, callback_timeout=RECOVERY_S)
        except (OSError, AttributeError, RuntimeError) as error:  # A client that has lost it has no `scheduler`.
            raise ClusterError(f"the scheduler at {self._address} has gone, or no longer answers") from error
        self._checked = time.monotonic()
        if workers:
            self._deadline = self._checked + RECOVERY_S
        elif self._checked > self._deadline:
            raise ClusterError(f"the cluster has no workers; start some with `dask worker {self._address}`")
