"""What the rover must not touch. Seen from above, each obstacle is all within a radius of a segment."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from forestnav_ros.vision.pixels import Array


class Kind(IntEnum):
    TREE = 0
    STUMP = 1
    LOG = 2
    BUSH = 3


def to_segments(points: Array, starts: Array, ends: Array) -> Array:
    """Distances, broadcast over all axes but the last."""
    along, offset = ends - starts, points - starts
    share = np.clip((offset * along).sum(-1) / np.maximum((along**2).sum(-1), 1e-12), 0, 1)
    return np.asarray(np.linalg.norm(offset - share[..., None] * along, axis=-1))


def _side(start: Array, end: Array, point: Array) -> Array:
    a, b = end - start, point - start
    return np.asarray(a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0])


def between_segments(a: Array, b: Array, c: Array, d: Array) -> Array:
    """Distances from `a`-`b` to `c`-`d`."""
    crossing = (_side(a, b, c) * _side(a, b, d) < 0) & (_side(c, d, a) * _side(c, d, b) < 0)
    ends = to_segments(a, c, d), to_segments(b, c, d), to_segments(c, a, b), to_segments(d, a, b)
    return np.where(crossing, 0, np.minimum.reduce(ends))


@dataclass(frozen=True)
class Obstacles:
    kind: Array
    start: Array
    end: Array
    """The same as `start`, except for a log."""
    radius: Array
    height: Array

    def __len__(self) -> int:
        return len(self.kind)

    def __getitem__(self, chosen: Array | slice) -> "Obstacles":
        return Obstacles(*(column[chosen] for column in vars(self).values()))

    def __add__(self, other: "Obstacles") -> "Obstacles":
        return Obstacles(*map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True)))

    @property
    def centre(self) -> Array:
        return np.asarray((self.start + self.end) / 2)

    def gaps(self, points: Array) -> Array:
        """From each point to each obstacle's surface; negative inside."""
        return np.asarray(to_segments(points[..., None, :], self.start, self.end) - self.radius)

    def gaps_along(self, starts: Array, ends: Array) -> Array:
        """From each segment to each obstacle's surface."""
        apart = between_segments(starts[..., None, :], ends[..., None, :], self.start, self.end)
        return np.asarray(apart - self.radius)

    def circles(self) -> Array:
        """Rows of x, y, radius and kind. A log is a chain of circles, half a radius apart."""
        counts = np.ceil(2 * np.hypot(*(self.end - self.start).T) / self.radius).astype(int) + 1
        owner = np.repeat(np.arange(len(self)), counts)
        share = (np.arange(len(owner)) - (counts.cumsum() - counts)[owner]) / np.maximum(counts - 1, 1)[owner]
        places = self.start[owner] + share[:, None] * (self.end - self.start)[owner]
        return np.column_stack([places, self.radius[owner], self.kind[owner]])
