"""Moves a lane's waypoints to where the mask itself, at its full size, says that the lane ends."""

import numpy as np

from forestnav_ros.rows.lanes import Lane
from forestnav_ros.rows.lines import across, look_up
from forestnav_ros.vision.pixels import Array

ALONG, ASIDE = np.linspace(-1, 0.5, 61), np.linspace(0.15, 0.85, 29)
"""Where each row is looked for, in lane widths from the waypoint."""
FURTHEST_MOVE = 0.2


def refined(lane: Lane, crop: Array) -> Lane:
    return _refine_last(_refine_last(lane, crop).reversed(), crop).reversed()


def _refine_last(lane: Lane, crop: Array) -> Lane:
    """To midway between the two rows, and level with the last plant of the shorter."""
    end, outward, width = lane.line[-1], lane.outward, lane.widths[-4:].mean()
    sides = np.multiply.outer([1, -1], ASIDE)[:, None, :, None] * across(outward)
    banks = look_up(crop, end + width * (ALONG[:, None, None] * outward + sides))
    if not banks.any(axis=(1, 2)).all():
        return lane
    left, right = (np.average(ASIDE, weights=bank.sum(axis=0)) for bank in banks)
    move = np.array([min(map(_last_plant, banks)), (left - right) / 2])
    move[np.abs(move) > FURTHEST_MOVE] = 0  # Something else stands there.
    return lane.ending_at(end + width * (move[0] * outward + move[1] * across(outward)))


def _last_plant(bank: Array) -> float:
    """Its centre, which is half the row's thickness short of the row's tip."""
    thickness = bank.sum(axis=1) * (ASIDE[1] - ASIDE[0])
    tip = np.flatnonzero(thickness)[-1]
    return (
        np.inf
        if tip == len(ALONG) - 1
        else float(ALONG[tip] - np.sort(thickness)[-1 - np.count_nonzero(thickness) // 4] / 2)
    )
