"""Polylines, as arrays with a row of x and y for each point."""

import cv2
import numpy as np

from forestnav_ros.vision.pixels import Array


def marks(line: Array) -> Array:
    """How far along the line each point lies."""
    steps, along = line[1:] - line[:-1], np.zeros(max(len(line), 1))
    np.hypot(steps[:, 0], steps[:, 1]).cumsum(out=along[1:])
    return along


def length_of(line: Array) -> float:
    return float(marks(line)[-1])


def at(line: Array, along: Array | list[float]) -> Array:
    return _between(line, marks(line), along)


def _between(line: Array, known: Array, along: Array | list[float]) -> Array:
    points = np.empty((len(along), 2))
    points[:, 0], points[:, 1] = np.interp(along, known, line[:, 0]), np.interp(along, known, line[:, 1])
    return points


def resampled(line: Array, step: float) -> Array:
    """Evenly, with at most `step` between points."""
    known = marks(line)
    return _between(line, known, np.linspace(0, known[-1], int(known[-1] / step) + 2))


def smoothed(line: Array, reach: int) -> Array:
    """Over `reach` points to either side. The ends stay where they are."""
    reach = min(reach, len(line) - 1)
    weights = np.bartlett(2 * reach + 3)[1:-1]
    padded = np.vstack([2 * line[0] - line[reach:0:-1], line, 2 * line[-1] - line[-2 : -reach - 2 : -1]])
    return np.column_stack([np.convolve(axis, weights / weights.sum(), "valid") for axis in padded.T])


def simplified(line: Array, tolerance: float) -> Array:
    """Only the corners that it needs to stay within `tolerance`."""
    corners = cv2.approxPolyDP((line - line[0]).astype(np.float32), tolerance, closed=False)
    return np.asarray(corners[:, 0] + line[0])


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.hypot(vectors[..., :1], vectors[..., 1:]), 1e-9))


def dot(one: Array, other: Array) -> Array:
    """Of each pair of vectors. It is several times as fast as a sum along the last axis."""
    return np.asarray(one[..., 0] * other[..., 0] + one[..., 1] * other[..., 1])


def heading(line: Array, start: float, stop: float) -> Array:
    """The unit vector from the point that is `start` along the line to the one that is `stop` along it."""
    first, last = at(line, [start, stop])
    return unit(last - first)


def across(vectors: Array) -> Array:
    """Turned by a right angle."""
    return np.asarray(vectors[..., ::-1] * (-1, 1))


def look_up(grid: Array, points: Array) -> Array:
    """The value of the pixel that each point lies in, or of the nearest one."""
    pixels = np.maximum((points + 0.5).astype(int), 0)
    return np.asarray(grid[np.minimum(pixels[..., 1], len(grid) - 1), np.minimum(pixels[..., 0], grid.shape[1] - 1)])


def draw(canvas: Array, lines: list[Array], colour: tuple[int, ...], thickness: int = 1, soft: bool = False) -> None:
    fixed_point = [np.rint(16 * line).astype(np.int32) for line in lines]
    cv2.polylines(canvas, fixed_point, False, colour, thickness, cv2.LINE_AA if soft else cv2.LINE_8, shift=4)
