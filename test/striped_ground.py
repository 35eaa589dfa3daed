"""Flat land in stripes of two grounds, as a rover that drives along x sees and feels it."""

from functools import cache

import cv2
import numpy as np

from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.robot import Robot
from forestnav_ros.sim import textures
from forestnav_ros.terrain.felt import UNKNOWN, Felt
from forestnav_ros.terrain.sight.patches import middles
from forestnav_ros.vision.body import Body

SIZE, STEP, FRAME_S, STRIPE = (160, 120), 0.16, 0.25, 3.0
CAMERA = Body(Robot()).camera("", SIZE)
AHEAD, ASIDE = np.nan_to_num(CAMERA.to_ground(middles(SIZE)), nan=99).T.reshape(2, *SIZE[::-1]).astype(np.float32)
FREE = AHEAD < 20
EASY, BAD = 0.1, 0.8


@cache
def grounds():
    rng = np.random.default_rng(0)
    made = textures.turf(rng, np.array([80, 115, 50])), textures.litter(rng, np.array([150, 105, 65]))
    return [cv2.resize(texture[..., 2::-1].astype(np.uint8), (128, 128)) for texture in made]


def is_bad(x):
    return x // STRIPE % 2 == 1


def picture_at(x):
    easy, bad = (
        cv2.remap(ground, (AHEAD + x) * 100, ASIDE * 100, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
        for ground in grounds()
    )
    return np.where(FREE[..., None], np.where(is_bad(AHEAD + x)[..., None], bad, easy), np.uint8(200))


def drive(start, end, names=(UNKNOWN, UNKNOWN), costs=(EASY, BAD)):
    """For each frame, its stamp, the pose and what was felt since the last."""
    for number in range(round(start / STEP), round(end / STEP)):
        stamp, kind = 100 + number * FRAME_S, int(is_bad((number - 0.5) * STEP))
        yield stamp, Odometry(number * STEP, 0.0, 0.0), Felt(names[kind], 1.0, costs[kind], True, stamp - FRAME_S)
