"""Sound input for each of our readers, and ways to damage it. Each reader also uses what it has read.

`python test/fuzzing.py SECONDS [READER...]` tries each for that long, and prints the seeds that fail.
"""

import io
import json
import math
import random
import re
import struct
import sys
import tempfile
import time
import traceback
import warnings
from binascii import crc_hqx
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np
from bag_writing import WRITERS, chatter, contents
from depth_scenes import compressed, rvl
from gps_rover import manage, stand_at
from makers import SAMPLE, colour_model
from orchards import hedges
from PIL import Image, TiffImagePlugin
from terrain_drives import Rig, answers, fitted
from test_route_files import GOOD

from forestnav_ros.contour.agent import load_agent
from forestnav_ros.errors import ForestnavError
from forestnav_ros.hardware.conditions import read_conditions
from forestnav_ros.hardware.encoder_link import LineReader
from forestnav_ros.hardware.settings import EncoderSettings
from forestnav_ros.hardware.wheel_odometry import WheelOdometry
from forestnav_ros.labelling import dataset
from forestnav_ros.parameters import load_parameters
from forestnav_ros.replay.bag import Bag
from forestnav_ros.resources import resource
from forestnav_ros.robot import Robot, load_robot
from forestnav_ros.route.checks import hindrances
from forestnav_ros.route.files import read_route
from forestnav_ros.route.state_file import StateFile
from forestnav_ros.rows.map_files import Hints, read_map
from forestnav_ros.steering.classifier import SteeringClassifier
from forestnav_ros.terrain.feel.feel import Feel
from forestnav_ros.terrain.feel.model import load_model
from forestnav_ros.terrain.sight.state_file import read_learner
from forestnav_ros.training.photos import load_photos, read_mask
from forestnav_ros.vision.decode import decode_compressed, decode_depth
from forestnav_ros.whegs.controller import Network, load_controller

WORDS = [
    *"\0\n\r\t ,;|\"'<>[]{}:-.#&*!%?\\/²é\xa0",
    *["", "0", "-1", "7", "1e308", "-1e308", "1e-320", "1e999", "9" * 30, "9" * 5000, "nan", "NaN", ".inf", "null"],
    *[
        "true",
        "[]",
        "{}",
        "[[]]",
        '""',
        '"\\ud800"',
        '"\\u0000"',
        "&a",
        "*a",
        "<<: ",
        "!!set ",
        "!!binary ",
        "? ",
        "---",
    ],
]
NUMBERS = [b"\0" * 8, b"\xff" * 8, b"\xff\xff\xff\x7f", b"\0\0\0\x80", b"\0\0\xc0\x7f", b"\1", b"\0", b"\x80"]
TOKEN = re.compile(rb'"[^"\n]*"|\[[^][]*\]|[-+.\w]+|\W')
RIG, MAP, PLACES = Rig(imu_hz=20), np.uint8(255) * ~hedges(3, (60, 90)).astype(bool), [0j, 20 + 0j, 20 + 20j]


def damaged(content, rng):
    """Bytes are overwritten, cut out, repeated or cut off; in text, so are whole words, numbers and lists."""
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        # What steers a parser is mostly near one end.
        at = int(rng.choice([rng.random(), rng.random() ** 6, 1 - rng.random() ** 6]) * len(content))
        end = at + rng.choice([1, 2, 8, 40])
        if b"\0" not in content and rng.random() < 0.8:
            tokens = list(TOKEN.finditer(content, max(at - 300, 0), at + 300))
            at, end = rng.choice(tokens).span() if tokens else (0, 0)
            put = rng.choice(WORDS).encode() if rng.random() < 0.8 or not tokens else rng.choice(tokens)[0]
        elif rng.random() < 0.8:
            put = rng.choice([*NUMBERS, rng.randbytes(1), rng.randbytes(1), rng.randbytes(4)])
            end = at + len(put)
        else:
            put, end = rng.choice([(b"", end), (content[at:end] * 2, end), (b"", len(content))])
        content = content[:at] + put + content[end:]
    return content


