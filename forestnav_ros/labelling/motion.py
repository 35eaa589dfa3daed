"""Reads the driver's actions from how the rover moved."""

import math
from enum import IntEnum, StrEnum
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from forestnav_ros.steering.actions import Action
from forestnav_ros.vision.pixels import Array

SMOOTHING_S = 0.3
FOLLOWING_S = 0.3
STILL_SPEED, STILL_TURN_RATE = 0.03, 0.06
TURNING = math.radians(10) / 0.5
"""Curvature: 10° in one of the paper's 50 cm steps."""
PIVOT_RADIUS = 0.3
"""Backward, only a turn as tight as this is a turn: one wheel is pulled back."""
WOBBLE = math.radians(7)
"""A turn of less than this is part of going straight."""
TURN_ROUND, TURN_ROUND_RADIUS = math.radians(135), 0.6
REGRIP, REGRIP_S, REGRIP_M = math.radians(25), 2.0, 0.25
"""Two turns of at least this angle, the same way and with no more than this between them, are one."""
OBSTACLE_IN_VIEW = math.radians(30)
FIRST_OF_BEND, LAST_OF_TURN = math.radians(1.5), math.radians(10)
LAST_OF_STRAIGHT_S = 0.3
COARSE_S, GAP_S = 0.12, 0.35
IMPOSSIBLE_SPEED, IMPOSSIBLE_TURN_RATE = 10.0, 15.0


class Dropped(StrEnum):
    STANDSTILL = "standstill"
    GAP = "wheel data missing, or under 3 Hz"
    CUT_OFF = "turn of unknown size"
    ENDING = "between moves"


class _Kind(IntEnum):
    GAP, STILL, FORWARD, BACKWARD, LEFT, RIGHT = range(6)


class _Move(NamedTuple):
    kind: _Kind
    start: int
    end: int

    @property
    def is_turn(self) -> bool:
        return self.kind in (_Kind.LEFT, _Kind.RIGHT)


def _runs(kinds: Array) -> list[_Move]:
    edges = [0, *(np.flatnonzero(np.diff(kinds)) + 1).tolist(), len(kinds)]
    return [_Move(_Kind(kinds[start]), start, end) for start, end in pairwise(edges)]


def _jitter(changes: Array) -> float:
    """Three standard deviations of the noise on a total, from changes that real motion makes too smoothly to show."""
    return 3 * 1.48 * float(np.median(np.abs(np.diff(changes, 2)))) / math.sqrt(20) if len(changes) > 2 else 0.0


