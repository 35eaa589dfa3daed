"""A bag as a recording: its messages as readings, on the frames' clock."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from forestnav_ros import messages
from forestnav_ros.replay.bag import Bag
from forestnav_ros.replay.bag_sources import EARLY_MESSAGES, BagSources
from forestnav_ros.replay.recording import Choices, Event, Frame, Recording, read_frame

READERS: dict[str, Callable[[Any], object]] = {
    "camera": read_frame,
    "calibration": messages.read_lens,
    "odometry": messages.read_odometry,
    "imu": messages.read_imu,
    "joints": messages.read_joints,
    "gps": messages.read_fix,
    "decisions": messages.read_decision,
}
"""By role. Each gives a reading, or None."""
CLOCKS = ("camera", "imu", "decisions", "odometry", "gps")
"""The first of these that is played keeps its stamps."""


class BagRecording(Recording):
    def __init__(self, path: Path, choices: Choices) -> None:
        self.bag = Bag(path)
        try:
            self._sources = BagSources(self.bag, choices)
        except BaseException:
            self.close()
            raise
        sources = self._sources.topics
        frames = self.bag.topics[sources["camera"]].count if "camera" in sources else None
        super().__init__(path, frames, sources, self.bag.notes)
        wanted = {"camera": choices.frames, "decisions": choices.decisions, "wheels": False, "depth": False}
        self._played = {role: topic for role, topic in sources.items() if wanted.get(role, True)}
        self._plays_depth = choices.depth
        self._clock = next((self._played[role] for role in CLOCKS if role in self._played), "")

    def close(self) -> None:
        self.bag.close()

    @cached_property
    def clock_offset(self) -> float:
        """From log times to the clock of the events."""
        first = self._sources.first(self._clock)
        return (messages.stamp_of(first.data) or first.log_time) - first.log_time if first else 0.0

    @property
    def event_count(self) -> int:
        return sum(self.bag.topics[topic].count for topic in self._played.values())

    def events(self) -> Iterator[Event]:
        if not self._clock:
            return
        yield from self._mounting()
        roles = {topic: role for role, topic in self._played.items()}
        depth = self._sources.depth() if self._plays_depth else None
        for time, topic, data in self._on_the_clock({*roles, *(depth.topics if depth else ())}):
            if depth and topic in depth.topics:
                yield from depth.read(topic, data, time)
            if (role := roles.get(topic)) == "transforms":
                yield from ((time, transform) for transform in messages.read_transforms(data))
            elif role and (reading := READERS[role](data)):
                yield time, reading

    def frames(self) -> Iterator[Event]:
        return ((time, read_frame(data)) for time, _, data in self._on_the_clock({self._played.get("camera", "")}))

    def frames_at(self, times: Iterable[float]) -> Iterator[Frame | None]:
        """The first frame from each of these rising times on, or None if it is broken. No other is decoded."""
        images, image = self.bag.messages([self.sources.get("camera", "")]), None
        for time in times:
            while image is None or image.log_time + self.clock_offset < time:
                if (image := next(images, None)) is None:
                    return
            yield frame if isinstance(frame := read_frame(image.data), Frame) else None

    def _mounting(self) -> Iterator[Event]:
        """Calibration and static transforms hold from the first frame on, even where they were logged just after it."""
        first = self._sources.first(self._clock)
        start = self.clock_offset + (first.log_time if first else 0.0)
        if info := self._sources.first(self.sources.get("calibration", "")):
            yield start, messages.read_lens(info.data)
        for message in islice(self.bag.messages([self.sources.get("transforms", "")]), EARLY_MESSAGES):
            yield from ((start, transform) for transform in messages.read_transforms(message.data))

    def _on_the_clock(self, topics: set[str]) -> Iterator[tuple[float, str, Any]]:
        """Sensors' clocks disagree, so a message counts as arriving when it was logged, moved to the frames' clock."""
        offset, last_stamp = self.clock_offset, None
        for topic, log_time, data in self.bag.messages(topics):
            time = log_time + offset
            if topic == self._clock and (stamp := messages.stamp_of(data)) not in (0, last_stamp):
                time, offset, last_stamp = stamp, stamp - log_time, stamp
            yield time, topic, data
