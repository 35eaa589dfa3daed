"""Depth images of ground that is given by a formula, and the messages that carry them."""

import struct

import cv2
import numpy as np
from makers import header, message

from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.robot import Robot
from forestnav_ros.vision.body import Body, Imu
from forestnav_ros.vision.depth import Depth
from forestnav_ros.vision.rotations import UP, about

HERE = Odometry(0, 0, 0)
SIZE = (128, 96)
DISTANCES = 0.1 * 60 ** np.linspace(0, 1, 70)


def level(x, y):
    return 0 * x


def ramp(degrees, start=0.9):
    return lambda x, y: np.tan(np.radians(degrees)) * np.maximum(x - start, 0)


def ditch(x, y):
    return -0.5 * ((x > 0.9) & (x < 2.2))


def imu(rotation=None):
    return Imu("base_link", np.eye(3) if rotation is None else rotation, np.zeros(3), 9.81 * UP)


def depth_of(height, pose=HERE, robot=None, wet=None, pitch=0.0, size=SIZE):
    """By marching along each ray. `wet` says where there is water, which gives no reading. `pitch` is nose down."""
    camera = Body(robot or Robot()).camera("", size)
    turn = about(pose.yaw * UP) @ about([0, pitch, 0])
    eye = turn @ camera.position + (pose.x, pose.y, float(height(np.array(pose.x), np.array(pose.y))))
    pixels = (np.indices(size[::-1])[::-1].reshape(2, -1).T + 0.5) / size
    rays = (camera.lens.rays(pixels) @ (turn @ camera.rotation).T).T

    def is_under(distance):
        x, y, z = eye[:, None] + rays * distance
        return z < height(x, y)

    under = np.array([is_under(distance) for distance in DISTANCES])
    near, far = DISTANCES[under.argmax(axis=0) - 1], DISTANCES[under.argmax(axis=0)]
    for _ in range(7):
        is_nearer = is_under(middle := (near + far) / 2)
        near, far = np.where(is_nearer, near, middle), np.where(is_nearer, middle, far)
    lost = ~under.any(axis=0) | (wet(*(eye[:, None] + rays * far)[:2]) if wet else False)
    return Depth(np.where(lost, np.nan, far).reshape(size[::-1]).astype(np.float32))


def millimetres(depth):
    return np.nan_to_num(1000 * depth.metres).round().astype(np.uint16)


def rvl(values):
    """Written plainly from Wilson's paper, a nibble at a time."""
    nibbles, last, flat, at = [], 0, values.ravel().tolist(), 0

    def put(number):
        while number > 7:
            nibbles.append(8 | number & 7)
            number >>= 3
        nibbles.append(number)

    while at < len(flat):
        first = next((n for n in range(at, len(flat)) if flat[n]), len(flat))
        end = next((n for n in range(first, len(flat)) if not flat[n]), len(flat))
        put(first - at)
        put(end - first)
        for value in flat[first:end]:
            put(2 * (value - last) if value >= last else 2 * (last - value) - 1)
            last = value
        at = end
    digits = "".join(f"{nibble:x}" for nibble in nibbles) + "0" * (-len(nibbles) % 8)
    words = [int(digits[n : n + 8], 16) for n in range(0, len(digits), 8)]
    return struct.pack(f"<II{len(words)}I", *values.shape[::-1], *words)


def packed(depth, encoding="16UC1", codec="png"):
    """The format and the bytes, as compressed_depth_image_transport sends them with its defaults."""
    scale, offset = 100.0 * 101, 1 - 100.0 * 101 / 10
    inverse = np.nan_to_num(scale / depth.metres + offset).astype(np.uint16)
    values = millimetres(depth) if encoding == "16UC1" else inverse
    body = rvl(values) if codec == "rvl" else cv2.imencode(".png", values)[1].tobytes()
    return f"{encoding}; compressedDepth {codec}", struct.pack("<iff", 0, scale, offset) + body


def compressed(named, data, time=0.0):
    return message("sensor_msgs/CompressedImage", header=header(time), format=named, data=np.frombuffer(data, np.uint8))


def stereo_pair(height, baseline=0.06, size=(256, 192), turn=0.0, distortion=0.0):
    """Pictures of speckled ground, and each camera's CameraInfo fields. The right camera may be bent and turned."""
    speckles = cv2.GaussianBlur(np.random.default_rng(0).uniform(0, 255, (600, 600)).astype(np.float32), (0, 0), 1)
    pictures, infos = [], []
    for shift in (0.0, baseline):
        robot = Robot.parse({"camera": {"left": -shift}}, "")
        camera, metres = Body(robot).camera("", size), depth_of(height, robot=robot, size=size).metres
        pixels = (np.indices(size[::-1])[::-1].reshape(2, -1).T + 0.5) / size
        points = camera.lens.rays(pixels) * np.nan_to_num(metres, nan=50).reshape(-1, 1) @ camera.rotation.T
        x, y, _ = (points + camera.position).T.reshape(3, *size[::-1]).astype(np.float32)
        grey = cv2.remap(speckles, 100 * y + 300, 60 * x, cv2.INTER_LINEAR, borderValue=128)
        k, rotation, d = camera.lens.matrix(size), about([0, turn * bool(shift), 0]), [distortion, 0, 0, 0, 0]
        k[:2, 2] -= 0.5
        own = (pixels * size - 0.5).astype(np.float32)[:, None]
        u, v = cv2.undistortPoints(own, k, np.array(d, float), R=rotation, P=k).T.reshape(2, *size[::-1])
        grey = np.clip(3 * cv2.remap(grey, u, v, cv2.INTER_LINEAR) - 255, 0, 255).astype(np.uint8)
        pictures.append(cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR))
        p = np.column_stack([k, (-k[0, 0] * shift, 0, 0)])
        fields = {"k": k.ravel(), "r": rotation.ravel(), "p": p.ravel(), "d": list(map(float, d))}
        infos.append({"width": size[0], "height": size[1], "distortion_model": "plumb_bob", **fields})
    return pictures, infos
