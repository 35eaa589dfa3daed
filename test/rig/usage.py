"""What the rig's stack costs, and how late its commands are."""

import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

SLICE_S = 0.1
"""As with `docker run --cpus`."""


@dataclass(frozen=True)
class Usage:
    cpu_ms: float
    """For each frame that the camera took."""
    answered: float
    """The share of those that were decided on."""
    latencies: np.ndarray
    """Milliseconds from each of these being taken to its decision reaching another process."""
    pss_mb: float


def measure(rig, seconds, until=lambda: False, operated=True):
    processes, start, frames = rig.processes(), time.monotonic(), rig.world.webcam.frames
    before = _cpu(processes)
    rig.until(until, seconds, operated)
    spent, frames, end = _cpu(processes) - before, rig.world.webcam.frames - frames, time.monotonic()
    time.sleep(0.5)  # For the answers to the last frames.
    latencies, newest = [], start
    for heard in list(rig.decisions):
        if heard.frame and newest + 0.002 < heard.frame < end:
            newest = heard.frame
            latencies.append(1000 * (heard.time - heard.frame))
    pss = sum(process.memory_full_info().pss for process in processes) / 1e6
    return Usage(1000 * spent / frames, len(latencies) / frames, np.array(latencies), pss)


def _cpu(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes)


@contextmanager
def throttled(rig, share):
    """The stack, which must be on one core, is stopped for the rest of each slice."""
    processes, stop = rig.processes(), threading.Event()

    def throttle():
        while not stop.is_set():
            start = time.monotonic()
            time.sleep(share * SLICE_S)
            for process in processes:
                process.suspend()
            time.sleep((time.monotonic() - start) * (1 / share - 1))  # A late stop is paid back.
            for process in processes:
                process.resume()

    thread = threading.Thread(target=throttle)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
