"""The devices' parameters."""

from typing import Literal

from forestnav_ros.settings import Settings, number, option


class CameraSettings(Settings):
    source: str = option("", "A V4L2 device, video, picture folder or bag; empty for the first USB camera.")
    width: int = number(640, "px", 32, 4096, "Asked of a device.")
    height: int = number(480, "px", 32, 4096, "Asked of a device.")
    fps: float = number(30.0, "Hz", 3, 120, "Asked of a device, and the rate at which a picture folder is played.")
    loop: bool = option(False, "Play a recording again and again; otherwise the node ends with it.")
    other_sensors: bool = option(False, "Also play a bag's wheels, odometry, IMU, GPS and static transforms.")
    compressed: bool = option(False, "Publish only JPEG, as over Wi-Fi, and no raw pictures.")


class EncoderSettings(Settings):
    port: str = option("", "The board's serial port; empty for the first ItsyBitsy that is plugged in.")
    ticks_per_turn: float = number(2400, "ticks", 4, 1e6, "Of a wheel: four for each line on the encoder's disc.")
    left_reversed: bool = option(True, "The left count falls as the rover rolls forward.")
    right_reversed: bool = option(False, "The right count falls as the rover rolls forward.")
    slip: float = number(0.03, "m", 0.001, 1, "Standard deviation of a wheel's error after it has rolled 1 m.")
    publish_tf: bool = option(False, "Also publish the transform from odom to the base frame.")


class RecorderSettings(Settings):
    folder: str = option("recordings", "Each recording is a new bag in this folder.")
    site: str = option("", "Noted beside the recording, and used in its name.")
    weather: str = option("", "Noted beside the recording.")
    time_of_day: str = option("", "Noted beside the recording; empty to take it from the clock.")
    group: str = option("", "Noted beside the recording. Replay compares groups of trials.")
    trial: bool = option(False, "Also record the goal and the pilot's decisions.")
    depth: bool = option(False, "Also record compressedDepth, which costs the camera's driver a PNG for each image.")
    route: str = option("", "A route file, whose points are noted beside the recording.")
    round_trip: bool = option(False, "Noted beside the recording.")
    keep_free_mb: int = number(
        500, "MB", 20, 10_000_000, "With less room a recording stops; a trial only loses its frames."
    )


class RingSettings(Settings):
    shows: Literal["pilot", "recorder"] = option("pilot", "Whose state the rings show.")
    device: bool = option(True, "Light real rings over SPI. They are drawn to a topic either way.")
    outer: int = number(24, "pixels", 8, 120, "In the outer ring.")
    inner: int = number(16, "pixels", 4, 120, "In the inner ring.")
    outer_first: bool = option(True, "The data line enters at the outer ring.")
    outer_clockwise: bool = option(True, "Its pixels are numbered clockwise, seen from above.")
    inner_clockwise: bool = option(False, "Its pixels are numbered clockwise, seen from above.")
    outer_ahead: int = number(0, "index", 0, 119, "The outer ring's pixel that points straight ahead.")
    inner_ahead: int = number(0, "index", 0, 119, "The inner ring's pixel that points straight ahead.")
    order: Literal["GRB", "GRBW", "RGB", "RGBW"] = option("GRB", "Of the bytes in a pixel.")
    brightness: float = number(0.3, "share", 0.02, 1, "40 white pixels at full brightness draw 2.4 A.")
