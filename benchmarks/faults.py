"""Seeded faults, done to the real nodes while they drive a simulated rover. Exits non-zero if any is met badly.

Usage: python benchmarks/faults.py [COUNT [FIRST_SEED [WORDS]]]

With WORDS, only faults that have them in their name. 200 take about 25 minutes. The disk that is filled is a tmpfs
of the stack's own, so `unshare` must be allowed to make user namespaces.
"""

import itertools
import random
import sys
import time
from collections import defaultdict
from collections.abc import Iterator

import on_the_rig  # noqa: F401
from rig import SMALL_DISK, Rig
from rig.faults import OF_NODES, OF_ONE_PROCESS, OF_THE_WORLD, Fault, Verdict, suffer

KINDS = [(False, fault) for fault in OF_NODES + OF_THE_WORLD] + [(True, f) for f in OF_ONE_PROCESS + OF_THE_WORLD]
"""Whether the nodes share one process, and the fault."""
PER_WORLD = 12


def drawn(count: int, seed: int, words: str) -> list[tuple[bool, Fault]]:
    """Every kind in turn, in an order that the seed shuffles."""
    kinds, rng = [kind for kind in KINDS if words in kind[1].name], random.Random(seed)
    rounds = itertools.chain.from_iterable(rng.sample(kinds, len(kinds)) for _ in itertools.count())
    return list(itertools.islice(rounds, count))


def in_one_world(faults: list[Fault], one_process: bool, seed: int) -> Iterator[tuple[Fault, Verdict]]:
    """Takes faults off the list for as long as the rover has road left."""
    rng, arguments = random.Random(seed), f"one_process:={one_process}"
    with Rig("trail", seed, arguments, width=256, fps=10, extras=True, prefix=SMALL_DISK, jumps=True) as rig:
        assert rig.until(lambda: rig.is_driving() and rig.is_whole(time.monotonic() - 2)), "".join(rig.log)
        for _ in range(min(PER_WORLD, len(faults))):
            time.sleep(rng.uniform(0.2, 1.2))
            if rig.metres_left() < 8 or not rig.until(rig.is_driving, 30):
                return
            fault = faults.pop()
            yield fault, suffer(rig, fault, rng.uniform(1.5, 3))


def main(count: int, first_seed: int, words: str) -> bool:
    chosen, seeds, verdicts = drawn(count, first_seed, words), itertools.count(first_seed), defaultdict(list)
    for one_process in (False, True):
        faults = [fault for together, fault in chosen if together == one_process]
        while faults:
            for fault, verdict in in_one_world(faults, one_process, seed := next(seeds)):
                verdicts[fault.name].append(verdict)
                figures = f"blind {verdict.blind_s:.2f}, frame {verdict.oldest_frame_s:.2f}, back {verdict.back_s:.1f}"
                print(f"seed {seed}, {fault.name}: {figures}", *verdict.failures, sep="; ", file=sys.stderr, flush=True)

    print("| fault | times | failed | until it stands, s | oldest frame driven on, s | until it drives again, s |")
    print("| --- | --- | --- | --- | --- | --- |")
    for name, found in [*sorted(verdicts.items()), ("all", list(itertools.chain(*verdicts.values())))]:
        blind, oldest, back = (max(getattr(v, key) for v in found) for key in ("blind_s", "oldest_frame_s", "back_s"))
        failed = sum(not verdict.is_good for verdict in found)
        print(f"| {name} | {len(found)} | {failed} | {blind:.2f} | {oldest:.2f} | {back:.1f} |")
    return not failed


if __name__ == "__main__":
    given = [*sys.argv[1:], *["200", "0", ""][len(sys.argv) - 1 :]]
    sys.exit(not main(int(given[0]), int(given[1]), given[2]))
