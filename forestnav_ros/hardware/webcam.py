"""A V4L2 camera."""

import contextlib
import fcntl
import struct
import time
from pathlib import Path

import cv2

from forestnav_ros.errors import DeviceError
from forestnav_ros.hardware.settings import CameraSettings
from forestnav_ros.vision.pixels import Picture

BY_ID = Path("/dev/v4l/by-id")
VIDIOC_S_CTRL = 0xC008561C
CONTROLS = {
    0x009A0903: 0,  # exposure_dynamic_framerate: left on, a C270 drops to a few blurred frames a second at dusk.
    0x00980918: 0,  # power_line_frequency: no lamp flickers in a forest, so any exposure time will do.
}
OLDEST_S = 5.0


def is_device(source: str) -> bool:
    return not source or source.startswith("/dev/") or (source.isdigit() and not Path(source).exists())


def find_camera(source: str) -> Path:
    """With no `source`, a camera is found again under whatever number it comes back with."""
    if source:
        path = Path(f"/dev/video{source}" if source.isdigit() else source)
        if not path.exists():
            raise DeviceError(f"there is no camera at {path}")
        return path
    if not (cameras := sorted(BY_ID.glob("*-video-index0"))):
        raise DeviceError(f"no USB camera is plugged in (nothing in {BY_ID})")
    return cameras[0]


class Webcam:
    """Call `read` without pause, or the driver queues old frames."""

    def __init__(self, settings: CameraSettings) -> None:
        self.path = find_camera(settings.source)
        self._capture = cv2.VideoCapture(str(self.path.resolve()), cv2.CAP_V4L2)
        if not self._capture.isOpened():
            raise DeviceError(f"{self.path} cannot be opened: is it in use, and is this user in the `video` group?")
        # Up to 640x480, USB 2 carries 30 plain frames a second, which saves decoding JPEG.
        plain = settings.width * settings.height <= 640 * 480
        self._capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*("YUYV" if plain else "MJPG")))
        self._capture.set(cv2.CAP_PROP_FRAME_WIDTH, settings.width)
        self._capture.set(cv2.CAP_PROP_FRAME_HEIGHT, settings.height)
        self._capture.set(cv2.CAP_PROP_FPS, settings.fps)
        self._capture.set(cv2.CAP_PROP_BUFFERSIZE, 2)
        for control, value in CONTROLS.items():
            with (
                contextlib.suppress(OSError),
                self.path.open("rb", buffering=0) as device,
            ):  # Not every camera has them.
                fcntl.ioctl(device, VIDIOC_S_CTRL, struct.pack("Ii", control, value))

    def read(self) -> tuple[Picture, float]:
        """The next picture, and how many seconds ago it was captured."""
        ok, picture = self._capture.read()
        if not ok:
            raise DeviceError(f"{self.path} has stopped sending frames")
        age = time.monotonic() - self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        return picture, age if 0 <= age < OLDEST_S else 0.0  # Some drivers stamp by another clock, or not at all.

    def close(self) -> None:
        self._capture.release()
