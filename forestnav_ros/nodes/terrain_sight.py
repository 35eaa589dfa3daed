"""Frames, odometry and what was felt in; the cost of the ground ahead out."""

import itertools
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from std_msgs.msg import Header

from forestnav_ros import messages, overlay, topics
from forestnav_ros.errors import FrameError, SettingsError
from forestnav_ros.nodes import convert
from forestnav_ros.nodes.base import ForestnavNode
from forestnav_ros.nodes.body_input import BodyInput
from forestnav_ros.nodes.camera_input import CameraInput
from forestnav_ros.nodes.process import run_nodes
from forestnav_ros.outgoing import OK, WARN, Health
from forestnav_ros.terrain.sight.settings import SightSettings
from forestnav_ros.terrain.sight.state_file import LearningFile
from forestnav_ros.vision.camera import Camera
from forestnav_ros.vision.decode import decode_depth, decode_image
from forestnav_ros.vision.depth import Depth
from forestnav_ros.vision.pixels import Array, Picture, size_of

SAME_FRAME_S = 0.02
"""Nodes that stamp an unstamped frame themselves do not quite agree."""
PATIENCE = 30
"""In frames that get no mask of free ground."""
SAVE_EVERY_S = 60.0


@dataclass(frozen=True)
class _Frame:
    picture: Picture
    header: Any
    camera: Camera


class SightNode(ForestnavNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("terrain_sight", **options)
        settings = self.declare_settings(SightSettings)
        if not (sight := settings.load(self.robot)):
            raise SettingsError("terrain_sight.enabled is false, so this node has nothing to do")
        self._sight, self._origin = sight, settings.origin(self.robot)
        self._path = self.own_path(settings.state_file) if settings.state_file else None
        self._file: LearningFile | None = None
        self._frames, self._mask = deque[_Frame](maxlen=4), deque[tuple[float, Array]](maxlen=1)
        self._unmasked, self._saved_lessons, self._trouble, self._looks = 0, 0, "", 0
        self._cost, self._overlay = self.publisher(topics.TERRAIN_COST), self.publisher(topics.TERRAIN_OVERLAY)
        self.hear(topics.ODOMETRY, messages.read_odometry, sight.feed, stamped=True)
        self.hear(topics.TERRAIN_FELT, messages.read_felt, sight.feed, stamped=True)
        if settings.depth:
            self.subscribe(topics.DEPTH, self._on_depth)
        self._body = BodyInput(self)
        self._camera = CameraInput(self, self._on_frame, sight.is_due)
        self.subscribe(topics.GROUND_MASK, self._on_mask)
        self.every(SAVE_EVERY_S, self._save)

    def _decoded(self, decode: Callable[[Any], Array], message: Any, what: str) -> Array | None:
        try:
            return decode(message)
        except FrameError as error:
            self._trouble = f"dropped {what}: {error}"
            return None

    def _on_depth(self, message: Any) -> None:
        due = self._sight.is_due(stamp := self.time_of(message))
        if due and (metres := self._decoded(decode_depth, message, "a depth image")) is not None:
            self._sight.feed(Depth(metres), stamp)

    def _on_frame(self, picture: Picture, header: Any) -> None:
        self._frames.append(_Frame(picture, header, self._body.camera(picture, header)))
        self._unmasked += 1
        self._pair()

    def _on_mask(self, message: Any) -> None:
        if (mask := self._decoded(decode_image, message, "a mask of free ground")) is not None:
            self._mask.append((self.time_of(message), mask[..., 0] > 0))
            self._pair()

    def _pair(self) -> None:
        """A frame and its mask may arrive in either order."""
        for (stamp, free), frame in itertools.product(self._mask, self._frames):
            if abs(messages.seconds(frame.header.stamp) - stamp) < SAME_FRAME_S:
                self._frames.clear()
                self._unmasked = 0
                return self._look(frame, free)

    def _look(self, frame: _Frame, free: Array) -> None:
        self._restore(frame)
        if seen := self._sight.look(frame.picture, free, frame.camera, messages.seconds(frame.header.stamp)):
            self._looks += 1
            on_ground = Header(stamp=frame.header.stamp, frame_id=self.robot.frames.base)
            self._cost.publish(convert.grid(seen.patch, on_ground))
            if self._overlay.get_subscription_count():
                drawn = overlay.draw_terrain(overlay.canvas(frame.picture), seen)
                self._overlay.publish(convert.image(drawn, frame.header))

    def _restore(self, frame: _Frame) -> None:
        """At the first frame, which shows what camera this is."""
        if self._path and not self._file:
            camera = "{} {}x{}".format(frame.header.frame_id, *size_of(frame.picture))
            self._file = LearningFile(self._path, {**self._origin, "camera": camera})
            self._sight.learner = self._file.read() or self._sight.learner

    def _save(self) -> None:
        if self._file and self._sight.lessons != self._saved_lessons and self._file.start_writing(self._sight.learner):
            self._saved_lessons = self._sight.lessons

    def health(self) -> Health:
        (level, message, figures), looks, trouble = self._camera.health(), self._looks, self._trouble
        self._looks, self._trouble = 0, ""
        if self._unmasked > PATIENCE:
            trouble = f"no masks on {self.resolve_topic_name(topics.GROUND_MASK.name)}: is road_centre running?"
        if level != OK:
            return level, message, figures
        learner = self._sight.learner
        figures |= {"looks": looks, "lessons": self._sight.lessons}
        figures |= {
            f"cost of {learner.terrains[number].name}": learner.terrains[number].cost for number in learner.known
        }
        if trouble := trouble or (self._file.problem if self._file else ""):
            return WARN, trouble, figures
        return OK, "running" if self._sight.is_placed(self.now()) else "idle: no odometry", figures

    def close(self) -> None:
        if self._file:
            self._file.wait()
            self._save()
            self._file.wait()


NODE = SightNode


def main() -> int:
    return run_nodes(NODE)
