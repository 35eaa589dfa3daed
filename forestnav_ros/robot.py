"""The robot profile: everything about the chassis, stated once for every part of the stack."""

from pathlib import Path
from typing import Literal, TypeVar

from forestnav_ros.resources import resource
from forestnav_ros.settings import Settings, number, option
from forestnav_ros.vision.pixels import Array
from forestnav_ros.yaml_files import read_yaml

N = TypeVar("N", float, Array)


class Footprint(Settings):
    length: float = number(0.35, "m", 0.05, 10, "Front to back, centred on the base frame.")
    width: float = number(0.30, "m", 0.05, 5, "Side to side, wheels included.")
    base_height: float = number(0.0, "m", 0, 2, "Of the base frame above the ground, if there is no base_footprint.")


class Wheels(Settings):
    diameter: float = number(0.10, "m", 0.01, 2, "Of the tyre.")
    track: float = number(0.26, "m", 0.03, 5, "Between the middles of the left and right tyres.")

    def motion(self, left: N, right: N) -> tuple[N, N]:
        """The metres forward and radians to the left that these wheel angles give."""
        return (left + right) * (self.diameter / 4), (right - left) * (self.diameter / 2 / self.track)


class Limits(Settings):
    speed: float = number(0.5, "m/s", 0.01, 3, "Top speed.")
    reverse_speed: float = number(0.15, "m/s", 0.01, 3, "Top speed backward.")
    turn_rate: float = number(1.0, "rad/s", 0.05, 6, "Top turn rate.")
    acceleration: float = number(0.5, "m/s²", 0.05, 10, "When speeding up.")
    deceleration: float = number(1.5, "m/s²", 0.05, 20, "When slowing down. A stop is commanded at once.")
    turn_acceleration: float = number(3.0, "rad/s²", 0.1, 30, "Of the turn rate, either way.")
    tilt_deg: float = number(25.0, "°", 5, 60, "A tilt past this is a fault.")


class Orientation(Settings):
    roll_deg: float = number(0.0, "°", -180, 180, "Positive lowers the right side.")
    pitch_deg: float = number(0.0, "°", -90, 90, "Positive points down.")
    yaw_deg: float = number(0.0, "°", -180, 180, "Positive points left.")


class CameraMount(Orientation):
    pitch_deg: float = number(5.0, "°", -20, 80, "Positive points down.")
    forward: float = number(0.12, "m", -5, 5, "Of the lens from the base frame.")
    left: float = number(0.0, "m", -2, 2, "Of the lens from the base frame.")
    height: float = number(0.18, "m", 0.03, 4, "Of the lens above the ground.")
    fov_deg: float = number(45.0, "°", 15, 160, "Horizontal field of view.")


class Frames(Settings):
    base: str = option("base_link", "Fixed to the chassis.")
    odom: str = option("odom", "The frame of the odometry.")
    camera: str = option("camera_optical_frame", "Of the camera node's pictures.")


class Robot(Settings):
    platform: Literal["driven", "pushed"] = option("driven", "Motors that take a velocity, or a person who pushes.")
    footprint: Footprint = Footprint()
    wheels: Wheels = Wheels()
    limits: Limits = Limits()
    camera: CameraMount = CameraMount()
    imu: Orientation = Orientation()
    frames: Frames = Frames()


def load_robot(path: str | Path | None = None) -> Robot:
    """The profile at `path`, or the shipped one."""
    path = Path(path).expanduser() if path else resource("config/robot.yaml")
    return Robot.parse(read_yaml(path), path)
