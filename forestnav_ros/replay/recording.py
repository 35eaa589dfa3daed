"""A bag, a video or a folder of pictures, as one stream of frames and readings."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from forestnav_ros import messages
from forestnav_ros.errors import FrameError, InputError
from forestnav_ros.vision.decode import decode_image
from forestnav_ros.vision.pixels import Picture


@dataclass(frozen=True)
class Frame:
    picture: Picture
    frame_id: str = ""
    file: str = ""


def read_frame(image: Any) -> Frame | FrameError:
    try:
        return Frame(decode_image(image), messages.frame_of(image))
    except FrameError as error:
        return error


Event = tuple[float, object]
"""A time on the frames' clock, and a `Frame`, a `FrameError` in the place of one, or a reading for the core."""


@dataclass(frozen=True)
class Part:
    """A part of the stack, and whether a recording can feed it."""

    name: str
    runs: bool
    why: str


@dataclass(frozen=True)
class Choices:
    """What to take from a recording where there is a choice."""

    image_topic: str | None = None
    odometry_topic: str | None = None
    imu_topic: str | None = None
    fps: float = 10.0
    """Of a folder of pictures."""
    gps_topic: str | None = None
    decisions: bool = False
    """Whether the events include the pilot's recorded decisions, which are no input of the stack."""
    frames: bool = True
    """Without them, as in a bag with no camera, another sensor's stamps are the clock."""
    depth_topic: str | None = None
    depth: bool = False
    """Whether the events include depth images."""


@dataclass
class Recording(ABC):
    path: Path
    frame_count: int | None = None
    sources: dict[str, str] = field(default_factory=dict)
    """What feeds each role: camera, depth, calibration, transforms, odometry, imu, gps, wheels, joints, decisions."""
    notes: list[str] = field(default_factory=list)

    @abstractmethod
    def events(self) -> Iterator[Event]: ...

    def frames(self) -> Iterator[Event]:
        """The events that are frames, or errors in their place."""
        return self.events()

    def close(self) -> None:  # noqa: B027
        """Only a bag stays open between passes."""

    @property
    def event_count(self) -> int | None:
        """Roughly, for showing progress."""
        return self.frame_count

    def require_gps(self) -> None:
        if "gps" not in self.sources:
            raise InputError(f"{self.path} has no sensor_msgs/NavSatFix, and a route cannot be followed without one")

    def parts(self) -> list[Part]:
        def part(name: str, roles: list[str], otherwise: str) -> Part:
            if "camera" not in self.sources:
                return Part(name, False, "there is no camera picture")
            if any(role not in self.sources for role in roles):
                return Part(name, False, otherwise)
            return Part(name, True, "from " + ", ".join(self.sources[role] for role in roles))

        felt_by = [self.sources[role] for role in ("imu", "joints", "odometry") if role in self.sources]
        return [
            *(part(name, ["camera"], "") for name in ("steering", "road centre", "pilot")),
            part("ground memory", ["odometry"], "no nav_msgs/Odometry, so the pilot avoids only what is in view"),
            part("scores against the driver", ["wheels"], "no Odometry, and no JointState of left and right wheels"),
            part("routes", ["gps"], "no sensor_msgs/NavSatFix"),
            part("tilt", ["imu"], "no sensor_msgs/Imu, so the rover is taken to be level"),
            part("lens calibration", ["calibration"], "no calibrated CameraInfo, so the profile's view is used"),
            part("static transforms", ["transforms"], "no /tf_static, so the profile's mounts are used"),
            *([part("contour navigation", ["depth"], "")] if "depth" in self.sources else []),
            *([Part("terrain by feel", True, "from " + ", ".join(felt_by))] if "imu" in self.sources else []),
        ]
