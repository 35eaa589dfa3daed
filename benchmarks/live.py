"""The `field` mode through real nodes, at 640x480 and 30 frames/s on one core. Exits non-zero on a miss.

Usage: python benchmarks/live.py TRAINING_PYTHON

TRAINING_PYTHON has the `train` extra, and times the papers' networks on the same core, in turns with the stack. The
simulator, which stands in for the devices, takes another core. It takes about twelve minutes.
"""

import json
import math
import os
import subprocess
import sys
from pathlib import Path
from statistics import median

import numpy as np
import on_the_rig  # noqa: F401
from rig import Rig
from rig.usage import Usage, measure, throttled
from rig.webcam import FPS, SIZE
from verdicts import Verdicts

from forestnav_ros.pilot.settings import PilotSettings
from forestnav_ros.sim.judge import REACHED_WITHIN, time_limit

*OTHER_CORES, CORE = sorted(os.sched_getaffinity(0))
PINNED = ("taskset", "--cpu-list", str(CORE))
WORLDS, SECONDS = (("trail", 0), ("site-a", 0), ("site-b", 0)), 30
FRAME_MS, SHARE = 1000 / FPS, 0.2


def papers_ms(python: str) -> float:
    command = [*PINNED, python, Path(__file__).with_name("speed.py"), "--papers"]
    return sum(json.loads(subprocess.run(command, check=True, capture_output=True).stdout.splitlines()[-1]))


def drive(scenario: str, seed: int, *arguments: str) -> Usage:
    with Rig(scenario, seed, *arguments, width=SIZE[0], prefix=PINNED) as rig:
        assert rig.until(rig.is_driving), "".join(rig.log)
        return measure(rig, SECONDS)


def drive_slowly() -> tuple[Usage, bool]:
    """Returns also whether it reached the goal with no collision. Once armed, it is left alone."""
    with Rig("trail", 0, width=SIZE[0], prefix=PINNED) as rig:
        assert rig.until(rig.is_driving), "".join(rig.log)
        simulator = rig.world.simulator
        limit = time_limit(simulator.world, simulator.robot, simulator.robot.limits.speed)
        with throttled(rig, SHARE):
            usage = measure(rig, limit, lambda: rig.figures["waypoint_manager"]["state"] == "finished", operated=False)
        near = math.dist(simulator.physics.position[:2], simulator.world.goal) < REACHED_WITHIN
        print(f"with a fifth of a core, it drove for {simulator.time:.0f} s")
        return usage, near and not simulator.physics.collisions


def main(python: str) -> bool:
    os.sched_setaffinity(0, OTHER_CORES)
    check, runs, papers = Verdicts(), [], []
    for world in WORLDS:
        papers.append(papers_ms(python))
        runs.append(drive(*world))
    ours, theirs = float(np.mean([run.cpu_ms for run in runs])), median(papers)
    each = ", ".join(f"{run.cpu_ms:.1f}" for run in runs)
    check(f"CPU a frame: {ours:.1f} ms ({each}) against {theirs:.1f} ms, {theirs / ours:.1f}x", theirs / ours >= 10)
    latencies, answered = np.concatenate([run.latencies for run in runs]), min(run.answered for run in runs)
    middle, late = np.percentile(latencies, [50, 99])
    check(f"frames answered: {answered:.1%}", answered >= 0.99)
    check(f"frame to command: {middle:.1f} ms; 99% within {late:.1f} ms", late <= FRAME_MS)
    check(f"memory in one process: {(pss := max(run.pss_mb for run in runs)):.0f} MB", pss <= 300)

    apart = drive(*WORLDS[0], "one_process:=false")
    check(f"memory as separate processes: {apart.pss_mb:.0f} MB", apart.pss_mb < 1000)
    print(f"  {apart.cpu_ms:.1f} ms of CPU a frame; 99% within {np.percentile(apart.latencies, 99):.1f} ms")

    slow, arrived = drive_slowly()
    first, last = (np.percentile(part, 99) for part in np.array_split(slow.latencies, 3)[::2])
    print(f"  it took {slow.cpu_ms / FRAME_MS:.0%}, and answered {slow.answered:.0%} of frames")
    check(
        f"  99% within {first:.0f} ms in the first third, and {last:.0f} ms in the last",
        max(first, last) < 1000 * PilotSettings().timeout,
    )
    check("  it finishes the trail with no collision", arrived)
    return check.all_met


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1]))
