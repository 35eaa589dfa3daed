"""Draws the sample bag: a made-up drive along a winding trail, past a fork, up to a thicket and round.

Usage: python tools/make_sample_bag.py NEW_FOLDER
"""

import sys
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from rosbags.typesys import Stores, get_typestore

from forestnav_ros import topics
from forestnav_ros.hardware.bag_writer import BagWriter
from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.robot import Robot
from forestnav_ros.vision.body import Body
from forestnav_ros.vision.pixels import Array, Picture

SIZE, RATE, START = (320, 240), 10, 1_800_000_000
WORLD, PIXELS_PER_M, CORNER = 2048, 128, np.array([-3.0, -8.0])
TRAIL_END, FORK, HALF_WIDTH = 5.6, 2.2, 0.24
rng = np.random.default_rng(1)


def noise(side: int, *grains: int) -> Array:
    layers = [cv2.resize(rng.standard_normal((side // grain + 1,) * 2), (side, side)) for grain in grains]
    return np.sum(layers, axis=0)[..., None] / np.sqrt(len(grains))


def trail(x: Any) -> Any:
    return 0.22 * np.sin(0.8 * x)


def off_trail(x: Any, y: Any) -> Any:
    side_road = np.where(x > FORK, np.abs(y - trail(x) + 0.5 * (x - FORK)), np.inf)
    return np.minimum(np.abs(y - trail(x)) + np.maximum(x - TRAIL_END, 0), side_road) - HALF_WIDTH


def ground() -> Array:
    x, y = np.meshgrid(*(corner + np.arange(WORLD) / PIXELS_PER_M for corner in CORNER))
    dirt = (128, 138, 150) * (1 + 0.11 * noise(WORLD, 1, 1, 4, 30))
    grass = (58, 104, 76) * (1 + 0.3 * noise(WORLD, 1, 2, 5, 24)) + (0, 5, 12) * noise(WORLD, 12)
    verge = np.clip(off_trail(x, y)[..., None] * 16 + 0.5 + 0.5 * noise(WORLD, 2, 12), 0, 1)
    return ((dirt + verge * (grass - dirt)) * (1 + 0.08 * noise(WORLD, 60))).astype(np.float32)


def plant(tree: bool) -> tuple[Array, Array]:
    """Colours, and where they cover the ground behind."""
    u, v = np.meshgrid(np.linspace(-1, 1, 256), np.linspace(1, 0, 256))
    if tree:
        bark = cv2.resize(noise(256, 6, 20)[:24, :, 0], (256, 256))[..., None]
        return (44, 52, 60) * (1 + 0.3 * bark - 0.4 * u[..., None]), np.abs(u) < 0.9 - 0.2 * v
    leaves = rng.uniform((30, 56, 38), (44, 84, 62)) * np.exp(0.5 * noise(256, 3, 6, 24)) * (0.6 + 0.7 * v[..., None])
    return leaves, np.hypot(u, v) + 0.1 * noise(256, 5, 24)[..., 0] < 0.85


class World:
    def __init__(self) -> None:
        self.ground, self.camera = ground(), Body(Robot()).camera("", SIZE)
        pixels = (np.indices(SIZE[::-1])[::-1].reshape(2, -1).T + 0.5) / SIZE
        self.seen = np.nan_to_num(self.camera.to_ground(pixels), nan=1e3)
        self.kinds = [plant(tree=number < 2) for number in range(8)]
        places = rng.uniform((-2, -4), (11, 4), (420, 2))
        places = places[off_trail(*places.T) > 0.55]
        thicket = [(TRAIL_END + 0.3 + 0.1 * (n % 2), trail(TRAIL_END) + 0.2 * n) for n in range(-2, 2)]
        self.plants = [(place, number % 8, rng.uniform(0.7, 1.3)) for number, place in enumerate(places)]
        self.plants += [(np.array(place), 2 + number, 1.0) for number, place in enumerate(thicket)]
        self.far = ((46, 70, 52) * np.exp(0.4 * noise(2560, 3, 8, 40)[: SIZE[1]])).astype(np.float32)

    def view(self, pose: Odometry) -> Picture:
        texels = ((pose.to_world(self.seen) - CORNER) * PIXELS_PER_M).astype(np.float32).reshape(*SIZE[::-1], 2)
        picture = np.roll(self.far, int(400 * pose.yaw), axis=1)[:, : SIZE[0]].copy()
        near = (self.seen[:, 0] < 7).reshape(SIZE[::-1])
        picture[near] = cv2.remap(self.ground, texels, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)[near]
        for place, kind, scale in sorted(self.plants, key=lambda plant: -pose.to_base(plant[0])[0]):
            foot = pose.to_base(place)
            if not (0.35 < foot[0] < 7 and abs(foot[1]) < 0.5 * foot[0] + 0.5):
                continue
            x, y = self.camera.to_pixels(foot[None])[0] * SIZE
            metre = self.camera.lens.focal[0] * SIZE[0] / (foot[0] - self.camera.position[0])
            width, height = np.multiply((0.1, 2.0) if kind < 2 else (0.7, 0.55), scale * metre)
            placing = np.array([[width / 256, 0, x - width / 2], [0, height / 256, y - height]])
            colours, cover = (cv2.warpAffine(part.astype(np.float32), placing, SIZE) for part in self.kinds[kind])
            picture += cover[..., None] * (colours - picture)
        return np.clip(cv2.GaussianBlur(picture, (0, 0), 0.5), 0, 255).astype(np.uint8)


def drive() -> Iterator[tuple[Odometry, float, float]]:
    """Each frame's pose, speed and turn rate."""
    pose = Odometry(0.0, 0.0, 0.15)
    while pose.x < TRAIL_END - 0.4:
        ahead, aside = pose.to_base(np.array([pose.x + 0.8, trail(pose.x + 0.8)]))
        speed, turn_rate = 0.5, aside / (ahead**2 + aside**2)
        yield pose, speed, turn_rate
        pose = Odometry(*pose.to_world(np.array([speed / RATE, 0])), pose.yaw + turn_rate / RATE)
    for _ in range(30):
        yield pose, 0.0, 1.0
        pose = replace(pose, yaw=pose.yaw + 1 / RATE)
    for _ in range(15):
        yield pose, 0.4, 0.0
        pose = Odometry(*pose.to_world(np.array([0.4 / RATE, 0])), pose.yaw)


def main(folder: Path) -> None:
    store, world, frames = get_typestore(Stores.ROS2_JAZZY), World(), Robot().frames
    names = {topic: f"/{topic.name}" for topic in (topics.ODOMETRY, topics.COMPRESSED)}

    def new(kind: str, *fields: Any) -> Any:
        return store.types[kind.replace("/", "/msg/")](*fields)

    def geometry(kind: str, *fields: Any) -> Any:
        return new(f"geometry_msgs/{kind}", *fields)

    folder.mkdir()
    with closing(BagWriter(folder, [replace(topic, name=name) for topic, name in names.items()])) as bag:
        for number, (pose, speed, turn_rate) in enumerate(drive()):
            time = START * 10**9 + number * 10**9 // RATE
            stamp = new("builtin_interfaces/Time", *divmod(time, 10**9))
            heading = geometry("Quaternion", 0, 0, np.sin(pose.yaw / 2), np.cos(pose.yaw / 2))
            place = geometry("Pose", geometry("Point", pose.x, pose.y, 0), heading)
            twist = geometry("Twist", geometry("Vector3", speed, 0, 0), geometry("Vector3", 0, 0, turn_rate))
            motion = (
                geometry("PoseWithCovariance", place, np.zeros(36)),
                geometry("TwistWithCovariance", twist, np.zeros(36)),
            )
            jpeg = cv2.imencode(".jpg", world.view(pose), [cv2.IMWRITE_JPEG_QUALITY, 60])[1].ravel()
            for topic, fields in (
                (topics.ODOMETRY, (new("std_msgs/Header", stamp, frames.odom), frames.base, *motion)),
                (topics.COMPRESSED, (new("std_msgs/Header", stamp, frames.camera), "jpeg", jpeg)),
            ):
                message = new(topic.type, *fields)
                bag.add(names[topic], time, bytes(store.serialize_cdr(message, message.__msgtype__)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
