"""The simulated camera as a device that the camera node opens. `inside/sitecustomize.py` is its driver."""

import contextlib
import os
import time

import cv2
import numpy as np

SIZE, FPS, BUFFERS = (640, 480), 30, 4


class Webcam:
    def __init__(self, path):
        self.path, self._pipe = path, None
        self._buffers = np.lib.format.open_memmap(f"{path}.npy", "w+", np.uint8, (BUFFERS, *SIZE[::-1], 2))
        self.covered = self.repeats = False
        self.frames = 0

    def plug(self):
        os.mkfifo(self.path)
        self._pipe = os.open(self.path, os.O_RDWR | os.O_NONBLOCK)

    def unplug(self):
        pipe, self._pipe = self._pipe, None
        self.path.unlink()
        os.close(pipe)

    def show(self, picture):
        if not self.repeats:
            self.frames += 1
            picture = cv2.resize(picture // 40 if self.covered else picture, SIZE)
            self._buffers[self.frames % BUFFERS] = cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_YUYV)
        if pipe := self._pipe:
            with contextlib.suppress(OSError):  # Nobody reads it, or it has just been unplugged.
                os.write(pipe, np.array([time.monotonic(), self.frames % BUFFERS]).tobytes())
