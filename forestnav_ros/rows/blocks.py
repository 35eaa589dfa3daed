"""Sorts lanes into blocks, and each block into runs of lanes that lie side by side."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from forestnav_ros.rows.clusters import dbscan, linked
from forestnav_ros.rows.hough import row_direction
from forestnav_ros.rows.lanes import Lane, pitch_of
from forestnav_ros.rows.lines import across, length_of, unit
from forestnav_ros.vision.pixels import Array

HEADLAND_REACH, TURNED = 2.0, 5.0
"""In pitches: how near two waypoints of one headland are, and how much further they count for each radian turned."""
LEAST_LENGTH, LEAST_CONFIDENCE = 2.5, 0.3
"""Of a block's longest lane, in its widths, and of the block's waypoints on average."""
Side = tuple[int, bool]
"""A lane's number, and whether its left side is meant."""


@dataclass(frozen=True)
class Block:
    runs: list[list[Lane]]
    """In a run, each lane shares a row with the next, and all lead from the same headland, A, to the other, B."""
    direction: Array

    @property
    def lanes(self) -> list[Lane]:
        return [lane for run in self.runs for lane in run]

    def with_lanes(self, change: Callable[[Lane], Lane]) -> "Block":
        return Block([list(map(change, run)) for run in self.runs], self.direction)


def find_blocks(lanes: list[Lane]) -> list[Block]:
    pitch, beside = pitch_of(lanes), _neighbours(lanes)
    ways = [way for lane in lanes for way in (lane.reversed(), lane)]
    headlands = dbscan(np.array([[*way.line[-1] / pitch, *TURNED * way.outward] for way in ways]), HEADLAND_REACH)
    # The things to be grouped are the lanes, and after them the headlands.
    pairs = [(end // 2, len(lanes) + headland) for end, headland in enumerate(headlands)]
    groups = linked(np.array(pairs + [(one[0], other[0]) for one, other in beside.items()]), 3 * len(lanes))
    grouped: dict[int, list[list[Lane]]] = {}
    for number, run in _runs(lanes, beside).items():
        grouped.setdefault(groups[number], []).append(run)
    return [_block(runs, pitch) for runs in grouped.values() if _is_planted([lane for run in runs for lane in run])]


def _is_planted(lanes: list[Lane]) -> bool:
    longest = max(length_of(lane.line) / pitch_of([lane]) for lane in lanes)
    return bool(longest > LEAST_LENGTH and np.mean([lane.confidences for lane in lanes]) > LEAST_CONFIDENCE)


def _neighbours(lanes: list[Lane]) -> dict[Side, Side]:
    """For each side of a lane, the side that shares most of that row with it."""
    banks = []  # Bank 2n is the right of lane n, and bank 2n + 1 its left.
    for lane in lanes:
        half = across(unit(np.gradient(lane.line, axis=0))) * lane.widths[:, None] / 2
        banks += [(lane.line + half)[::2], (lane.line - half)[::2]]
    near = KDTree(np.vstack(banks)).query_pairs(0.3 * pitch_of(lanes), output_type="ndarray")
    pairs = np.repeat(np.arange(len(banks)), list(map(len, banks)))[near]
    pairs = pairs[pairs[:, 0] // 2 != pairs[:, 1] // 2]
    _, firsts, counts = np.unique(pairs @ (len(banks), 1), return_index=True, return_counts=True)
    beside: dict[Side, Side] = {}
    for pair in pairs[firsts[np.lexsort((firsts, -counts))]].tolist():
        one, other = ((bank // 2, bool(bank % 2)) for bank in pair)
        beside.setdefault(one, other)
        beside.setdefault(other, one)
    return beside


def _runs(lanes: list[Lane], beside: dict[Side, Side]) -> dict[int, list[Lane]]:
    """Under the number of one of its lanes."""
    taken: set[int] = set()

    def onward(side: Side) -> list[Lane]:
        found, to_the_left = [], side[1]
        while (facing := beside.get(side)) and beside[facing] == side and facing[0] not in taken:
            number, left = facing
            taken.add(number)
            found.append(lanes[number].reversed() if left == to_the_left else lanes[number])
            side = number, not left
        return found

    runs = {}
    for number, lane in enumerate(lanes):
        if number not in taken:
            taken.add(number)
            runs[number] = [*onward((number, True))[::-1], lane, *onward((number, False))]
    return runs


def _block(runs: list[list[Lane]], pitch: float) -> Block:
    """With its lanes in order across the rows' direction, and leading along it."""
    direction = row_direction(np.vstack([lane.line for run in runs for lane in run]), pitch)

    def offset(lane: Lane) -> float:
        return float(lane.line.mean(axis=0) @ across(direction))

    def squared_up(run: list[Lane]) -> list[Lane]:
        backward = sum(lane.line[-1] - lane.line[0] for lane in run) @ direction < 0
        return [lane.reversed() if backward else lane for lane in run[:: 1 if offset(run[0]) < offset(run[-1]) else -1]]

    return Block(sorted(map(squared_up, runs), key=lambda run: offset(run[0])), direction)
