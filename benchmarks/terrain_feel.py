"""Terrain by feel: its speed beside hmmlearn's, new ground, poorer sensors, and the cost in the simulator.

Usage: python benchmarks/terrain_feel.py [speed] [new] [sensors] [cost]
"""

import math
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from hmmlearn.hmm import GaussianHMM

from forestnav_ros.replay.bag_recording import BagRecording
from forestnav_ros.replay.recording import Choices, Event
from forestnav_ros.replay.terrain_drives import labelled_bags
from forestnav_ros.robot import Robot
from forestnav_ros.tables import read_table
from forestnav_ros.terrain.feel.feel import Feel
from forestnav_ros.terrain.feel.filter import SWITCH, Filter
from forestnav_ros.terrain.feel.model import Model
from forestnav_ros.terrain.feel.window import HOP_S, Window, Windows
from forestnav_ros.terrain.felt import UNKNOWN
from forestnav_ros.terrain.fitting.discover import discover
from forestnav_ros.terrain.fitting.learn import DISCOVERED_MARGIN, LABELLED_MARGIN, learn
from forestnav_ros.terrain.fitting.samples import Samples
from forestnav_ros.vision.body import Imu

DATA = Path(__file__).resolve().parents[2] / "shared/data/terrain"
TEST, SETTLE_S = DATA / "test/traverse", 2.0


@cache
def read(bag: Path, every: int = 1, wheels: bool = True) -> list[Event]:
    """With only one in `every` of the IMU's readings."""
    if every > 1 or not wheels:
        dropped = {at for number, at in enumerate(t for t, r in read(bag) if isinstance(r, Imu)) if number % every}
        return [(at, r) for at, r in read(bag) if (at not in dropped if isinstance(r, Imu) else wheels)]
    with closing(BagRecording(bag, Choices())) as recording:
        return list(recording.events())


def cut(events: Iterable[Event]) -> list[Window]:
    windows = Windows(Robot())
    return [window for at, reading in events if (window := windows.feed(reading, at)) and window.moving]


@cache
def training_runs(every: int, wheels: bool) -> list[tuple[str, list[Window]]]:
    return [(name, cut(read(bag, every, wheels))) for bag, name in labelled_bags(DATA / "train").items()]


def labelled(runs: Sequence[tuple[str, list[Window]]]) -> Model:
    names = sorted({name for name, _ in runs})
    numbers = np.repeat(np.arange(len(runs)), [len(windows) for _, windows in runs])
    labels = np.array([names.index(name) for name, _ in runs])[numbers]
    samples = Samples([window for _, windows in runs for window in windows], numbers)
    return learn(samples, labels, names, Robot(), 0, LABELLED_MARGIN)


def unlabelled(windows: list[Window]) -> Model:
    samples = Samples(windows, np.zeros(len(windows), int))
    labels, _ = discover(samples)
    return learn(samples, labels, [str(n) for n in range(labels.max() + 1)], Robot(), 0, DISCOVERED_MARGIN)


def judged(model: Model, events: list[Event]) -> list[tuple[str, str]]:
    """The truth and the answer, once a second."""
    feel = Feel(Robot(), model)
    times, answers = zip(*((at, felt.terrain) for at, r in events if (felt := feel.feed(r, at))), strict=True)
    return [
        (piece["terrain"], answers[latest])
        for _, piece in read_table(TEST.with_suffix(".csv"), ["start", "end", "terrain"])
        for latest in np.searchsorted(times, np.arange(float(piece["start"]) + SETTLE_S, float(piece["end"])), "right")
        - 1
    ]


def microseconds(work: Callable[[Window], object], windows: list[Window]) -> float:
    started = time.process_time()
    for window in windows:
        work(window)
    return 1e6 * (time.process_time() - started) / len(windows)


