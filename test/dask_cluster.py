"""A real Dask scheduler and workers, as processes on loopback, and jobs that misbehave on them."""

import json
import os
import signal
import subprocess
import sys
import sysconfig
import time
from contextlib import suppress
from pathlib import Path

TESTS = Path(__file__).resolve().parent
LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
IDLE = {
    "DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL": "1s",
    "DASK_DISTRIBUTED__ADMIN__SYSTEM_MONITOR__INTERVAL": "60s",
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
    "DASK_DISTRIBUTED__SCHEDULER__HTTP__ROUTES": "[]",
    "DASK_DISTRIBUTED__WORKER__HTTP__ROUTES": "[]",
}


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


class DaskCluster:
    def __init__(self, folder):
        self.folder, self.workers, self._started = folder, [], []
        file = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", file, bare=True)
        until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def add_worker(self, *words, bare=False):
        """A `bare` one has Dask, and not this package."""
        self.workers.append(self._start("worker", self.address, "--memory-limit", "0", *words, bare=bare))
        log = self.folder / f"{len(self._started)}.log"
        until(lambda: "Registered to" in log.read_text())
        return self.workers[-1]

    def kill(self, process):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        self.workers = [worker for worker in self.workers if worker is not process]

    def close(self):
        for process in self._started:
            self.kill(process)

    def _start(self, *words, bare):
        path = sysconfig.get_path("purelib") if bare else f"{TESTS}:{TESTS.parent}"
        environment = {**os.environ, **IDLE, "PYTHONPATH": path, "DASK_TEMPORARY_DIRECTORY": str(self.folder)}
        command = [sys.executable, *["-S"] * bare, "-m", "dask", *words, *LOOPBACK]
        with (self.folder / f"{len(self._started) + 1}.log").open("w") as log:
            started = subprocess.Popen(command, cwd=self.folder, env=environment, stderr=log, start_new_session=True)
        self._started.append(started)
        return started


def double(folder, item):
    """But its process dies on "once" the first time, and on "always" every time."""
    with (folder / item).open("a") as tries:
        tries.write("x")
    if item == "always" or (item == "once" and (folder / item).read_text() == "x"):
        os.kill(os.getpid(), signal.SIGKILL)
    return 2 * item


def linger(file):
    """Notes its process, and never ends. With no file, it fails once the other has begun."""
    if file.name == "fail":
        until(file.with_name("pid").exists)
        raise ValueError("the job's own error")
    file.with_name("draft").write_text(str(os.getpid()))
    file.with_name("draft").rename(file)
    time.sleep(600)
