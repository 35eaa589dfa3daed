"""A recording in progress: a new bag with its conditions beside it, written by a thread so that no sensor waits."""

import itertools
import re
import threading
import time
from collections import deque
from collections.abc import Sequence
from contextlib import closing
from datetime import datetime
from pathlib import Path

from forestnav_ros.errors import DeviceError
from forestnav_ros.hardware import disk
from forestnav_ros.hardware.bag_writer import BagWriter
from forestnav_ros.hardware.conditions import Conditions
from forestnav_ros.hardware.settings import RecorderSettings
from forestnav_ros.robot import Robot
from forestnav_ros.route.files import read_route
from forestnav_ros.topics import CAMERA_INFO, COMPRESSED, DECISION, GOAL, GPS, IMU, JOINTS, ODOMETRY, TF_STATIC, Topic

SENSORS = (COMPRESSED, CAMERA_INFO, JOINTS, ODOMETRY, IMU, GPS, TF_STATIC)
OF_A_TRIAL = (*SENSORS, GOAL, DECISION)
SYNC_EVERY_S = 0.5
BACKLOG = 3000
"""Messages: about ten seconds of every sensor, for an SD card that stalls."""
LAST_SHARE = 0.2
"""Of `keep_free_mb`: a trial's figures need no frames, so all else is recorded until only this is left."""
TIMES_OF_DAY = {0: "night", 5: "morning", 11: "midday", 14: "afternoon", 18: "evening", 22: "night"}


class Recorder:
    def __init__(self, settings: RecorderSettings, robot: Robot, topics: Sequence[Topic]) -> None:
        self._settings, self._parent = settings, Path(settings.folder).expanduser()
        self.stopped, self.dropped, self.synced = "", 0, time.monotonic()
        self._queue, self._closing = deque[tuple[str, int, bytes]](), threading.Event()
        self.without_frames, self._frames = False, {topic.name for topic in topics if topic.type == COMPRESSED.type}
        disk.check_room(self._parent, settings.keep_free_mb)
        try:
            self.folder = self._new_folder(robot)
            writer = BagWriter(self.folder, topics)
        except OSError as error:
            raise DeviceError(f"cannot record in {self._parent}: {error.strerror}") from error
        self._thread = threading.Thread(target=self._write, args=[writer])
        self._thread.start()

    def add(self, topic: str, nanoseconds: int, data: bytes) -> None:
        if len(self._queue) >= BACKLOG:
            self.dropped += 1
        elif not (self.stopped or (self.without_frames and topic in self._frames)):
            self._queue.append((topic, nanoseconds, data))

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def _check_room(self) -> None:
        wanted = self._settings.keep_free_mb
        self.without_frames = disk.free_mb(self._parent) < wanted
        disk.check_room(self._parent, LAST_SHARE * wanted if self._settings.trial else wanted)

    def _new_folder(self, robot: Robot) -> Path:
        """A Pi with no clock battery can start twice at the same time, so a name that is taken gets a number."""
        now, settings = datetime.now().astimezone(), self._settings
        name = "_".join([f"{now:%Y-%m-%d_%H-%M-%S}", *re.findall(r"\w+", settings.site[:40])])
        conditions = Conditions(
            **settings.model_dump(include={"site", "weather", "group", "trial", "round_trip"}),
            time_of_day=settings.time_of_day or TIMES_OF_DAY[max(hour for hour in TIMES_OF_DAY if hour <= now.hour)],
            started=now.isoformat(timespec="seconds"),
            robot=robot,
            route=read_route(Path(settings.route).expanduser()) if settings.route else None,
        )
        self._parent.mkdir(parents=True, exist_ok=True)
        candidates = (self._parent / (f"{name}-{n}" if n > 1 else name) for n in itertools.count(1))
        (folder := next(path for path in candidates if not path.exists())).mkdir()
        conditions.write(folder)
        return folder

    def _write(self, writer: BagWriter) -> None:
        try:
            with closing(writer):
                while not self._closing.wait(SYNC_EVERY_S - (time.monotonic() - self.synced)):
                    self._flush(writer)
                    self._check_room()
                self._flush(writer)
        except (DeviceError, OSError) as error:
            self.stopped = f"recording has stopped: {error}"

    def _flush(self, writer: BagWriter) -> None:
        for _ in range(len(self._queue)):
            writer.add(*self._queue.popleft())
        writer.sync()
        self.synced = time.monotonic()
