"""Compares groups of trials as the steering paper does: mean ± SD, and the Kruskal–Wallis test."""

import math
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean, stdev
from typing import Any, NamedTuple

FEWEST = 5
"""Trials in a group, for the test's chi-squared approximation to hold."""


class Measure(NamedTuple):
    title: str
    decimals: int


MEASURES = {
    "distance_m": Measure("Distance (m)", 1),
    "turning_rate": Measure("Turning rate", 2),
    "duration_s": Measure("Time (s)", 0),
    "lifts": Measure("Lifts", 1),
    "stops": Measure("Stops", 1),
}


def _known(values: Iterable[float | None]) -> list[float]:
    return [value for value in values if value is not None and math.isfinite(value)]


def summarise(values: Iterable[float | None]) -> dict[str, Any]:
    """Of those that are known. The SD is the sample's, so it takes two."""
    known = _known(values)
    return {"n": len(known), "mean": fmean(known) if known else None, "sd": stdev(known) if len(known) > 1 else None}


def kruskal_wallis(groups: Iterable[Iterable[float | None]]) -> dict[str, float] | None:
    """`h` and `p`, corrected for ties. None where the ranks can say nothing."""
    samples = [known for known in map(_known, groups) if known]
    pooled = [value for sample in samples for value in sample]
    if not (1 < len(samples) < len(pooled) and len(set(pooled)) > 1):
        return None
    from scipy.stats import kruskal  # It takes half a second to import.

    h, p = kruskal(*samples)
    return {"h": max(float(h), 0.0), "p": float(p) if h > 0 else 1.0}


def compare(groups: Mapping[str, Mapping[str, Mapping[str, Any]]], by: str = "group") -> dict[str, Any]:
    """`groups` holds each group's trials by name, and each trial's figures. A figure may be None or missing."""

    def column(trials: Mapping[str, Mapping[str, Any]], measure: str) -> Sequence[float | None]:
        return [figures.get(measure) for figures in trials.values()]

    described = {
        name: {
            "trials": {trial: {m: figures.get(m) for m in MEASURES} for trial, figures in trials.items()},
            **{measure: summarise(column(trials, measure)) for measure in MEASURES},
        }
        for name, trials in groups.items()
    }
    tests = {measure: kruskal_wallis(column(trials, measure) for trials in groups.values()) for measure in MEASURES}
    few = any(tests.values()) and any(len(trials) < FEWEST for trials in groups.values())
    notes = [f"With under {FEWEST} trials in a group, p is only a rough guide."] if few else []
    return {"by": by, "groups": described, "tests": tests, "notes": notes}
