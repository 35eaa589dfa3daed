"""The two networks. Each scores the eight moves for many walkers at once, and each walker has genes of its own."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from forestnav_ros.contour.view import BEARINGS, LENGTHS, MIDDLE, MOVES, NEIGHBOURS, SIDE
from forestnav_ros.vision.pixels import Array

FILTERS, FEATURES, HIDDEN, DENSE_HIDDEN = 4, 10, 4, 8
REFUSING, REFUSAL = 2, 30
"""So many of the filters also refuse a move, which then loses so much of its score."""
GAIN = 4
"""Lets genes of ordinary size make a sharp threshold, and outweigh the pull of the goal."""
_TURNS = np.array([0, 1, -1, 2, -2])
_ONWARD, _STRAIGHTNESS = (np.arange(8)[:, None] + _TURNS) % 8, np.cos(BEARINGS[_TURNS, None])
# A row for each move: its own step, and then the five steps that lead on from its end.
_STEPS = np.column_stack([np.arange(8), _ONWARD])
_FROM = np.column_stack([np.full(8, MIDDLE), *[NEIGHBOURS] * len(_TURNS)])
_TO = _FROM + (MOVES @ (1, SIDE))[_STEPS]
_TURNED = np.array([np.rot90(np.arange(SIDE**2).reshape(SIDE, SIDE), turns).ravel() for turns in range(4)])


@dataclass(frozen=True)
class Network:
    shapes: tuple[tuple[int, ...], ...]
    forward: Callable[[list[Array], Array, Array, Array], Array]
    """Here walkers lie along the last axis of every array."""

    @property
    def size(self) -> int:
        return sum(map(math.prod, self.shapes))

    def __call__(self, genes: Array, views: Array, bearings: Array, headings: Array) -> Array:
        """A row of each for each walker. The views are in climb limits."""
        parts = np.split(np.ascontiguousarray(genes.T), np.cumsum(list(map(math.prod, self.shapes)))[:-1])
        weights = [part.reshape(*shape, -1) for part, shape in zip(parts, self.shapes, strict=True)]
        return self.forward(weights, np.ascontiguousarray(views.reshape(-1, SIDE**2).T), bearings, headings).T


def _convolutional(weights: list[Array], cells: Array, bearings: Array, headings: Array) -> Array:
    """One set of kernels slides over the view in all eight directions, so what is learned of one holds for all."""
    kernels, mix, onward, direct, hidden, output = weights
    slopes = (cells[_FROM] - cells[_TO]) / LENGTHS[_STEPS, None]
    holes = np.isnan(slopes)
    slopes[holes] = 0
    by_slope, by_hole, bias = kernels.swapaxes(0, 1)[:, :, None, None]
    filters = np.clip(GAIN * (by_slope * slopes + by_hole * holes + bias), 0, 1)
    steps, refused = np.einsum("kmsw,kw->msw", filters, mix), filters[:REFUSING, :, 0].max(axis=0)
    off_goal, turn = BEARINGS[:, None] - bearings, BEARINGS[:, None] - headings
    own, to_goal = steps[:, 0], np.cos(off_goal)
    best_onward = (steps[:, 1:] + onward[0] * to_goal[_ONWARD] + onward[1] * _STRAIGHTNESS).max(axis=1)
    ground = GAIN * own, best_onward, (np.roll(own, 1, 0) + np.roll(own, -1, 0)) / 2, steps[:, 1:4].mean(axis=1)
    angles = to_goal, np.cos(turn), np.cos(2 * off_goal) / 2, np.cos(2 * turn) / 2, np.sin(off_goal) * np.sin(turn)
    features = np.stack([*ground, *angles, np.ones_like(own)])
    units = np.tanh(np.einsum("fmw,hfw->hmw", features, hidden))
    liking = np.einsum("fmw,fw->mw", features, direct) + np.einsum("hmw,hw->mw", units, output) / 2
    return np.asarray(liking - REFUSAL * refused)


def _dense(weights: list[Array], cells: Array, bearings: Array, headings: Array) -> Array:
    """Its view is turned by right angles to face the goal, or it would have to learn everything four times."""
    hidden, direct, output = weights
    quarters = np.rint(bearings / (np.pi / 2)).astype(int) % 4
    cells = np.take_along_axis(cells, _TURNED[quarters].T, axis=0)
    holes, turned = np.isnan(cells), BEARINGS[2 * quarters]
    angles = np.stack([part(angle - turned) for angle in (bearings, headings) for part in (np.cos, np.sin)])
    cells[holes] = 0
    risks = np.vstack([holes[NEIGHBOURS], np.minimum((cells[NEIGHBOURS] / LENGTHS[:, None]) ** 2, 1)])
    nearest = np.vstack([risks, GAIN / 2 * angles, np.ones_like(bearings)])
    inputs = np.vstack([cells, holes, nearest[len(risks) :]])
    units = np.maximum(np.einsum("iw,hiw->hw", inputs, hidden), 0)
    scores = np.einsum("hw,mhw->mw", units, output) / GAIN**2 + np.einsum("iw,miw->mw", nearest, direct)
    return np.take_along_axis(scores, (np.arange(8)[:, None] - 2 * quarters) % 8, axis=0)


NETWORKS = {
    "convolutional": Network(
        ((FILTERS, 3), (FILTERS,), (2,), (FEATURES,), (HIDDEN, FEATURES), (HIDDEN,)), _convolutional
    ),
    "dense": Network(((DENSE_HIDDEN, 2 * SIDE**2 + 5), (8, 2 * 8 + 5), (8, DENSE_HIDDEN)), _dense),
}
