"""Depth from a calibrated stereo pair, by OpenCV's semi-global matching."""

import math
from collections import deque
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

import cv2
import numpy as np

from forestnav_ros.errors import FrameError
from forestnav_ros.messages import read_lens
from forestnav_ros.vision.camera import Lens
from forestnav_ros.vision.depth import Depth
from forestnav_ros.vision.pixels import Array, Picture, Size, resize, size_of

Side = Literal["left", "right"]
WIDTH, BLOCK, NEAREST = 256, 7, 0.35
"""The width that pictures are matched at, the side of a matched block, and the least depth in metres."""
TOGETHER_S = 0.02


@dataclass(frozen=True)
class Eye:
    """One camera of a pair, as its `CameraInfo` gives it."""

    lens: Lens
    rectified: Lens
    rotation: tuple[float, ...]
    baseline: float
    """In metres to the right of the left camera."""


def read_eye(info: Any) -> Eye | None:
    """None for a camera that is not calibrated."""
    r, p = (info.r, info.p) if hasattr(info, "r") else (info.R, info.P)
    if not ((lens := read_lens(info)) and p[0] > 0 and p[5] > 0 and any(r) and math.isfinite(sum(r) + sum(p))):
        return None
    return Eye(lens, _rectified(info, np.reshape(p, (3, 4))), tuple(map(float, r)), float(-p[3] / p[0]))


def _rectified(info: Any, matrix: Array) -> Lens:
    size = np.array([info.roi.width or info.width, info.roi.height or info.height])
    fx, fy = (matrix.diagonal()[:2] / size).tolist()
    cx, cy = ((matrix[:2, 2] + 0.5 - (info.roi.x_offset, info.roi.y_offset)) / size).tolist()
    return Lens((fx, fy), (cx, cy))


class Stereo:
    """Pairs the two cameras' pictures, which may come in either order."""

    def __init__(self) -> None:
        self.eyes: dict[Side, Eye | None] = {"left": None, "right": None}
        self._waiting = {side: deque[tuple[float, Picture, str]](maxlen=4) for side in self.eyes}

    def add(self, side: Side, picture: Picture, stamp: float, frame_id: str) -> tuple[float, Depth] | None:
        """The left picture's stamp and its depth, once this picture completes a pair."""
        others, new = self._waiting["right" if side == "left" else "left"], (stamp, picture, frame_id)
        other = min(others, key=lambda one: abs(one[0] - stamp), default=None)
        if not other or abs(other[0] - stamp) > TOGETHER_S:
            self._waiting[side].append(new)
            return None
        while others.popleft() is not other:
            pass
        left, right = (new, other) if side == "left" else (other, new)
        if not (self.eyes["left"] and self.eyes["right"]):
            raise FrameError("a stereo pair needs both cameras' calibrated camera_info")
        metres, lens = match(left[1], right[1], self.eyes["left"], self.eyes["right"])
        return left[0], Depth(metres, left[2], lens)


def match(left: Picture, right: Picture, left_eye: Eye, right_eye: Eye) -> tuple[Array, Lens]:
    """Metres with NaN for no match, and their lens: the rectified left view, less the strip that has no partner."""
    if (baseline := right_eye.baseline - left_eye.baseline) <= 0:
        raise FrameError("the right camera_info's P has no baseline to the right: calibrate the two as a pair")
    width, height = size_of(left)
    size, lens = (WIDTH, min(max(round(WIDTH * height / width), 2 * BLOCK), 2 * WIDTH)), left_eye.rectified
    scale = lens.focal[0] * WIDTH * baseline
    span = min(16 * math.ceil(scale / NEAREST / 16), WIDTH // 2)
    pair = [
        cv2.remap(cv2.cvtColor(resize(picture, size), cv2.COLOR_BGR2GRAY), *_maps(eye, lens, size), cv2.INTER_LINEAR)
        for picture, eye in ((left, left_eye), (right, right_eye))
    ]
    smoothness = {"P1": 8 * BLOCK**2, "P2": 32 * BLOCK**2, "mode": cv2.StereoSGBM_MODE_SGBM_3WAY}
    checks = {"uniquenessRatio": 10, "disp12MaxDiff": 1, "speckleWindowSize": 50, "speckleRange": 2}
    disparities = cv2.StereoSGBM.create(0, span, BLOCK, **smoothness, **checks).compute(*pair)[:, span:] / 16
    kept = 1 - span / WIDTH
    cropped = Lens((lens.focal[0] / kept, lens.focal[1]), ((lens.centre[0] - 1 + kept) / kept, lens.centre[1]))
    return (scale / np.where(disparities > 0, disparities, np.nan)).astype(np.float32), cropped


@lru_cache(maxsize=2)
def _maps(eye: Eye, rectified: Lens, size: Size) -> tuple[Array, Array]:
    """Where each rectified pixel lies in the camera's own picture."""
    pixels = (np.indices(size[::-1])[::-1].reshape(2, -1).T + 0.5) / size
    found = eye.lens.pixels(rectified.rays(pixels) @ np.reshape(eye.rotation, (3, 3))) * size - 0.5
    x, y = found.T.reshape(2, *size[::-1]).astype(np.float32)
    return x, y
