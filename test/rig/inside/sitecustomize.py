"""Loaded into each process of the stack, to put the rig behind OpenCV's V4L2 capture and behind the system's clock."""

import os
import time

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # As our programs do before they import NumPy.

import cv2
import numpy as np


class Capture:
    """The device is a pipe that announces frames, which lie in shared memory as a driver's would."""

    def __init__(self, path, _):
        self._pipe, self._stamp = os.open(path, os.O_RDONLY), 0.0
        self._buffers = np.load(f"{path}.npy", mmap_mode="r")

    def isOpened(self):
        return True

    def set(self, *_):
        pass

    def get(self, _):
        return 1000 * self._stamp

    def read(self):
        if not (announced := os.read(self._pipe, 1 << 16)):
            return False, None
        self._stamp, buffer = np.frombuffer(announced)[-2:].tolist()
        return True, cv2.cvtColor(self._buffers[int(buffer)], cv2.COLOR_YUV2BGR_YUYV)

    def release(self):
        os.close(self._pipe)


cv2.VideoCapture = Capture

if path := os.environ.get("RIG_CLOCK"):
    offset, true_time = np.load(path, mmap_mode="r"), time.time
    time.time = lambda: true_time() + float(offset[0])