def speed() -> None:
    """The peer filters exactly: a window at a time, from its last belief. It does not look for new ground."""
    runs, events = training_runs(1, True), read(TEST)
    model, windows = labelled(runs), cut(events)
    tables = [np.array([w.features for name, run in runs if name == own for w in run]) for own in model.classes]
    peer = GaussianHMM(count := len(tables), "diag")
    peer.means_, peer.covars_ = (np.array([figure(table, axis=0) for table in tables]) for figure in (np.mean, np.var))
    peer.startprob_, peer.transmat_ = np.full(count, 1 / count), (1 - SWITCH) * np.eye(count) + SWITCH / count

    def theirs(window: Window) -> None:
        peer.startprob_ = peer.predict_proba(window.features[None])[0] @ peer.transmat_

    steps = (Filter(model).step, theirs)
    ours, peers = np.min([[microseconds(step, windows) for step in steps] for _ in range(3)], axis=0)
    print(f"a step of the filter: {ours:.0f} µs; hmmlearn's: {peers:.0f} µs; {peers / ours:.1f} times as fast")
    feel, started = Feel(Robot(), model), time.process_time()
    for at, reading in events:
        feel.feed(reading, at)
    print(f"all of it: {1e6 * (time.process_time() - started) / len(events):.1f} µs a reading")


def new() -> None:
    runs = training_runs(1, True)
    for left_out in ["nothing", *sorted({name for name, _ in runs})]:
        pairs = judged(labelled([run for run in runs if run[0] != left_out]), read(TEST))
        on_it, elsewhere = ([a == UNKNOWN for truth, a in pairs if (truth == left_out) == on] for on in (True, False))
        share = f"{np.mean(on_it):.0%}" if on_it else "-"
        print(f"{left_out} left out: unknown on {share} of it, and on {np.mean(elsewhere):.1%} of the rest")


def sensors() -> None:
    for title, every, wheels, minutes in (("50 Hz", 2, True, 8), ("50 Hz", 2, True, 60), ("IMU alone", 1, False, 60)):
        test = read(TEST, every, wheels)
        model = unlabelled(cut(read(DATA / "unlabelled/traverse", every, wheels))[: round(minutes * 60 / HOP_S)])
        pairs = judged(model, test)
        right = sum(max(Counter(t for t, a in pairs if a == name).values(), default=0) for name in model.classes)
        print(f"{title}, at most {minutes} minutes, no labels: {right / len(pairs):.3f}, {len(model.classes)} classes")
        if minutes == 60:
            pairs = judged(labelled(training_runs(every, wheels)), test)
            print(f"{title}, with labels: {np.mean([truth == answer for truth, answer in pairs]):.3f}")


def cost() -> None:
    """To the goal and back with the trees gone, at speeds that change every few seconds, with turns on the spot."""
    from forestnav_ros.sim.land import Ground
    from forestnav_ros.sim.physics import Physics
    from forestnav_ros.sim.simulator import TICKS_PER_S, Simulator

    costs = defaultdict(list)
    for scenario, seed in [("patchwork", 500100 + n) for n in range(5)] + [("site-b", 500105), ("trail", 500106)]:
        simulator, feel, rng = Simulator(scenario, seed, Robot()), Feel(Robot()), np.random.default_rng(seed)
        cleared = replace(simulator.world, obstacles=simulator.world.obstacles[:0])
        simulator.physics = Physics(cleared, Robot(), rng)
        goal, command, under = np.array(simulator.world.goal), np.zeros(2), []
        for tick in range(200 * TICKS_PER_S):
            pose = simulator.physics.pose
            if tick % (3 * TICKS_PER_S) == 0:
                pace = rng.choice([0, 0.1, 0.2, 0.3, 0.5, 0.5])
            if math.dist(goal, (pose.x, pose.y)) < 2:
                goal = simulator.world.goal - goal
            ahead, left = pose.to_base(goal)
            turn = np.clip(1.5 * math.atan2(left, ahead), -1, 1) if pace else 0.6
            command += np.clip((pace, turn) - command, (-0.075, -0.15), (0.025, 0.15))
            simulator.command(*command)
            under.append(Ground(int(simulator.world.land.ground(np.array([pose.x, pose.y])))).name.lower())
            for reading in simulator.tick():
                if (felt := feel.feed(reading, simulator.time)) and felt.moving and len(set(under[-TICKS_PER_S:])) == 1:
                    costs[under[-1] + " on an 8° slope" * (scenario == "site-b")].append(felt.cost)
    for ground, own in costs.items():
        shares = f"{np.mean(np.less(own, 0.25)):.0%} under 0.25, {np.mean(np.greater(own, 0.5)):.0%} over 0.5"
        print(f"{ground}: median {np.median(own):.2f}, {shares}, of {len(own)} answers")


if __name__ == "__main__":
    for part in (speed, new, sensors, cost):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
