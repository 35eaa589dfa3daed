"""The order of the lanes: A-B-B-A through each run, then on to the nearest run that is left."""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from forestnav_ros.rows.blocks import Block
from forestnav_ros.rows.ground import Ground, Mouth, Obstruction
from forestnav_ros.rows.lanes import Lane
from forestnav_ros.rows.lines import length_of, look_up
from forestnav_ros.vision.pixels import Array


class Status(StrEnum):
    DRIVEN = "driven"
    DEAD_END = "dead end"
    """Driven in and out again."""
    BLOCKED = "blocked"
    TOO_NARROW = "too narrow"
    CUT_OFF = "cut off"
    """Clear in itself, but no way leads to it from the others."""


@dataclass(frozen=True)
class Visit:
    block: int
    number: int
    """Both count from 1: the lanes through the whole map, across one block after another."""
    lane: Lane
    status: Status
    way: Array
    """Down the lane; or, if it is not driven, the one point where the trouble is."""
    open_ends: tuple[bool, bool] = (True, True)

    @property
    def is_driven(self) -> bool:
        return self.status in (Status.DRIVEN, Status.DEAD_END)

    @property
    def mouth(self) -> Mouth:
        """Where the way ends."""
        return Mouth(self.way[-1], self.lane.outward, float(self.lane.widths[-1]))

    def reversed(self) -> "Visit":
        return replace(self, lane=self.lane.reversed(), way=self.way[::-1], open_ends=self.open_ends[::-1])


def tour(blocks: list[Block], ground: Ground, start: Array | None) -> list[Visit]:
    """Every lane in visiting order, each leading the way that it is driven."""
    runs, count = [], 0
    for number, block in enumerate(blocks, 1):
        for run in block.runs:
            runs.append([_inspect(number, count + place, lane, ground) for place, lane in enumerate(run, 1)])
            count += len(run)
    runs = _with_access(runs, ground, start)
    options = [[_there_and_back(run[::step], back) for step in (1, -1) for back in (False, True)] for run in runs]
    starts = [_ends_of(run)[0] for run in options[0]] if start is None else [start]
    return min((_nearest_first(options, place) for place in starts), key=lambda found: found[0])[1]


def path_of(visits: list[Visit], ground: Ground, headland: float | None) -> Array:
    """`headland` is in pixels; without it, the rover turns half a lane's width out."""
    parts, last = [np.zeros((0, 2))], None
    for visit in (visit for visit in visits if visit.is_driven):
        entry, far_end = visit.reversed().mouth, visit.mouth
        if last:
            beyond = min(last.width, entry.width) / 2 if headland is None else headland
            parts.append(ground.turn(last, entry, beyond))
        parts += [visit.way] if visit.open_ends[1] else [visit.way, visit.way[::-1]]
        last = far_end if visit.open_ends[1] else entry
    path = np.vstack(parts)
    return np.asarray(path[np.hypot(*np.diff(path, axis=0, prepend=np.inf).T) > 1e-6])


def _ends_of(run: list[Visit]) -> tuple[Array, Array]:
    """Where the rover goes in, and where it comes out."""
    driven = [visit for visit in run if visit.is_driven] or run
    return driven[0].way[0], driven[-1].way[-1 if driven[-1].open_ends[1] else 0]


def _nearest_first(options: list[list[list[Visit]]], place: Array) -> tuple[float, list[Visit]]:
    """The visits, after the distance between their runs. Each run has four ways to be driven."""
    ends = np.array([[_ends_of(run) for run in ways] for ways in options])
    left, between, visits = np.ones(len(options), bool), 0.0, []
    while left.any():
        distances = np.where(left[:, None], np.linalg.norm(ends[:, :, 0] - place, axis=2), np.inf)
        number, way = np.unravel_index(distances.argmin(), distances.shape)
        visits += (run := options[number][way])
        left[number] = False
        if any(visit.is_driven for visit in run):
            between, place = between + distances.min(), ends[number, way, 1]
    return between, visits


def _inspect(block: int, number: int, lane: Lane, ground: Ground) -> Visit:
    way = ground.down(lane)
    if isinstance(way, Obstruction):
        return Visit(block, number, lane, Status.TOO_NARROW if way.narrow else Status.BLOCKED, way.place[None])
    return Visit(block, number, lane, Status.DRIVEN, way)


def _with_access(runs: list[list[Visit]], ground: Ground, start: Array | None) -> list[list[Visit]]:
    """Keeps to the region that holds the most lane, or the lane nearest the start, and finds its dead ends."""
    if not (clear := [visit for run in runs for visit in run if visit.is_driven]):
        return runs
    ends = np.array([visit.way[[0, -1]] for visit in clear])
    regions = look_up(ground.regions([]), ends[:, 0])
    home = np.bincount(regions, [length_of(visit.way) for visit in clear]).argmax()
    if start is not None:
        home = regions[np.linalg.norm(ends - start, axis=2).min(axis=1).argmin()]
    headlands = look_up(ground.regions([visit.lane for visit in clear]), ends)
    shared = np.bincount(headlands.ravel())[headlands] > 1
    changed = {}
    for visit, region, (first, last) in zip(clear, regions, shared.tolist(), strict=True):
        if region != home:
            changed[visit.number] = replace(visit, status=Status.CUT_OFF, way=visit.way[:1])
        elif first != last:
            changed[visit.number] = replace(visit, status=Status.DEAD_END, open_ends=(first, last))
    return [[changed.get(visit.number, visit) for visit in run] for run in runs]


def _there_and_back(run: list[Visit], from_b: bool) -> list[Visit]:
    """A lane that is left out, or is a dead end, leaves the rover on the headland where it was."""
    visits = []
    for visit in run:
        from_b = from_b if visit.open_ends[from_b] else not from_b
        visits.append(visit.reversed() if from_b else visit)
        from_b ^= visit.status is Status.DRIVEN
    return visits
