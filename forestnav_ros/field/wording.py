"""A trial's figures as text, the same in a terminal and in a report."""

from collections.abc import Mapping
from typing import Any

from forestnav_ros.field.statistics import MEASURES

UNKNOWN = "–"


def figure(value: float | None, measure: str) -> str:
    if value is None:
        return UNKNOWN
    return str(value) if isinstance(value, int) else f"{value:.{MEASURES[measure].decimals}f}"


def spread(summary: Mapping[str, Any], measure: str) -> str:
    return figure(summary["mean"], measure) + ("" if summary["sd"] is None else f" ± {figure(summary['sd'], measure)}")


def significance(test: Mapping[str, float] | None) -> str:
    if test is None:
        return UNKNOWN
    return "p < 0.001" if test["p"] < 0.001 else f"p = {test['p']:.3f}"
