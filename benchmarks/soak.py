"""The `field` mode drives a simulated trail to and fro through real nodes. Exits non-zero unless all stays flat.

Usage: python benchmarks/soak.py [MINUTES]

An hour records about 6 GB into the temporary folder.
"""

import sys
from statistics import fmean

import numpy as np
import on_the_rig  # noqa: F401
from rig import Rig
from rig.usage import measure
from verdicts import Verdicts

WARM_UP, PARTS = 5, 5
"""In minutes, while terrain by sight fills its store of examples; and how many parts the rest is judged in."""
GROWTH_MB, SLOWING = 10, 1.2


def main(minutes: int) -> bool:
    usages = []
    with Rig("trail", 0, "round_trip:=true", width=256) as rig:

        def keep_going() -> None:
            if rig.figures["waypoint_manager"]["state"] in ("finished", "stopped"):
                rig.go_again()

        assert rig.until(rig.is_driving), "".join(rig.log)
        for minute in range(1, minutes + 1):
            usages.append(usage := measure(rig, 60, until=keep_going))
            middle, late = np.percentile(usage.latencies, [50, 99])
            figures = f"{usage.pss_mb:.1f} MB, {middle:.1f} ms, 99% within {late:.1f} ms, {usage.cpu_ms:.1f} ms of CPU"
            print(f"minute {minute}: {figures}; {rig.decisions[-1].decision.reason}", file=sys.stderr, flush=True)
        deaths = "".join(rig.log).count("has died")

    check, part = Verdicts(), max((minutes - WARM_UP) // PARTS, 1)
    first, last = usages[WARM_UP : WARM_UP + part], usages[-part:]
    before, after = (fmean(usage.pss_mb for usage in usages) for usages in (first, last))
    check(f"memory: {before:.1f} MB after the warm-up, {after:.1f} MB at the end", after - before < GROWTH_MB)
    before, after = (np.median(np.concatenate([usage.latencies for usage in usages])) for usages in (first, last))
    check(f"frame to command: {before:.1f} ms, and {after:.1f} ms", after < SLOWING * before)
    check(f"nodes that died: {deaths}", not deaths)
    return check.all_met


if __name__ == "__main__":
    sys.exit(not main(int(sys.argv[1]) if sys.argv[1:] else 60))
