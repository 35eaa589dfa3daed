"""Lanes: the middles between rows, joined across gaps, with the network's waypoints at their ends."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np
from scipy.spatial import KDTree

from forestnav_ros.rows.lines import across, dot, length_of, look_up, marks, unit
from forestnav_ros.rows.middles import STEP, Middle, find_middles
from forestnav_ros.rows.network import Prediction
from forestnav_ros.vision.pixels import Array

ROW_THRESHOLD = 0.35
SURE, FILLED_IN = 0.5, 0.1
"""Confidences: of a waypoint that is believed, and of one that the network missed."""
LONGEST_GAP, SHORT_GAP, WIDEST = 12.0, 4.0, 7.0
"""In pitches."""
SHORTEST = (0.6, 1.5, 3.0)
"""In pitches, for a lane at which the network is unsure of no end, of one, and of both."""
FACING = math.cos(math.radians(40))


@dataclass(frozen=True)
class Lane(Middle):
    confidences: tuple[float, float]
    """Of the waypoints at its first and last points."""

    def reversed(self) -> "Lane":
        return Lane(self.line[::-1], self.widths[::-1], self.confidences[::-1])

    def ending_at(self, point: Array) -> "Lane":
        """With its last stretch drawn straight to a point near its end."""
        cut = self.widths[-1] / 4 + max(float((self.line[-1] - point) @ self.outward), 0)
        kept = max(np.count_nonzero(marks(self.line[::-1]) > cut), 1)
        widths = np.append(self.widths[:kept], self.widths[-1])
        return Lane(np.vstack([self.line[:kept], point]), widths, self.confidences)


class _Ends:
    """End 2n is the first point of middle n, and end 2n + 1 its last."""

    def __init__(self, middles: list[Middle], prediction: Prediction) -> None:
        self.leading_out = [way for middle in middles for way in (middle.reversed(), middle)]
        self.places = np.array([way.line[-1] for way in self.leading_out])
        self.outward = np.array([way.outward for way in self.leading_out])
        self.widths = np.array([median(way.widths[-4:].tolist()) for way in self.leading_out])
        self.confidences = np.full(len(self.places), FILLED_IN)
        self.waypoints = self.places.copy()
        # Of the waypoints at one end, all but the surest are duplicates. One that is at no end is dropped.
        for end, near in enumerate(KDTree(prediction.waypoints).query_ball_point(self.places, 3 + self.widths / 2)):
            aside = np.abs((prediction.waypoints[near] - self.places[end]) @ across(self.outward[end]))
            if len(in_lane := np.array(near, int)[aside < 1 + self.widths[end] / 3]):
                surest = in_lane[prediction.confidences[in_lane].argmax()]
                self.confidences[end], self.waypoints[end] = (
                    prediction.confidences[surest],
                    prediction.waypoints[surest],
                )


def pitch_of(middles: Sequence[Middle]) -> float:
    return float(np.median(np.concatenate([middle.widths for middle in middles])))


def find_lanes(prediction: Prediction) -> list[Lane]:
    rows = prediction.rows > ROW_THRESHOLD
    if not rows.any() or not (middles := find_middles(rows)):
        return []
    pitch, sure = pitch_of(middles), _Ends(middles, prediction).confidences.reshape(-1, 2) > SURE
    for side in (1, 0):
        middles = [
            (one if kept else one.without_swerve()).reversed() for one, kept in zip(middles, sure[:, side], strict=True)
        ]
    ends = _Ends(middles, prediction)
    links = _links(ends, rows, pitch)
    lanes = _joined(ends, links)
    bridged = KDTree(np.vstack([np.zeros((0, 2)), *(link.line for _, link in links.values())]))
    return [lane for lane in lanes if _is_lane(lane, pitch) and not _is_a_gap(lane, bridged, pitch)]


def _links(ends: _Ends, rows: Array, pitch: float) -> dict[int, tuple[int, Middle]]:
    """For each end at which a lane only breaks off: the end at which it goes on, and the way there."""
    pairs = KDTree(ends.places).query_pairs(LONGEST_GAP * pitch, output_type="ndarray")
    one, other = pairs[pairs[:, 0] // 2 != pairs[:, 1] // 2].T
    step, heading = ends.places[other] - ends.places[one], unit(ends.outward[one] - ends.outward[other])
    ahead, aside = dot(step, heading), np.abs(dot(step, across(heading)))
    narrower, wider = np.sort([ends.widths[one], ends.widths[other]], axis=0)
    facing = dot(ends.outward[one], ends.outward[other]) < -FACING
    possible = facing & (ahead > -2) & (aside < 1 + (narrower + pitch) / 6) & (wider < narrower + 0.7 * pitch)
    links: dict[int, tuple[int, Middle]] = {}
    misfits = ahead + 4 * aside + 3 * (wider - narrower)
    for pair in sorted(np.flatnonzero(possible), key=lambda pair: misfits[pair]):
        a, b = int(one[pair]), int(other[pair])
        if a in links or b in links:
            continue
        link = _link(ends, a, b)
        at_a_headland = ends.confidences[[a, b]].mean() > SURE or ahead[pair] > SHORT_GAP * pitch
        if not at_a_headland or _has_a_row_beside(link, rows):
            links[a], links[b] = (b, link), (a, link.reversed())
    return links


def _link(ends: _Ends, a: int, b: int) -> Middle:
    """A cubic curve that leaves one end and enters the other in their own directions."""
    length = math.dist(ends.places[a], ends.places[b])
    t = np.linspace(0, 1, int(length / STEP) + 3)[1:-1, None]
    leaving, entering = (ends.places[end] + ends.outward[end] * length / 3 for end in (a, b))
    line = (1 - t) ** 3 * ends.places[a] + 3 * t * (1 - t) * ((1 - t) * leaving + t * entering) + t**3 * ends.places[b]
    return Middle(line, np.linspace(ends.widths[a], ends.widths[b], len(line)))


def _has_a_row_beside(link: Middle, rows: Array) -> bool:
    sideways = link.widths[:, None] * across(unit(link.line[-1] - link.line[0]))
    shares = np.linspace(0.25, 0.8, 12)[:, None, None]
    return any(look_up(rows, link.line + side * shares * sideways).any(axis=0).mean() > 0.85 for side in (1, -1))


def _joined(ends: _Ends, links: dict[int, tuple[int, Middle]]) -> list[Lane]:
    lanes, finished = [], set()
    for first in range(len(ends.places)):
        if first in links or first in finished:
            continue
        parts = [ends.leading_out[last := first ^ 1]]
        while last in links:
            entry, link = links[last]
            parts += [link, ends.leading_out[last := entry ^ 1]]
        finished.add(last)
        line, widths = np.vstack([part.line for part in parts]), np.concatenate([part.widths for part in parts])
        lane = Lane(line, widths, (float(ends.confidences[first]), float(ends.confidences[last])))
        for end in (last, first):
            lane = (lane.ending_at(ends.waypoints[end]) if ends.confidences[end] > SURE else lane).reversed()
        lanes.append(lane)
    return lanes


def _is_lane(lane: Lane, pitch: float) -> bool:
    length, width = length_of(lane.line), float(np.median(lane.widths))
    unsure_ends = sum(confidence <= SURE for confidence in lane.confidences)
    return length > max(SHORTEST[unsure_ends] * pitch, SHORTEST[min(unsure_ends, 1)] * width) and width < WIDEST * pitch


def _is_a_gap(lane: Lane, bridged: KDTree, pitch: float) -> bool:
    """A long gap in a row looks like a short lane of twice the width, but the lanes on both sides go on through it."""
    if np.median(lane.widths) < 1.4 * pitch:
        return False
    distances = bridged.query(lane.line)[0]
    return bool(np.mean((distances > 1) & (distances < 0.4 * lane.widths)) > 0.5)
