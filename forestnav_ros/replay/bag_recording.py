"""A bag as a recording: picks its topics by type, and puts their messages on the frames' clock."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from forestnav_ros import messages, topics
from forestnav_ros.errors import FrameError, InputError
from forestnav_ros.replay.bag import Bag, Message, Topic
from forestnav_ros.replay.bag_depth import BagDepth, namespace, stereo_pairs
from forestnav_ros.replay.recording import Choices, Event, Frame, Recording
from forestnav_ros.settings import unknown
from forestnav_ros.vision.decode import decode_image, is_depth

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
EARLY_TRANSFORMS = 20
NOT_THE_VIEW_AHEAD = "overlay|mask|indicator|debug|back|rear"
ESTIMATED = "filtered|route/position"


class BagRecording(Recording):
    def __init__(self, path: Path, choices: Choices) -> None:
        self.bag = Bag(path)
        super().__init__(path, notes=self.bag.notes)
        try:
            self._choose_topics(choices)
        except BaseException:
            self.close()
            raise
        unplayed = {"wheels": True, "decisions": not choices.decisions, "camera": not choices.frames, "depth": True}
        self._plays_depth = choices.depth and "depth" in self.sources
        self._roles = {topic: role for role, topic in self.sources.items() if not unplayed.get(role)}
        self._clock = self.sources.get("camera" if "camera" in self._roles.values() else "imu", "")

    def close(self) -> None:
        self.bag.close()

    @cached_property
    def clock_offset(self) -> float:
        """From log times to the camera's clock, or with no frames to the IMU's."""
        first = self._first(self._clock)
        return (messages.stamp_of(first.data) or first.log_time) - first.log_time if first else 0.0

    @property
    def event_count(self) -> int:
        return sum(self.bag.topics[topic].count for topic in self._roles)

    def frames_at(self, times: Iterable[float]) -> Iterator[Frame | None]:
        """The first frame from each of these rising times on, or None if it is broken. No other is decoded."""
        images, image = self.bag.messages([self.sources.get("camera", "")]), None
        for time in times:
            while image is None or image.log_time + self.clock_offset < time:
                if (image := next(images, None)) is None:
                    return
            yield frame if isinstance(frame := _frame(image.data), Frame) else None

    def events(self) -> Iterator[Event]:
        if not self._clock:
            return
        # Sensors' clocks disagree, so a message counts as arriving when it was logged, moved to the camera's clock.
        offset, first = self.clock_offset, self._first(self._clock)
        start = offset + (first.log_time if first else 0.0)
        # Calibration holds from the first frame on, even where it was logged a moment after it.
        if (topic := self.sources.get("calibration")) and (info := self._first(topic)):
            yield start, messages.read_lens(info.data)
        # Drivers publish their static transforms as they start, so those too can trail the first frames.
        for message in islice(self.bag.messages([self.sources.get("transforms", "")]), EARLY_TRANSFORMS):
            yield from ((start, transform) for transform in messages.read_transforms(message.data))
        last_stamp = None
        source = self.sources.get("depth", "")
        depth = BagDepth(self.bag, self._infos, source, self._pairs.get(source)) if self._plays_depth else None
        for topic, log_time, data in self.bag.messages({*self._roles, *(depth.topics if depth else ())}):
            time = log_time + offset
            if topic == self._clock and (stamp := messages.stamp_of(data)) not in (0, last_stamp):
                time, offset, last_stamp = stamp, stamp - log_time, stamp
            if depth and topic in depth.topics:
                yield from depth.read(topic, data, time)
            match self._roles.get(topic):
                case "camera":
                    yield time, _frame(data)
                case "calibration" if lens := messages.read_lens(data):
                    yield time, lens
                case "transforms":
                    yield from ((time, transform) for transform in messages.read_transforms(data))
                case "odometry":
                    yield time, messages.read_odometry(data)
                case "imu":
                    yield time, messages.read_imu(data)
                case "joints" if joints := messages.read_joints(data):
                    yield time, joints
                case "gps":
                    yield time, messages.read_fix(data)
                case "decisions" if decision := messages.read_decision(data):
                    yield time, decision

    def _choose_topics(self, choices: Choices) -> None:
        cameras = {topic.name: self._camera_rank(topic) for topic in self._of_type(*IMAGE_TYPES)}
        self._choose(
            "camera", {name: rank for name, rank in cameras.items() if rank}, choices.image_topic, "--image-topic"
        )
        self._choose(
            "imu", {t.name: t.count for t in self._of_type("sensor_msgs/msg/Imu")}, choices.imu_topic, "--imu-topic"
        )
        self._choose_wheels(choices.odometry_topic)
        # An estimator's output would hide what the receiver said.
        fixes = {
            t.name: (not re.search(ESTIMATED, t.name), t.count) for t in self._of_type("sensor_msgs/msg/NavSatFix")
        }
        self._choose("gps", fixes, choices.gps_topic, "--gps-topic")
        self._choose_decisions()
        self._choose_depth(choices.depth_topic)
        if camera := self.sources.get("camera"):
            self.frame_count = self.bag.topics[camera].count
            self._choose_beside(camera)

    def _choose(self, role: str, ranks: dict[str, Any], chosen: str | None, flag: str) -> None:
        if chosen:
            named = {name.strip("/"): name for name in ranks}
            if chosen.strip("/") not in named:
                problem = unknown(f"{role} topic", chosen, ranks) if ranks else f"there is no {role} topic at all"
                raise InputError(f"{self.path}: {problem}")
            self.sources[role] = named[chosen.strip("/")]
        elif ranks:
            self.sources[role] = best = max(sorted(ranks), key=ranks.__getitem__)
            if others := sorted(set(ranks) - {best}):
                self.notes.append(f"Took {best} as the {role}; {flag} can pick {', '.join(others)} instead.")

    def _choose_wheels(self, chosen: str | None) -> None:
        """Odometry knows its own robot's wheels, so it beats joint states; a GPS-fed one jumps, so it comes last."""
        odometry = self._of_type("nav_msgs/msg/Odometry")
        joints = [
            topic
            for topic in self._of_type("sensor_msgs/msg/JointState")
            if any(messages.read_wheels(message.data) for message in islice(self.bag.messages([topic.name]), 20))
        ]
        ranks = {t.name: (not re.search("gps|global|map", t.name), t in odometry, t.count) for t in odometry + joints}
        if not chosen and len(odometry) == 1 and ranks[odometry[0].name][0]:
            chosen = odometry[0].name
        self._choose("wheels", ranks, chosen, "--odometry-topic")
        if self.sources.get("wheels") in [topic.name for topic in odometry]:
            self.sources["odometry"] = self.sources["wheels"]
        if joints:
            self.sources["joints"] = max(joints, key=lambda topic: topic.count).name

    def _choose_depth(self, chosen: str | None) -> None:
        """A depth camera beats a stereo pair, which goes by its left topic. One that looks back must be asked for."""
        firsts = {topic.name: first.data for topic in self._of_type(*IMAGE_TYPES) if (first := self._first(topic.name))}
        infos = (self._first(topic.name) for topic in self._of_type("sensor_msgs/msg/CameraInfo"))
        self._infos = {namespace(info.topic): info.data for info in infos if info}
        self._pairs = stereo_pairs([name for name, image in firsts.items() if not is_depth(image)], self._infos)
        ranks = {
            name: (is_depth(image), "front" in name, "aligned" in name, self.bag.topics[name].count)
            for name, image in firsts.items()
            if (is_depth(image) or name in self._pairs) and (chosen or not re.search(NOT_THE_VIEW_AHEAD, name))
        }
        self._choose("depth", ranks, chosen, "--depth-topic")

    def _choose_decisions(self) -> None:
        """Among several rovers', those of the one whose camera it is."""
        arrays, ours = self._of_type("diagnostic_msgs/msg/DiagnosticArray"), topics.DECISION.name
        if rovers := [topic.name.removesuffix(ours) for topic in arrays if topic.name.endswith(ours)]:
            camera = self.sources.get("camera", "")
            self.sources["decisions"] = max(rovers, key=lambda name: (camera.startswith(name), len(name))) + ours

    def _choose_beside(self, camera: str) -> None:
        """The camera's own calibration, which lies in its namespace, and the static transforms nearest to it."""
        first = self._first(camera)
        calibrations = [
            topic.name
            for topic in self._of_type("sensor_msgs/msg/CameraInfo")
            if camera.startswith(namespace(topic.name))
            and (info := self._first(topic.name))
            and messages.read_lens(info.data)
            and (
                namespace(topic.name) == namespace(camera)
                or (first and messages.frame_of(info.data) == messages.frame_of(first.data))
            )
        ]
        static = [t.name for t in self._of_type("tf2_msgs/msg/TFMessage") if t.name.endswith("tf_static")]
        for role, names in (("calibration", calibrations), ("transforms", static)):
            if names:
                self.sources[role] = max(names, key=lambda name: (camera.startswith(namespace(name)), len(name)))

    def _camera_rank(self, topic: Topic) -> tuple[bool, bool, bool, int] | None:
        """By its name's hints, then colour over grey, then more frames over fewer. Depth is no camera."""
        first = self._first(topic.name)
        if first is None or is_depth(first.data):
            return None
        frame = _frame(first.data)
        colour = isinstance(frame, Frame) and bool((frame.picture[::8, ::8, 0] != frame.picture[::8, ::8, 2]).any())
        return not re.search(NOT_THE_VIEW_AHEAD, topic.name), colour, "front" in topic.name, topic.count

    def _of_type(self, *types: str) -> list[Topic]:
        return [topic for topic in self.bag.topics.values() if topic.type in types and topic.readable and topic.count]

    def _first(self, topic: str) -> Message | None:
        return next(self.bag.messages([topic]), None)


def _frame(image: Any) -> Frame | FrameError:
    try:
        return Frame(decode_image(image), messages.frame_of(image))
    except FrameError as error:
        return error
