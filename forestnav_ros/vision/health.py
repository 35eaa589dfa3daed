"""Notices a camera that still sends frames but no longer shows the way."""

import zlib
from collections import deque
from enum import StrEnum

import cv2
import numpy as np

from forestnav_ros.vision.pixels import Picture, resize

FROZEN_AFTER_S = 0.2
DRIVER_BUFFERS = 4
"""A stalled driver may go round this many old frames."""
MIN_BRIGHTNESS = 8
MIN_DETAIL, MIN_GROUND_DETAIL = 1.0, 0.45
"""Mean difference, in grey levels, between a patch of 1/32 of the width and its neighbours. Roads have little."""


class Blindness(StrEnum):
    COVERED = "the lens is covered, or it is too dark"
    FROZEN = "the camera repeats its frames"


class CameraHealth:
    def __init__(self) -> None:
        self._checksums: deque[int] = deque(maxlen=DRIVER_BUFFERS)
        self._changed = 0.0

    def check(self, picture: Picture, stamp: float) -> Blindness | None:
        checksum = zlib.crc32(picture[::2].tobytes())
        if checksum not in self._checksums or stamp < self._changed:
            self._checksums.append(checksum)
            self._changed = stamp
        if _is_covered(picture):
            return Blindness.COVERED
        return Blindness.FROZEN if stamp - self._changed > FROZEN_AFTER_S else None


def _is_covered(picture: Picture) -> bool:
    """Wholly, or over the lower half, where the ground is."""
    # Averaging over patches takes out the sensor's noise; second differences take out the glow of a hand or a leaf.
    patches = resize(cv2.cvtColor(resize(picture, (64, 48)), cv2.COLOR_BGR2GRAY).astype(np.float32), (32, 24))
    detail = np.abs(cv2.Laplacian(patches, cv2.CV_32F))[1:-1, 1:-1] / 4
    dark = patches[13:].mean() < MIN_BRIGHTNESS
    return bool(dark or detail.mean() < MIN_DETAIL or detail[12:].mean() < MIN_GROUND_DETAIL)
