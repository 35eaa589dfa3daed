"""Notices a camera that still sends frames but no longer shows the way."""

import zlib
from dataclasses import dataclass
from enum import StrEnum

import cv2

from forestnav_ros.vision.pixels import Picture, resize

FROZEN_AFTER_S = 0.2
MIN_BRIGHTNESS = 8
MIN_DETAIL = 0.7
"""Mean size, in grey levels, of what changes from one patch of 1/32 of the width to the next."""


class Blindness(StrEnum):
    COVERED = "the lens is covered, or it is too dark"
    FROZEN = "the camera repeats one frame"


@dataclass
class CameraHealth:
    _checksum: int = -1
    _changed: float = 0.0

    def check(self, picture: Picture, stamp: float) -> Blindness | None:
        checksum = zlib.crc32(picture[::8].tobytes())
        if checksum != self._checksum or stamp < self._changed:
            self._checksum, self._changed = checksum, stamp
        # Averaging over patches takes out the sensor's noise; second differences take out the glow of a hand or a leaf.
        patches = cv2.cvtColor(resize(picture, (32, 24)), cv2.COLOR_BGR2GRAY)
        detail = cv2.norm(cv2.Laplacian(patches, cv2.CV_16S)[1:-1, 1:-1], cv2.NORM_L1) / patches.size / 4
        if cv2.mean(patches)[0] < MIN_BRIGHTNESS or detail < MIN_DETAIL:
            return Blindness.COVERED
        return Blindness.FROZEN if stamp - self._changed > FROZEN_AFTER_S else None
