"""Plain masks whose lanes are known without the generator."""

import numpy as np

PITCH, FIRST, LAST = 16, 40, 200


def hedges(count=6, size=(180, 240)):
    """Level rows 4 pixels thick from x = FIRST to LAST. Lane n runs along y = 40 + 16n − 8.5."""
    crop = np.zeros(size, bool)
    for row in range(count):
        crop[38 + PITCH * row : 42 + PITCH * row, FIRST:LAST] = True
    return crop


def lane_y(number):
    return 31.5 + PITCH * number


def lanes_crossed(path, x=120):
    """The lanes in which a path passes this column, in order."""
    passing = np.flatnonzero((path[:-1, 0] < x) != (path[1:, 0] < x))
    share = (x - path[passing, 0]) / (path[passing + 1, 0] - path[passing, 0])
    return np.rint((path[passing, 1] + share * (path[passing + 1, 1] - path[passing, 1]) - 31.5) / PITCH).tolist()
