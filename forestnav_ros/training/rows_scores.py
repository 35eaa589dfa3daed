"""Scores a row planner on generated fields."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from forestnav_ros.robot import Robot
from forestnav_ros.rows.fields import Field, make_field
from forestnav_ros.rows.lines import length_of, look_up, marks, resampled
from forestnav_ros.rows.planner import Plan, RowPlanner
from forestnav_ros.rows.row_map import RowMap
from forestnav_ros.rows.settings import RowSettings
from forestnav_ros.rows.survey import NoRowsError
from forestnav_ros.vision.pixels import Array

RADII = (8, 4, 2)
DETOUR = 1.3


def score_rows(model: Path, count: int, curved: bool) -> dict[str, float]:
    fields = (make_field(np.random.default_rng([seed, curved]), curved=curved) for seed in range(count))
    return {**score_plans(RowSettings(model=str(model)).load(Robot()), fields), "size_mb": model.stat().st_size / 1e6}


def score_plans(planner: RowPlanner, fields: Iterable[Field]) -> dict[str, float]:
    ranked, truths, driven, lengths, clear = [np.zeros((0, 1 + len(RADII)))], 0, [], [], []
    for field in fields:
        lanes = field.lane_ends
        truths += 2 * len(lanes)
        try:
            plan = planner(RowMap(field.crop))
        except NoRowsError:
            driven.append(0.0)
            continue
        order = np.argsort(-plan.confidences)
        hits = [_hits(plan.waypoints[order], lanes.reshape(-1, 2), radius) for radius in RADII]
        ranked.append(np.column_stack([plan.confidences[order], *hits]))
        driven.append(_driven(plan, field))
        if len(plan.path):
            lengths.append(length_of(plan.path) / np.linalg.norm(lanes[:, 1] - lanes[:, 0], axis=1).sum())
            clear.append(not look_up(field.crop, resampled(plan.path, 0.1)).any())
    table = np.vstack(ranked)
    found = table[np.argsort(-table[:, 0]), 1:]
    precisions = (found * found.cumsum(axis=0) / np.arange(1, len(found) + 1)[:, None]).sum(axis=0) / truths
    return {
        "pictures": len(driven),
        **{f"ap{radius}": float(precision) for radius, precision in zip(RADII, precisions, strict=True)},
        "coverage": float(np.mean(driven)),
        "length": float(np.median(lengths or [0])),
        "clear": float(np.mean(clear or [False])),
    }


def _hits(found: Array, truth: Array, radius: float) -> list[bool]:
    """Each true waypoint can be found once."""
    free, hits = np.ones(len(truth), bool), []
    for point in found:
        distances = np.where(free, np.hypot(*(truth - point).T), np.inf)
        hits.append(bool(distances.min() <= radius))
        free[distances.argmin()] &= not hits[-1]
    return hits


def _driven(plan: Plan, field: Field) -> float:
    """The share of the lanes that the path runs down from end to end. Blocked lanes count against it."""
    if not len(plan.path):
        return 0.0
    path = resampled(plan.path, 1)
    along, driven = marks(path), []
    for block in field.blocks:
        for ends, row in zip(block.lane_ends(), block.rows, strict=False):
            first, last = (along[np.hypot(*(path - end).T) < block.pitch / 2] for end in ends)
            driven.append(np.abs(first[:, None] - last).min(initial=np.inf) < DETOUR * length_of(row))
    return float(np.mean(driven))
