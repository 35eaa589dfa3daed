"""The agent's 5×5 view and its eight moves, which are the same in evolution and on the rover.

A view is a depth image of the ground from straight above, with the rover in the middle cell, a row for each y and a
column for each x. A cell holds how far its ground lies below the rover's, in cell widths. A hole is NaN.
"""

import numpy as np

from forestnav_ros.vision.pixels import Array

SIDE, REACH = 5, 2
MOVES = np.array([(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)])
"""x and y, counter-clockwise."""
LENGTHS = np.hypot(*MOVES.T).astype(np.float32)
BEARINGS = (np.arange(len(MOVES)) * np.pi / 4).astype(np.float32)
MIDDLE = SIDE**2 // 2
NEIGHBOURS = MIDDLE + MOVES @ (1, SIDE)
"""Where each move ends, in a flattened view."""


def view_of(heights: Array) -> Array:
    """From the heights of 5×5 cells in cell widths, on the last two axes."""
    return np.asarray(heights[..., REACH, REACH, None, None] - heights, np.float32)


def slopes_in(views: Array) -> Array:
    """Of each move from the middle; positive uphill."""
    return np.asarray(-views.reshape(-1, SIDE**2)[:, NEIGHBOURS] / LENGTHS)
