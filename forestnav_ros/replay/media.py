"""Videos and folders of pictures as recordings."""

import math
from collections.abc import Iterator
from pathlib import Path

import cv2

from forestnav_ros.errors import FrameError, InputError
from forestnav_ros.limits import PICTURE_PIXELS, at_most
from forestnav_ros.replay.pictures import read_picture
from forestnav_ros.replay.recording import Event, Frame, Recording


class Pictures(Recording):
    def __init__(self, path: Path, files: list[Path], fps: float) -> None:
        super().__init__(path, len(files), {"camera": f"{len(files)} pictures, taken as {fps:g} a second"})
        self._files, self._fps = files, fps

    def events(self) -> Iterator[Event]:
        for number, file in enumerate(self._files):
            try:
                yield number / self._fps, Frame(read_picture(file), file=file.name)
            except FrameError as error:
                yield number / self._fps, error


class Video(Recording):
    def __init__(self, path: Path, fallback_fps: float) -> None:
        capture = _open(path)
        pixels = int(capture.get(cv2.CAP_PROP_FRAME_WIDTH) * capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
        at_most(pixels, PICTURE_PIXELS, "pixels in a frame", of=path)
        playable, count, fps = capture.grab(), capture.get(cv2.CAP_PROP_FRAME_COUNT), capture.get(cv2.CAP_PROP_FPS)
        capture.release()
        if not playable:
            raise InputError(f"{path} is not a bag, a picture or a video that can be played")
        self._fps = fps if 0 < fps <= 1000 else fallback_fps
        super().__init__(path, int(count) if count > 0 else None, {"camera": f"a video at {self._fps:.4g} frames/s"})

    def events(self) -> Iterator[Event]:
        capture, time, count = _open(self.path), -math.inf, 0
        try:
            while (read := capture.read())[0]:
                # Phones record at a varying rate, and raw streams carry no times at all.
                stated = max(capture.get(cv2.CAP_PROP_POS_MSEC) / 1000, 0)
                time, count = stated if stated > time else time + 1 / self._fps, count + 1
                yield time, Frame(read[1])
        finally:
            capture.release()
        note = f"The video ends after {count} of the {self.frame_count} frames that it states."
        if self.frame_count and count < 0.98 * self.frame_count - 1 and note not in self.notes:
            self.notes.append(note)


def _open(path: Path) -> cv2.VideoCapture:
    capture = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
    capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)  # Phones store the picture on its side, with a tag that says so.
    return capture
