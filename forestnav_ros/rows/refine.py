"""Moves a lane's waypoints to where the mask itself, at its full size, says that the lane ends."""

import numpy as np

from forestnav_ros.rows.lanes import Lane
from forestnav_ros.rows.lines import across, look_up
from forestnav_ros.vision.pixels import Array

ALONG, ASIDE = np.linspace(-1, 0.5, 76), np.linspace(0.1, 0.9, 49)
"""Where each row is looked for, in lane widths from the waypoint."""
SMALL_MOVE, LARGE_MOVE, MOST_MOVES = 0.2, 0.4, 6
CERTAIN = 0.95
"""A waypoint that the network is this sure of makes no large move."""


def refined(lane: Lane, plants: Array) -> Lane:
    """`plants` has a number for each piece of crop that hangs together, and 0 for ground."""
    return _refine_last(_refine_last(lane, plants).reversed(), plants).reversed()


def _refine_last(lane: Lane, plants: Array) -> Lane:
    """To midway between the two rows, and level with the last plant of the shorter."""
    for _ in range(MOST_MOVES):
        end, outward, width = lane.line[-1], lane.outward, lane.widths[-4:].mean()
        seen = _look_round(plants, end, outward, width)
        if not seen.any(axis=(1, 2)).all():
            break
        banks, are_hedges = zip(*map(_nearest_row, seen), strict=True)
        along, aside = min(map(_last_plant, banks)), (_offset(banks[0]) - _offset(banks[1])) / 2
        # Between separate trees, the last one in view need not be the last of its row.
        is_far, may_go_far = abs(along) > SMALL_MOVE, all(are_hedges) and lane.confidences[1] < CERTAIN
        along = np.clip(along, -LARGE_MOVE, LARGE_MOVE) if may_go_far or not is_far else 0.0
        lane = lane.ending_at(end + width * (along * outward + aside * (abs(aside) < SMALL_MOVE) * across(outward)))
        if not (is_far and may_go_far):
            break
    return lane


def _look_round(plants: Array, end: Array, outward: Array, width: float) -> Array:
    """What stands at each place, by side, `ALONG` and `ASIDE`."""
    aside = np.multiply.outer([1, -1], ASIDE)[:, None]
    axes = zip(end, outward, across(outward), strict=True)
    places = np.array([start + width * (ALONG[:, None] * out + aside * side) for start, out, side in axes])
    return look_up(plants, np.moveaxis(places, 0, -1))


def _nearest_row(seen: Array) -> tuple[Array, bool]:
    """The crop on one side, less the rows behind the first, and whether that is an unbroken hedge."""
    first = seen[np.arange(len(seen)), (seen > 0).argmax(axis=1)]
    inner = first[: len(first) // 3]
    if not (inner[0] and (inner == inner[0]).all()):
        return seen > 0, False
    behind = np.flatnonzero((seen == inner[0]).any(axis=0))[-1] + 1
    return (seen > 0) & (np.arange(len(ASIDE)) < behind), True


def _offset(bank: Array) -> float:
    """Of the row from the waypoint. The nearest part counts most, since the row may curve."""
    weights = np.exp(-np.abs(ALONG) / SMALL_MOVE) @ bank
    return float(weights @ ASIDE / weights.sum())


def _last_plant(bank: Array) -> float:
    """Its centre, which is half the row's thickness short of the row's tip."""
    thickness = bank.sum(axis=1) * (ASIDE[1] - ASIDE[0])
    tip, usual = np.flatnonzero(thickness)[-1], np.sort(thickness)[-1 - np.count_nonzero(thickness) // 4]
    return np.inf if tip == len(ALONG) - 1 else float(ALONG[tip] - usual / 2)