def finite(*values):
    assert all(np.isfinite(value).all() for value in values), values


def encoded(picture, suffix):
    return cv2.imencode(suffix, picture)[1].tobytes()


def made_by(write):
    with tempfile.TemporaryDirectory() as folder:
        return write(Path(folder)).read_bytes()


def geotiff():
    tags, file = TiffImagePlugin.ImageFileDirectory_v2(), io.BytesIO()
    tags[33550], tags[33922] = (0.1, 0.1, 0.0), (0.0, 0.0, 0.0, 691234.5, 5334567.0, 0.0)
    tags[34735], tags[42113] = (1, 1, 0, 1, 3072, 0, 1, 32632), "7"
    Image.fromarray(MAP).save(file, "TIFF", tiffinfo=tags, compression="tiff_lzw")
    return file.getvalue()


def progress():
    stand_at(manager := manage(PLACES), 0j)
    return manager.save().model_copy(update={"leg": 1, "along": 5.0, "missed": [1]}).model_dump_json()


def use_encoder_lines(path):
    """Each line gets its checksum after the damage, or next to none would be read."""
    reader, odometry = LineReader(), WheelOdometry(Robot().wheels, EncoderSettings())
    for number, line in enumerate(path.read_bytes().split(b"\n")):
        for ticks in reader.feed(b"$%s*%04X\r\n" % (line, crc_hqx(line, 0))):
            if state := odometry.add(ticks, number / 50):
                finite(state.angles)


def use_progress(path):
    if saved := StateFile(path).read():
        (manager := manage(PLACES)).restore(saved, 0)
        stand_at(manager, 1j)
        manager.return_home()
        stand_at(manager, 1j, 0.2)
        assert manager.progress and manager.save()


def use_terrain_model(path):
    for felt in answers(Feel(Robot(), load_model(path)), short_drive()):
        finite(felt.cost, felt.confidence)


@cache
def short_drive():
    return RIG.drive(["sand"], 4)


def use_sight(path):
    learner = read_learner(path, {"classifier": "histogram"})
    finite(*learner.judge(np.zeros((2, learner.width), np.float32)))


def use_labels(path):
    for name in (dataset.LABELS, dataset.AUTOMATIC):
        (path.parent / name).write_bytes(path.read_bytes())
    finite(*(label.path_m for label in dataset.read_labels(path.parent)))
    dataset.write_rows(path, dataset.merge(path.parent, {}, set())[1].values())


def use_polygons(path):
    (path.parent / "images").mkdir(exist_ok=True)
    cv2.imwrite(str(path.parent / "images/a.png"), MAP)
    load_photos(path.parent)


def use_map(path, name=None):
    cv2.imwrite(str(path.with_name("mask.png")), MAP)
    field = read_map(path.with_name(name or path.name), Hints(light_crop=False))
    if field.transform is not None:
        finite(field.metres(np.array([[0.0, 0.0], [9, 9]])))


def use_bag(path):
    with Bag(path) as bag:
        contents(bag)


def use_network(path):
    assert math.isclose(SteeringClassifier(path)(np.dstack([MAP] * 3)).probabilities.sum(), 1)