class Motion:
    def __init__(self, times: Array, advances: Array, turns: Array) -> None:
        """`times` rise. `advances` and `turns` are the metres and radians from each time to the next."""
        steps = np.diff(times)
        fastest = np.maximum(np.abs(advances) / IMPOSSIBLE_SPEED, np.abs(turns) / IMPOSSIBLE_TURN_RATE)
        known = (steps < GAP_S) & (fastest < steps + 0.02)
        advances, turns = np.where(known, advances, 0), np.where(known, turns, 0)
        self._times, self._distance, self._yaw = times, np.append(0, advances.cumsum()), np.append(0, turns.cumsum())
        self._distance_jitter, self._yaw_jitter = _jitter(advances), _jitter(turns)

        speeds, turn_rates = self._rates((times[:-1] + times[1:] - SMOOTHING_S) / 2, SMOOTHING_S)
        kinds = self._kinds(speeds, turn_rates, known)
        self._path = np.append(0, np.where(kinds > _Kind.STILL, np.abs(speeds) * steps, 0).cumsum())
        self._labels = np.empty(len(kinds), object)
        for move in self._join_regrips(_runs(kinds)):
            before, after = (
                _Kind(kinds[at]) if 0 <= at < len(kinds) else _Kind.GAP for at in (move.start - 1, move.end)
            )
            self._labels[move.start : move.end] = self._label(move, before, after)
        # Smoothing starts each move a little early, and a regrip is a standstill too.
        at_rest = (np.abs(advances) < steps * STILL_SPEED / 3) & (np.abs(turns) < steps * STILL_TURN_RATE / 3)
        self._labels[known & at_rest] = [Dropped.STANDSTILL]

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

    def _kinds(self, speeds: Array, turn_rates: Array, known: Array) -> Array:
        """Of each step. What the odometry's own noise could give is not motion."""
        per_second = math.sqrt(2) / SMOOTHING_S
        slowest = max(STILL_SPEED, self._distance_jitter * per_second)
        forward, backward = speeds > slowest, speeds < -slowest
        straight = np.select([~known, forward, backward], [_Kind.GAP, _Kind.FORWARD, _Kind.BACKWARD], _Kind.STILL)
        least = np.select([forward, backward], [speeds * TURNING, -speeds / PIVOT_RADIUS], STILL_TURN_RATE)
        turning = known & (np.abs(turn_rates) > np.maximum(least, self._yaw_jitter * per_second))
        kinds = np.where(turning, np.where(turn_rates > 0, _Kind.LEFT, _Kind.RIGHT), straight)
        for move in _runs(kinds):
            if move.is_turn and self._across(self._yaw, move.start, move.end) < WOBBLE:
                kinds[move.start : move.end] = straight[move.start : move.end]
        return kinds

    @staticmethod
    def _across(total: Array, start: int, end: int) -> float:
        return float(abs(total[end] - total[start]))

    def _join_regrips(self, moves: list[_Move]) -> list[_Move]:
        """Also joins the two halves of a three-point turn."""
        joined: list[_Move] = []
        for move in moves:
            earlier = (at for at in reversed(range(len(joined))) if joined[at].is_turn or joined[at].kind is _Kind.GAP)
            if move.is_turn and (at := next(earlier, None)) is not None and (last := joined[at]).kind is move.kind:
                pause, shuffle = (self._across(total, last.end, move.start) for total in (self._times, self._path))
                angle = min(self._across(self._yaw, turn.start, turn.end) for turn in (last, move))
                if pause < REGRIP_S and shuffle < REGRIP_M and angle > REGRIP:
                    joined[at:] = [_Move(move.kind, last.start, move.end)]
                    continue
            joined.append(move)
        return joined

    def _label(self, move: _Move, before: _Kind, after: _Kind) -> list[Action | Dropped]:
        span, count = slice(move.start, move.end), move.end - move.start
        if move.kind in (_Kind.GAP, _Kind.STILL):
            return [Dropped.GAP if move.kind is _Kind.GAP else Dropped.STANDSTILL] * count
        rolled, turned = (np.abs(total[span] - total[move.start]) for total in (self._distance, self._yaw))
        if not move.is_turn:
            action = Action.GS if move.kind is _Kind.FORWARD else Action.GB
            kept = (rolled >= self._distance_jitter) & (self._times[span] < self._times[move.end] - LAST_OF_STRAIGHT_S)
        else:
            angle = self._across(self._yaw, move.start, move.end)
            tight = self._across(self._distance, move.start, move.end) < TURN_ROUND_RADIUS * angle
            if tight and _Kind.GAP in (before, after):
                return [Dropped.CUT_OFF] * count
            if tight and angle > TURN_ROUND:
                action, kept = Action.GB, turned < OBSTACLE_IN_VIEW
            else:
                # By the end of a turn the camera already sees the open way that the turn was for.
                action = Action.TL if move.kind is _Kind.LEFT else Action.TR
                kept = turned < angle - min(angle / 3, LAST_OF_TURN)
            # No one frame marks where a bend begins.
            kept &= turned >= max(self._yaw_jitter, FIRST_OF_BEND if before is _Kind.FORWARD else 0)
        if self._across(self._times, move.start, move.start + 1) > COARSE_S:  # It began somewhere within a long step.
            kept &= (rolled > STILL_SPEED * COARSE_S) | (turned > STILL_TURN_RATE * COARSE_S)
        return [action if keep else Dropped.ENDING for keep in kept]
