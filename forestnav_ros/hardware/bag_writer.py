"""Writes a ROS 2 bag that can be read however suddenly it ends."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml
from mcap.writer import CompressionType, Writer

from forestnav_ros.files import write_whole
from forestnav_ros.hardware.bag_messages import jazzy_types
from forestnav_ros.topics import Qos, Topic

QOS_KEY = "offered_qos_profiles"
LATCHED = (
    "- history: 1\n  depth: 100\n  reliability: 1\n  durability: 1\n  deadline: {sec: 0, nsec: 0}\n"
    "  lifespan: {sec: 0, nsec: 0}\n  liveliness: 1\n  liveliness_lease_duration: {sec: 0, nsec: 0}\n"
    "  avoid_ros_namespace_conventions: false"
)
"""The QoS that makes `ros2 bag play` latch a topic again."""
PART_BYTES = 10**9
"""A file's index stays in memory until it is closed, and FAT32 holds none of 4 GB."""


class BagWriter:
    def __init__(self, folder: Path, topics: Iterable[Topic]) -> None:
        """`folder` exists and is new. The topics' names are absolute."""
        self._folder, self._counts = folder, Counter[str]()
        self._described: dict[str, dict[str, str]] = {}
        self._part, self._finished = _Part(folder, 0), list[dict[str, Any]]()
        for topic in topics:
            self.declare(topic)
        self.sync()

    def declare(self, topic: Topic) -> None:
        if topic.name not in self._described:
            kind, qos = topic.type.replace("/", "/msg/"), LATCHED if topic.qos is Qos.LATCHED else ""
            described = {"name": topic.name, "type": kind, "serialization_format": "cdr", QOS_KEY: qos}
            self._described[topic.name] = described
            self._part.declare(described)

    def add(self, topic: str, nanoseconds: int, data: bytes) -> None:
        if self._part.size > PART_BYTES:
            self._begin_part()
        self._part.add(topic, nanoseconds, data)
        self._counts[topic] += 1

    def _begin_part(self) -> None:
        full, self._part = self._part, _Part(self._folder, len(self._finished) + 1)
        self._finished.append(full.close())
        for described in self._described.values():
            self._part.declare(described)

    def sync(self) -> None:
        """All that was added is on the disk when this returns."""
        self._part.sync()

    def close(self) -> None:
        files = [*self._finished, self._part.close()]
        starts = [file["starting_time"]["nanoseconds_since_epoch"] for file in files]
        ends = [start + file["duration"]["nanoseconds"] for start, file in zip(starts, files, strict=True)]
        information = {
            "version": 5,
            "storage_identifier": "mcap",
            **_extent(min(starts), max(ends), self._counts.total()),
            "topics_with_message_count": [
                {"topic_metadata": described, "message_count": self._counts[name]}
                for name, described in self._described.items()
            ],
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [file["path"] for file in files],
            "files": files,
        }
        write_whole(self._folder / "metadata.yaml", yaml.safe_dump({"rosbag2_bagfile_information": information}))


def _extent(start: int, end: int, count: int) -> dict[str, Any]:
    times = {"starting_time": {"nanoseconds_since_epoch": start}, "duration": {"nanoseconds": end - start}}
    return {**times, "message_count": count}


class _Part:
    """One of a bag's files."""

    def __init__(self, folder: Path, number: int) -> None:
        self._name = f"{folder.name}_{number}.mcap"
        self._file = (folder / self._name).open("xb")
        self._writer = Writer(self._file, compression=CompressionType.NONE)  # It is nearly all JPEG already.
        self._writer.start(profile="ros2", library="forestnav")
        self._channels: dict[str, int] = {}
        self._span, self._count, self.size = (2**63, 0), 0, 0
        for parent in (folder, folder.parent):  # Or a power cut could lose the file's very name.
            descriptor = os.open(parent, os.O_RDONLY)
            os.fsync(descriptor)
            os.close(descriptor)

    def declare(self, described: dict[str, str]) -> None:
        name, kind, offered = described["name"], described["type"], {QOS_KEY: described[QOS_KEY]}
        definition = jazzy_types().generate_msgdef(kind, ros_version=2)[0].encode()
        schema = self._writer.register_schema(kind, "ros2msg", definition)
        self._channels[name] = self._writer.register_channel(name, "cdr", schema, offered)

    def add(self, topic: str, nanoseconds: int, data: bytes) -> None:
        self._writer.add_message(self._channels[topic], nanoseconds, data, nanoseconds)
        self._span = min(self._span[0], nanoseconds), max(self._span[1], nanoseconds)
        self._count, self.size = self._count + 1, self.size + len(data)

    def sync(self) -> None:
        self._writer.flush()  # type: ignore[no-untyped-call]
        os.fsync(self._file.fileno())

    def close(self) -> dict[str, Any]:
        """Returns its entry in the bag's metadata."""
        with self._file:
            self._writer.finish()  # type: ignore[no-untyped-call]
            self._file.flush()
            os.fsync(self._file.fileno())
        return {"path": self._name, **_extent(min(self._span), self._span[1], self._count)}
