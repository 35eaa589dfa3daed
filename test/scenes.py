"""Masks of flat worlds, as the default camera sees them."""

import numpy as np

from forestnav_ros.road.extractor import WORKING_SIZE
from forestnav_ros.robot import Robot
from forestnav_ros.sim.obstacles import Kind, Obstacles
from forestnav_ros.vision.body import Body

CAMERA = Body(Robot()).camera("", (640, 480))
PIXELS = (np.indices(WORKING_SIZE[::-1])[::-1].reshape(2, -1).T + 0.5) / WORKING_SIZE


def mask(covers, camera=CAMERA):
    """`covers` takes the ground's x and y, in the base frame."""
    x, y = camera.to_ground(PIXELS).T
    return (covers(x, y) & (x < 12)).reshape(WORKING_SIZE[::-1])


def band(x, y, offset=0.0, heading=0.0, width=0.4):
    return np.abs(y * np.cos(heading) - x * np.sin(heading) - offset) < width / 2


EVERYWHERE = mask(lambda x, y: x > 0)


def obstacles_of(*rows):
    """Rows of x, y, radius, and for a log its other end."""
    starts, ends = np.array([row[:2] for row in rows], float), np.array([row[3:] or row[:2] for row in rows], float)
    kinds = np.array([Kind.LOG if row[3:] else Kind.TREE for row in rows])
    return Obstacles(kinds, starts, ends, np.array([row[2] for row in rows]), np.ones(len(rows)))
