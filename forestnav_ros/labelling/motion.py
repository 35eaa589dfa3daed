"""Reads the driver's actions from how the rover moved."""

import math
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from itertools import pairwise

import numpy as np

from forestnav_ros.steering.actions import Action
from forestnav_ros.vision.pixels import Array

SMOOTHING_S = 0.3
FOLLOWING_S = 0.3
STILL_SPEED, STILL_TURN_RATE = 0.03, 0.06
TURNING = math.radians(10) / 0.5
"""Curvature: 10° in one of the paper's 50 cm steps."""
WOBBLE = math.radians(7)
"""A turn of less than this is part of going straight."""
TURN_ROUND, TURN_ROUND_RADIUS = math.radians(135), 0.6
REGRIP, REGRIP_S = math.radians(40), 2.0
"""Two turns of at least this angle, the same way and with no more than this pause between, are one."""
OBSTACLE_IN_VIEW = math.radians(30)
FIRST_OF_BEND, LAST_OF_TURN = math.radians(1.5), math.radians(10)
LAST_OF_STRAIGHT_S = 0.15
GAP_S = 0.5
IMPOSSIBLE_SPEED, IMPOSSIBLE_TURN_RATE = 10.0, 15.0


class Dropped(StrEnum):
    STANDSTILL = "standstill"
    GAP = "no wheel motion known"
    CUT_OFF = "turn of unknown size"
    ENDING = "between moves"


class _Kind(IntEnum):
    GAP, STILL, FORWARD, BACKWARD, LEFT, RIGHT = range(6)


@dataclass(frozen=True)
class _Move:
    kind: _Kind
    start: int
    end: int


def _runs(kinds: Array) -> list[_Move]:
    edges = [0, *(np.flatnonzero(np.diff(kinds)) + 1).tolist(), len(kinds)]
    return [_Move(_Kind(kinds[a]), a, b) for a, b in pairwise(edges) if a < b]


class Motion:
    def __init__(self, times: Array, advances: Array, turns: Array) -> None:
        """`times` rise. `advances` and `turns` are the metres and radians from each time to the next."""
        steps = np.diff(times)
        possible = (np.abs(advances) < IMPOSSIBLE_SPEED * (steps + 0.02)) & (
            np.abs(turns) < IMPOSSIBLE_TURN_RATE * (steps + 0.02)
        )
        known = possible & (steps < min(max(GAP_S, 3 * float(np.median(steps))), 4 * GAP_S))
        advances, turns = np.where(known, advances, 0), np.where(known, turns, 0)
        self._times = times
        self._distance, self._yaw, self._path = (
            np.append(0, np.cumsum(d)) for d in (advances, turns, np.abs(advances))
        )

        speed, turn_rate = self._rates((times[:-1] + times[1:] - SMOOTHING_S) / 2, SMOOTHING_S)
        straight = np.select([speed > STILL_SPEED, speed < -STILL_SPEED], [_Kind.FORWARD, _Kind.BACKWARD], _Kind.STILL)
        least = np.where(straight == _Kind.STILL, STILL_TURN_RATE, TURNING * np.abs(speed))
        turning = (np.abs(turn_rate) > least) & (speed > -2 * STILL_SPEED)
        kinds = np.where(
            known, np.where(turning, np.where(turn_rate > 0, _Kind.LEFT, _Kind.RIGHT), straight), _Kind.GAP
        )
        for move in _runs(kinds):
            if move.kind in (_Kind.LEFT, _Kind.RIGHT) and self._angle(move) < WOBBLE:
                kinds[move.start : move.end] = straight[move.start : move.end]

        self._labels = np.empty(len(kinds), object)
        for move in self._join_regrips(_runs(kinds)):
            whole = move.start > 0 and move.end < len(kinds) and _Kind.GAP not in kinds[[move.start - 1, move.end]]
            self._labels[move.start : move.end] = self._label(move, whole, kinds[move.start - 1] == _Kind.FORWARD)
        # Smoothing starts each move a little early, and a regrip is a standstill too.
        own_speed, own_turn_rate = np.abs(advances / steps), np.abs(turns / steps)
        self._labels[known & (own_speed < STILL_SPEED / 3) & (own_turn_rate < STILL_TURN_RATE / 3)] = [
            Dropped.STANDSTILL
        ]

    def action_at(self, time: float) -> Action | Dropped:
        step = int(np.searchsorted(self._times, time, side="right")) - 1
        return self._labels[step] if 0 <= step < len(self._labels) else Dropped.GAP

    def velocity_after(self, time: float) -> tuple[float, float]:
        speed, turn_rate = self._rates(np.array([time]), FOLLOWING_S)
        return float(speed[0]), float(turn_rate[0])

    def path_at(self, time: float) -> float:
        """Metres driven by then, in either direction."""
        return float(np.interp(time, self._times, self._path))

    def _rates(self, starts: Array, span: float) -> list[Array]:
        return [
            (np.interp(starts + span, self._times, total) - np.interp(starts, self._times, total)) / span
            for total in (self._distance, self._yaw)
        ]

    def _angle(self, move: _Move) -> float:
        return float(abs(self._yaw[move.end] - self._yaw[move.start]))

    def _join_regrips(self, moves: list[_Move]) -> list[_Move]:
        joined: list[_Move] = []
        for move in moves:
            if len(joined) >= 2 and move.kind in (_Kind.LEFT, _Kind.RIGHT):
                before, pause = joined[-2:]
                brief = pause.kind is _Kind.STILL and self._times[pause.end] - self._times[pause.start] < REGRIP_S
                if brief and before.kind is move.kind and min(self._angle(before), self._angle(move)) > REGRIP:
                    joined[-2:] = [_Move(move.kind, before.start, move.end)]
                    continue
            joined.append(move)
        return joined

    def _label(self, move: _Move, whole: bool, rolling: bool) -> list[Action | Dropped]:
        span = slice(move.start, move.end)
        if move.kind in (_Kind.GAP, _Kind.STILL):
            return [Dropped.GAP if move.kind is _Kind.GAP else Dropped.STANDSTILL] * (move.end - move.start)
        if move.kind in (_Kind.FORWARD, _Kind.BACKWARD):
            action = Action.GS if move.kind is _Kind.FORWARD else Action.GB
            kept = self._times[span] < self._times[move.end] - SMOOTHING_S / 2 - LAST_OF_STRAIGHT_S
        else:
            angle, turned = self._angle(move), np.abs(self._yaw[span] - self._yaw[move.start])
            tight = self._path[move.end] - self._path[move.start] < TURN_ROUND_RADIUS * angle
            if tight and not whole:
                return [Dropped.CUT_OFF] * len(turned)
            if tight and angle > TURN_ROUND:
                action, kept = Action.GB, turned < OBSTACLE_IN_VIEW
            else:
                # By the end of a turn the camera already sees the open way that the turn was for.
                action = Action.TL if move.kind is _Kind.LEFT else Action.TR
                kept = turned < angle - min(angle / 3, LAST_OF_TURN)
            if rolling:  # No one frame marks where a bend begins.
                kept &= turned > FIRST_OF_BEND
        return [action if keep else Dropped.ENDING for keep in kept]
