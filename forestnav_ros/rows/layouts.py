"""Where the rows of a generated field run, and the true ends of its lanes. Everything is in pixels."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from forestnav_ros.rows.lines import across, length_of, unit
from forestnav_ros.vision.pixels import Array

SHORTEST_ROW, HEADLAND, EDGE = 2.5, (1.6, 4.0), 1.0
"""In pitches."""
STEP = 2.0
Border = tuple[Array, float]
"""A planting keeps to where the dot product with this direction is less than this number."""


@dataclass(frozen=True)
class Planting:
    """The truth of one block."""

    rows: list[Array]
    """In order across the block, all running the same way."""
    pitch: float

    def lane_ends(self) -> Array:
        """Both ends of each lane: in its middle, level with the end of the shorter row."""
        ends = [[_lane_end(one, other, end) for end in (0, -1)] for one, other in pairwise(self.rows)]
        return np.array(ends).reshape(-1, 2, 2)


def _lane_end(one: Array, other: Array, end: int) -> Array:
    spans = [(a[end], b[np.hypot(*(b - a[end]).T).argmin()]) for a, b in ((one, other), (other, one))]
    return np.asarray(np.mean(min(spans, key=lambda span: math.dist(*span)), axis=0))


def lay_out(rng: np.random.Generator, size: int, pitch: float, rows: int, curved: bool, blocks: int) -> list[Planting]:
    """Up to `blocks` blocks of up to `rows` rows, as far as they fit in a square of `size`."""
    edge = EDGE * pitch
    frame = [(sign * axis, size - edge if sign > 0 else -edge) for axis in np.eye(2) for sign in (1, -1)]
    plots, heading = [(frame, np.full(2, size / 2))], _heading(rng)
    for split in range(blocks - 1):
        borders, centre = plots.pop(0)
        normal = _direction(heading + split * math.pi / 2 + rng.normal(0, 0.2))
        half = rng.uniform(*HEADLAND) * pitch / 2
        plots += [([*borders, (n, float(n @ centre) - half)], centre - n * size / 4) for n in (normal, -normal)]
    found = []
    for borders, centre in plots:
        alike = blocks == 1 or rng.random() < 0.4
        own_heading, own_pitch = (heading, pitch) if alike else (_heading(rng), pitch * rng.uniform(0.75, 1.3))
        lines = _rows(rng, size, own_pitch, rows, curved)
        forward = _direction(own_heading)
        placed = [_inside(centre + line @ np.array([forward, across(forward)]), borders) for line in lines]
        if len(kept := _longest_run(placed, own_pitch)) > 1:
            found.append(Planting(kept, own_pitch))
    return found


def _heading(rng: np.random.Generator) -> float:
    return float(rng.integers(4) * math.pi / 2 if rng.random() < 0.1 else rng.uniform(0, math.tau))


def _direction(heading: float) -> Array:
    return np.array([math.cos(heading), math.sin(heading)])


def _rows(rng: np.random.Generator, size: int, pitch: float, count: int, curved: bool) -> list[Array]:
    """About the origin, running along x."""
    spacing = np.exp(rng.normal(0, rng.choice([0.02, 0.08, 0.25]), count)).clip(0.5, 2)
    spacing *= np.where(rng.random(count) < rng.choice([0, 0, 0.08]), rng.uniform(1.3, 3.5, count), 1)
    offsets = pitch * spacing.clip(max=4).cumsum()
    offsets -= offsets.mean()
    half = size * rng.uniform(0.2, 0.55)
    firsts, lasts = -half + _end_offsets(rng, offsets, pitch), half + _end_offsets(rng, offsets, pitch)
    waves = [(size * rng.uniform(*span), rng.uniform(0, math.tau)) for span in ((0.9, 2.5), (0.35, 0.8))]
    slopes = rng.uniform(0, (0.7, 0.3)) * curved * (rng.random() < 0.75)
    drift = rng.normal(0, 1.5 / size)
    wander = pitch * rng.choice([0, 0.03, 0.1, 0.2] if curved else [0, 0, 0.03, 0.1])
    bend = curved * (not slopes.any()) * rng.uniform(0.3, 1) / (np.abs(offsets).max() + max(4 * pitch, size / 5))
    lines = []
    for offset, first, last in zip(offsets, firsts, lasts, strict=True):
        x = np.arange(first, max(last, first + STEP), STEP)
        y = offset + wander * np.sin(x / (pitch * rng.uniform(3, 10)) + rng.uniform(0, math.tau))
        for slope, (length, phase) in zip(slopes, waves, strict=True):
            y += slope * length / math.tau * np.sin(math.tau * x / length + phase + drift * offset)
        if bend:  # Terraces round a hill.
            x, y = (1 / bend + y) * np.sin(x * bend), (1 / bend + y) * np.cos(x * bend) - 1 / bend
        lines.append(np.column_stack([x, y]))
    return lines


def _end_offsets(rng: np.random.Generator, offsets: Array, pitch: float) -> Array:
    """How far each row's end lies from a square border: slanted, with a corner, steps, and uneven ends."""
    slant = rng.normal(0, 0.4) * offsets + rng.normal(0, 0.6) * np.maximum(offsets - rng.choice(offsets), 0)
    steps = (rng.normal(0, 4 * pitch, len(offsets)) * (rng.random(len(offsets)) < 0.04)).cumsum()
    border = slant + steps + rng.normal(0, pitch * rng.choice([0.03, 0.15, 0.6]), len(offsets))
    return np.asarray(border - np.median(border))


def _inside(line: Array, borders: list[Border]) -> Array:
    inside = np.logical_and.reduce([line @ normal < limit for normal, limit in borders])
    runs = np.flatnonzero(np.diff(inside, prepend=False, append=False)).reshape(-1, 2)
    return line[slice(*max(runs, key=lambda run: run[1] - run[0], default=(0, 0)))]


def _longest_run(rows: list[Array], pitch: float) -> list[Array]:
    """Of rows that each have a lane of some length to the next."""
    runs: list[list[Array]] = [[]]
    for row in rows:
        if length_of(row) < SHORTEST_ROW * pitch:
            runs.append([])
            continue
        if runs[-1]:
            first, last = (_lane_end(runs[-1][-1], row, end) for end in (0, -1))
            if (last - first) @ unit(row[-1] - row[0]) < SHORTEST_ROW * pitch:
                runs.append([])
        runs[-1].append(row)
    return max(runs, key=len)
