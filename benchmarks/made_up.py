"""Inputs of any size for timing: the sample bag's pictures repeated, and generated drives, routes and fields."""

import itertools
import math
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from forestnav_ros.field.bag import TrialBag
from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.replay.inputs import open_recording
from forestnav_ros.replay.recording import Choices, Frame
from forestnav_ros.resources import resource
from forestnav_ros.robot import Robot
from forestnav_ros.route.geo import LocalFrame
from forestnav_ros.route.readings import Fix
from forestnav_ros.rows.fields import make_field
from forestnav_ros.vision.body import GRAVITY, Imu
from forestnav_ros.vision.pixels import Picture, Size

SAMPLE, VGA, VIDEO_HZ = resource("bags/sample"), (640, 480), 30
IMU_HZ, ODOMETRY_HZ, CAMERA_HZ, GPS_HZ = 200, 50, 10, 5
WOOD, START, SPEED, SPACING = LocalFrame(50.9366, -1.4012), 1_700_000_000.0, 0.4, 5.0
SHAKING, GROUND_S = (0.2, 0.8, 2.5), 10


@cache
def sample_pictures() -> list[Picture]:
    with closing(open_recording(SAMPLE, Choices())) as recording:
        return [frame.picture for _, frame in recording.events() if isinstance(frame, Frame)]


def pictures(count: int, size: Size = VGA) -> Iterator[Picture]:
    return (cv2.resize(picture, size) for picture in itertools.islice(itertools.cycle(sample_pictures()), count))


def video(path: Path, seconds: int, size: Size = VGA) -> Path:
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), VIDEO_HZ, size)
    for picture in pictures(VIDEO_HZ * seconds, size):
        writer.write(picture)
    writer.release()
    return path


def folder(path: Path, count: int, size: Size = VGA) -> Path:
    path.mkdir(parents=True)
    for number, picture in enumerate(pictures(count, size)):
        cv2.imwrite(str(path / f"{number}.jpg"), picture)
    return path


def views(path: Path, count: int) -> Path:
    """A steering data set, whose labels mean nothing."""
    for action in ("GS", "TL", "TR", "GB"):
        folder(path / action, count // 4, (320, 240))
    return path


def bag(path: Path, seconds: int) -> Path:
    """It weaves eastward, over a ground that changes every few seconds."""
    rng, pose, frames = np.random.default_rng(0), Odometry(0.0, 0.0, 0.0), pictures(CAMERA_HZ * seconds)
    with closing(TrialBag(path, Robot())) as writer:
        for tick in range(IMU_HZ * seconds):
            elapsed = tick / IMU_HZ
            time, turn_rate = START + elapsed, 0.25 * math.cos(elapsed / 2)
            pose = pose.advanced(SPEED / IMU_HZ, turn_rate / IMU_HZ)
            shake = rng.normal(0, SHAKING[int(elapsed / GROUND_S) % len(SHAKING)], (2, 3))
            turn_rates, acceleration = shake * [[0.1], [1]] + [(0, 0, turn_rate), (0, 0, GRAVITY)]
            writer.add(time, Imu("imu", None, turn_rates, acceleration))
            if tick % (IMU_HZ // ODOMETRY_HZ) == 0:
                writer.add(time, pose)
            if tick % (IMU_HZ // GPS_HZ) == 0:
                writer.add(time, Fix(*WOOD.to_degrees(*rng.normal((pose.x, pose.y), 0.5)), 0.5))
            if tick % (IMU_HZ // CAMERA_HZ) == 0:
                writer.add(time, Frame(next(frames)))
    return path


def route(path: Path, points: int) -> Path:
    """Eastward from where `bag` starts."""
    lats, lons = WOOD.to_degrees(SPACING * np.arange(1, points + 1), np.zeros(points))
    track = "".join(f'<trkpt lat="{lat:.7f}" lon="{lon:.7f}"/>' for lat, lon in zip(lats, lons, strict=True))
    path.write_text(f'<gpx version="1.1"><trk><trkseg>{track}</trkseg></trk></gpx>')
    return path


def field(path: Path, side: int) -> Path:
    crop = make_field(np.random.default_rng(1), side, rows=side // 20, pitch=16, curved=False, blocks=1).crop
    cv2.imwrite(str(path), ~crop * np.uint8(255))
    return path