POLYGON = {"name": "polygon", "all_points_x": [1, 20, 30], "all_points_y": [2, 40, 5]}
DEPTH, DEPTH_HEADER = np.uint16(MAP[:20, :30] // 255 * np.arange(900, 930)), struct.pack("<iff", 0, 10100, -1009)
READERS = {
    "encoder lines": (
        "lines",
        lambda: ["\n".join(f"7,{n},{20 * n},{2**31 - 9 + n},{-3 * n}" for n in range(6))],
        use_encoder_lines,
    ),
    "routes": ("route", GOOD.values, lambda path: hindrances(read_route(path))),
    "route progress": ("state.json", lambda: [progress()], use_progress),
    "profile": ("robot.yaml", lambda: [resource("config/robot.yaml").read_bytes()], load_robot),
    "parameters": (
        "params.yaml",
        lambda: ["/**/pilot:\n  ros__parameters: &a\n    smoothing: 1\n    preview: true\ncontour: {enabled: no}\n"],
        load_parameters,
    ),
    "conditions": ("conditions.yaml", lambda: [(SAMPLE / "conditions.yaml").read_bytes()], read_conditions),
    "terrain model": ("model.json", lambda: [fitted(RIG, ["paving", "sand"]).model_dump_json()], use_terrain_model),
    "sight": ("sight.json", lambda: [resource("models/terrain-sight/histogram.json").read_bytes()], use_sight),
    "agent": ("a.json", lambda: [resource("models/contour.json").read_bytes()], lambda p: finite(load_agent(p).limits)),
    "controller": (
        "back.json",
        lambda: [resource("models/back.json").read_bytes()],
        lambda path: finite(Network(load_controller(path).genes)(0.1, 0.1, 0)),
    ),
    "network": ("m.tflite", lambda: [made_by(lambda at: colour_model(at / "m", np.eye(4, 3), "int8"))], use_network),
    "labels": ("table", lambda: ['file,action,path_m,note\na.jpg,GS,0.1,\nb.jpg,left,0.2,"x, y"\n'], use_labels),
    "polygons": (
        "via.json",
        lambda: [json.dumps({"a": {"filename": "a.png", "regions": [{"shape_attributes": POLYGON}]}})],
        use_polygons,
    ),
    "masks": ("mask.png", lambda: [encoded(MAP, kind) for kind in (".png", ".bmp")], partial(read_mask, size=(90, 60))),
    "pictures": (
        "picture",
        lambda: [encoded(MAP, kind) for kind in (".jpg", ".png", ".bmp", ".webp", ".tif", ".pgm")],
        lambda path: decode_compressed(path.read_bytes()),
    ),
    "depth": (
        "depth",
        lambda: [DEPTH_HEADER + rvl(DEPTH)],
        lambda path: decode_depth(compressed("32FC1; compressedDepth rvl", path.read_bytes())),
    ),
    "Nav2 map": ("map.yaml", lambda: ["image: mask.png\nresolution: 0.05\norigin: [1, 2, 0.5]\nnegate: 0\n"], use_map),
    "world file": ("mask.pgw", lambda: ["1e-6\n0\n0\n-1e-6\n11.5\n48.2\n"], partial(use_map, name="mask.png")),
    "GeoTIFF": ("map.tif", lambda: [geotiff()], use_map),
    "bags": ("bag", lambda: [made_by(partial(write, messages=chatter(12, 60))) for write in WRITERS.values()], use_bag),
}
"""The file's name, its sound contents, and what reads and uses it."""


@cache
def samples(reader):
    return [content.encode() if isinstance(content, str) else content for content in READERS[reader][1]()]


def read(reader, content, folder):
    name, _, use = READERS[reader]
    (folder / name).write_bytes(content)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        use(folder / name)


def read_damaged(reader, seed, folder):
    """It may work, or fail with one of our messages."""
    rng = random.Random(seed)
    content = damaged(rng.choice(samples(reader)), rng)
    with suppress(ForestnavError):
        read(reader, content, folder)


def campaign(reader, seconds, folder):
    """Prints the first seed of each kind of failure, and of each reading that takes over a second."""
    seed, seen, end = 700_000, set(), time.process_time() + seconds
    samples(reader)
    while (start := time.process_time()) < end:
        try:
            read_damaged(reader, seed, folder)
            assert time.process_time() - start < 1, "slow"
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            where = [frame for frame in frames if "site-packages" not in frame.filename][-1]
            if (kind := (type(error), where.filename, where.lineno)) not in seen:
                print(f"{reader}, seed {seed}: {error!r:.150} at {where.filename}:{where.lineno}", flush=True)
            seen.add(kind)
        seed += 1
    print(f"{reader}: {seed - 700_000} inputs, {len(seen)} kinds of failure", flush=True)


if __name__ == "__main__":
    for chosen in sys.argv[2:] or READERS:
        with tempfile.TemporaryDirectory() as scratch:
            campaign(chosen, float(sys.argv[1]), Path(scratch))
