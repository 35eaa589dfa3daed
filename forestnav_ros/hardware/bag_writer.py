"""Writes a ROS 2 bag that can be read however suddenly it ends."""

import copy
import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import yaml
from mcap.writer import CompressionType, Writer

from forestnav_ros.files import write_whole
from forestnav_ros.hardware.bag_messages import jazzy_types
from forestnav_ros.topics import Qos, Topic

LATCHED = (
    "- history: 1\n  depth: 100\n  reliability: 1\n  durability: 1\n  deadline: {sec: 0, nsec: 0}\n"
    "  lifespan: {sec: 0, nsec: 0}\n  liveliness: 1\n  liveliness_lease_duration: {sec: 0, nsec: 0}\n"
    "  avoid_ros_namespace_conventions: false"
)
"""The QoS that makes `ros2 bag play` latch a topic again."""


class BagWriter:
    def __init__(self, folder: Path, topics: Iterable[Topic]) -> None:
        """`folder` exists and is new. The topics' names are absolute."""
        self._path, self._counts = folder / f"{folder.name}_0.mcap", Counter[str]()
        self._span = 2**63, 0
        self._file = self._path.open("xb")
        self._writer = Writer(self._file, compression=CompressionType.NONE)  # It is nearly all JPEG already.
        self._writer.start(profile="ros2", library="forestnav")
        self._channels: dict[str, int] = {}
        self._described: dict[str, dict[str, str]] = {}
        for topic in topics:
            self.declare(topic)
        self.sync()
        for parent in (folder, folder.parent):  # Or a power cut could lose the file's very name.
            descriptor = os.open(parent, os.O_RDONLY)
            os.fsync(descriptor)
            os.close(descriptor)

    def declare(self, topic: Topic) -> None:
        if topic.name in self._channels:
            return
        kind, qos = topic.type.replace("/", "/msg/"), LATCHED if topic.qos is Qos.LATCHED else ""
        definition = jazzy_types().generate_msgdef(kind, ros_version=2)[0].encode()
        schema = self._writer.register_schema(kind, "ros2msg", definition)
        offered = {"offered_qos_profiles": qos}
        self._channels[topic.name] = self._writer.register_channel(topic.name, "cdr", schema, offered)
        self._described[topic.name] = {"name": topic.name, "type": kind, "serialization_format": "cdr", **offered}

    def add(self, topic: str, nanoseconds: int, data: bytes) -> None:
        self._writer.add_message(self._channels[topic], nanoseconds, data, nanoseconds)
        self._counts[topic] += 1
        self._span = min(self._span[0], nanoseconds), max(self._span[1], nanoseconds)

    def sync(self) -> None:
        """All that was added is on the disk when this returns."""
        self._writer.flush()  # type: ignore[no-untyped-call]
        os.fsync(self._file.fileno())

    def close(self) -> None:
        with self._file:
            self._writer.finish()  # type: ignore[no-untyped-call]
            self._file.flush()
            os.fsync(self._file.fileno())
        start, end = min(self._span), self._span[1]
        extent = {
            "starting_time": {"nanoseconds_since_epoch": start},
            "duration": {"nanoseconds": end - start},
            "message_count": self._counts.total(),
        }
        information = {
            "version": 5,
            "storage_identifier": "mcap",
            **extent,
            "topics_with_message_count": [
                {"topic_metadata": described, "message_count": self._counts[name]}
                for name, described in self._described.items()
            ],
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [self._path.name],
            "files": [{"path": self._path.name, **copy.deepcopy(extent)}],
        }
        write_whole(self._path.with_name("metadata.yaml"), yaml.safe_dump({"rosbag2_bagfile_information": information}))
