"""Cuts a route into legs. Each ends at a point that the rover must reach; between, it may take its own way."""

import cmath
import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise

import numpy as np

from forestnav_ros.bounds import clamp

HOME = -1
"""Stands for home where the index of a point is expected."""
DENSE_SPACING, DENSE_STEPS = 8.0, 8
"""So many steps in a row, each shorter than this, are a recording and not waypoints."""
SMOOTHING, WIDEST_SMOOTHING = 3.0, 30
"""Metres, and at most points, to either side."""
SPACING = 1.5
HAIRPIN, PLANNED_CORNER = math.radians(110), math.radians(45)


class Leg:
    def __init__(self, places: Sequence[complex], indices: Sequence[int]) -> None:
        """`indices` say which of the route's points each place stands for."""
        self.places, self.indices = list(places), list(indices)
        self._marks = list(accumulate((abs(b - a) for a, b in pairwise(places)), initial=0.0))
        self.length, self.end, self.is_straight = self._marks[-1], places[-1], len(places) == 2

    def reversed(self) -> "Leg":
        return Leg(self.places[::-1], self.indices[::-1])

    def ahead(self, along: float) -> int:
        """Which of its places is next."""
        return min(max(bisect_right(self._marks, along), 1), len(self.places) - 1)

    def at(self, along: float) -> complex:
        ahead = self.ahead(along)
        start, step = self.places[ahead - 1], self.places[ahead] - self.places[ahead - 1]
        return start + step * clamp((along - self._marks[ahead - 1]) / (abs(step) or 1), 0, 1)

    def nearest(self, place: complex, first: float = 0.0, last: float = math.inf) -> float:
        """How far along the leg it comes nearest to `place`, between `first` and `last` metres."""
        best, least = first, math.inf
        for ahead in range(self.ahead(first), self.ahead(last) + 1):
            start, mark = self.places[ahead - 1], self._marks[ahead - 1]
            length = self._marks[ahead] - mark
            direction = (self.places[ahead] - start) / (length or 1)
            along = clamp(((place - start) * direction.conjugate()).real, max(first - mark, 0), length)
            if (distance := abs(start + direction * along - place)) < least:
                best, least = mark + along, distance
        return best


def legs_through(places: Sequence[complex], indices: Sequence[int], fewest_steps: int = DENSE_STEPS) -> list[Leg]:
    legs: list[Leg] = []
    first = 0
    for dense, run in groupby(abs(b - a) < DENSE_SPACING for a, b in pairwise(places)):
        last = first + len(list(run))
        if dense and last - first >= fewest_steps:
            legs += _recorded(places[first : last + 1], indices[first : last + 1])
        else:
            legs += (Leg(places[at : at + 2], indices[at : at + 2]) for at in range(first, last))
        first = last
    return legs


def planned_legs(places: Sequence[complex], indices: Sequence[int]) -> list[Leg]:
    """Cut only at sharp corners. A point midway along each step makes the rover keep to the line."""
    steps = [b - a for a, b in pairwise(places)]
    turns = (abs(cmath.phase(after * before.conjugate())) for before, after in pairwise(steps))
    corners = [at for at, turn in enumerate(turns, 1) if turn > PLANNED_CORNER]
    legs = []
    for first, last in pairwise([0, *corners, len(steps)] if steps else []):
        line = [(places[at] + share * steps[at], indices[at + 1]) for at in range(first, last) for share in (0.5, 1)]
        legs.append(Leg(*zip((places[first], indices[first]), *line, strict=True)))
    return legs


def _recorded(places: Sequence[complex], indices: Sequence[int]) -> Iterator[Leg]:
    """Smoothed, thinned where the recorder stood still, and cut at each hairpin so that its tip is driven to."""
    smooth, kept = _smoothed(places), [0]
    for at in range(1, len(smooth) - 1):
        if abs(smooth[at] - smooth[kept[-1]]) >= SPACING:
            kept.append(at)
    kept.append(len(smooth) - 1)
    line = [smooth[at] for at in kept]
    tips = list(_hairpins(line))
    for tip in tips:  # Smoothing and thinning have both blunted it.
        kept[tip] = max(range(kept[tip - 1], kept[tip + 1]), key=lambda at: abs(smooth[at] - line[max(tip - 2, 0)]))
        line[tip] = places[kept[tip]]
    for first, last in pairwise([0, *tips, len(line) - 1]):
        yield Leg(line[first : last + 1], [indices[at] for at in kept[first : last + 1]])


def _smoothed(places: Sequence[complex]) -> list[complex]:
    """The ends stay where they are."""
    line, steps = np.array(places), min(DENSE_STEPS, len(places) - 1)
    # Over several steps, so that noise does not pass for speed, and of the faster ones, so that rests do not count.
    pace = float(np.percentile(np.abs(line[steps:] - line[:-steps]), 75)) / steps
    reach = min(round(SMOOTHING / max(pace, 1e-3)), WIDEST_SMOOTHING, len(line) - 1)
    weights = np.bartlett(2 * reach + 1)
    smooth = np.convolve(np.pad(line, reach, "reflect", reflect_type="odd"), weights / weights.sum(), "valid")
    return [complex(place) for place in smooth]


def _hairpins(line: Sequence[complex]) -> Iterator[int]:
    def turn(at: int) -> float:
        before, after = line[at] - line[max(at - 2, 0)], line[min(at + 2, len(line) - 1)] - line[at]
        return abs(cmath.phase(after * before.conjugate()))

    for sharp, run in groupby(range(1, len(line) - 2), key=lambda at: turn(at) > HAIRPIN):
        if sharp:
            bend = list(run)
            yield max(bend, key=lambda at: abs(line[at] - line[max(bend[0] - 2, 0)]))
