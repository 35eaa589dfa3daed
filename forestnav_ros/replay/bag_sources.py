"""Picks the topic of a bag that feeds each role, by its type."""

import re
from itertools import islice
from typing import Any

from forestnav_ros import messages, topics
from forestnav_ros.errors import InputError
from forestnav_ros.replay.bag import Bag, Message, Topic
from forestnav_ros.replay.bag_depth import BagDepth, namespace, stereo_pairs
from forestnav_ros.replay.recording import Choices, Frame, read_frame
from forestnav_ros.settings import unknown
from forestnav_ros.vision.decode import is_depth

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
NOT_THE_VIEW_AHEAD = "overlay|mask|indicator|debug|back|rear"
ESTIMATED = "filtered|route/position"
EARLY_MESSAGES = 20


class BagSources:
    def __init__(self, bag: Bag, choices: Choices) -> None:
        """A choice among several is added to the bag's notes."""
        self._bag, self._firsts = bag, dict[str, Message | None]()
        self.topics: dict[str, str] = {}
        """By role."""
        self._images = self._first_of_each(*IMAGE_TYPES)
        self._infos = self._first_of_each("sensor_msgs/msg/CameraInfo")
        self._infos_by_namespace = {namespace(name): info for name, info in self._infos.items()}
        pictures = [name for name, image in self._images.items() if not is_depth(image)]
        self._pairs = stereo_pairs(pictures, self._infos_by_namespace)

        self._choose("camera", {name: self._camera_rank(name) for name in pictures}, choices.image_topic, "image")
        self._choose("imu", {t.name: t.count for t in self._of_type("sensor_msgs/msg/Imu")}, choices.imu_topic, "imu")
        self._choose_wheels(choices.odometry_topic)
        self._choose_gps(choices.gps_topic)
        self._choose_decisions()
        self._choose_depth(choices.depth_topic)
        if camera := self.topics.get("camera"):
            self._choose_beside(camera)

    def first(self, topic: str) -> Message | None:
        if topic not in self._firsts:
            self._firsts[topic] = next(self._bag.messages([topic]), None)
        return self._firsts[topic]

    def depth(self) -> BagDepth | None:
        """For one pass through the bag."""
        topic = self.topics.get("depth")
        return BagDepth(self._bag, self._infos_by_namespace, topic, self._pairs.get(topic)) if topic else None

    def _choose(self, role: str, ranks: dict[str, Any], chosen: str | None, flag: str) -> None:
        if chosen:
            named = {name.strip("/"): name for name in ranks}
            if chosen.strip("/") not in named:
                problem = unknown(f"{role} topic", chosen, ranks) if ranks else f"there is no {role} topic at all"
                raise InputError(f"{self._bag.path}: {problem}")
            self.topics[role] = named[chosen.strip("/")]
        elif ranks:
            self.topics[role] = best = max(sorted(ranks), key=ranks.__getitem__)
            if others := ", ".join(sorted(set(ranks) - {best})):
                self._bag.notes.append(f"Took {best} as the {role}; --{flag}-topic can pick {others} instead.")

    def _camera_rank(self, name: str) -> tuple[bool, bool, bool, int]:
        """By its name's hints, then colour over grey, then more frames over fewer."""
        frame = read_frame(self._images[name])
        colour = isinstance(frame, Frame) and bool((frame.picture[::8, ::8, 0] != frame.picture[::8, ::8, 2]).any())
        return not re.search(NOT_THE_VIEW_AHEAD, name), colour, "front" in name, self._bag.topics[name].count

    def _choose_wheels(self, chosen: str | None) -> None:
        """Odometry knows its own robot's wheels, so it beats joint states; a GPS-fed one jumps, so it comes last."""
        odometry = self._of_type("nav_msgs/msg/Odometry")
        joints = [
            topic
            for topic in self._of_type("sensor_msgs/msg/JointState")
            if any(messages.read_wheels(m.data) for m in islice(self._bag.messages([topic.name]), EARLY_MESSAGES))
        ]
        ranks = {t.name: (not re.search("gps|global|map", t.name), t in odometry, t.count) for t in odometry + joints}
        if not chosen and len(odometry) == 1 and ranks[odometry[0].name][0]:
            chosen = odometry[0].name
        self._choose("wheels", ranks, chosen, "odometry")
        if self.topics.get("wheels") in [topic.name for topic in odometry]:
            self.topics["odometry"] = self.topics["wheels"]
        if joints:
            self.topics["joints"] = max(joints, key=lambda topic: topic.count).name

    def _choose_gps(self, chosen: str | None) -> None:
        """An estimator's output would hide what the receiver said."""
        fixes = self._of_type("sensor_msgs/msg/NavSatFix")
        self._choose("gps", {t.name: (not re.search(ESTIMATED, t.name), t.count) for t in fixes}, chosen, "gps")

    def _choose_decisions(self) -> None:
        """Among several rovers', those of the one whose camera it is."""
        arrays, ours = self._of_type("diagnostic_msgs/msg/DiagnosticArray"), topics.DECISION.name
        if rovers := [topic.name.removesuffix(ours) for topic in arrays if topic.name.endswith(ours)]:
            camera = self.topics.get("camera", "")
            self.topics["decisions"] = max(rovers, key=lambda name: (camera.startswith(name), len(name))) + ours

    def _choose_depth(self, chosen: str | None) -> None:
        """A depth camera beats a stereo pair, which goes by its left topic. One that looks back must be asked for."""
        ranks = {
            name: (is_depth(image), "front" in name, "aligned" in name, self._bag.topics[name].count)
            for name, image in self._images.items()
            if (is_depth(image) or name in self._pairs) and (chosen or not re.search(NOT_THE_VIEW_AHEAD, name))
        }
        self._choose("depth", ranks, chosen, "depth")

    def _choose_beside(self, camera: str) -> None:
        """The camera's own calibration, which lies in its namespace, and the static transforms nearest to it."""
        frame = messages.frame_of(self._images[camera])
        calibrations = [
            name
            for name, info in self._infos.items()
            if camera.startswith(namespace(name))
            and messages.read_lens(info)
            and (namespace(name) == namespace(camera) or messages.frame_of(info) == frame)
        ]
        static = [t.name for t in self._of_type("tf2_msgs/msg/TFMessage") if t.name.endswith("tf_static")]
        for role, names in (("calibration", calibrations), ("transforms", static)):
            if names:
                self.topics[role] = max(names, key=lambda name: (camera.startswith(namespace(name)), len(name)))

    def _of_type(self, *types: str) -> list[Topic]:
        return [topic for topic in self._bag.topics.values() if topic.type in types and topic.readable and topic.count]

    def _first_of_each(self, *types: str) -> dict[str, Any]:
        return {topic.name: first.data for topic in self._of_type(*types) if (first := self.first(topic.name))}
