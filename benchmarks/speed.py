"""Times our two networks beside the papers', on one thread and in one run. Exits non-zero on a miss.

Usage: python benchmarks/speed.py [--papers]

With --papers, it prints only the milliseconds of CPU that each of theirs takes for a 640x480 frame, as JSON.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import itertools
import json
import platform
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from verdicts import Verdicts

from forestnav_ros.replay.inputs import open_recording
from forestnav_ros.replay.recording import Choices, Frame
from forestnav_ros.resources import resource
from forestnav_ros.road.settings import RoadSettings
from forestnav_ros.robot import Robot
from forestnav_ros.steering.classifier import SteeringClassifier
from forestnav_ros.steering.settings import SteeringSettings
from forestnav_ros.training.export import export_float
from forestnav_ros.training.paper_networks import PaperNet
from forestnav_ros.training.yolo import ultralytics
from forestnav_ros.vision.body import Body
from forestnav_ros.vision.pixels import Picture, Size, resize

ROUNDS, SECONDS_EACH = 10, 0.5
STEERING_RATIO, ROAD_RATIO, STEERING_MB = 10, 40, 4


def pictures(size: Size) -> list[Picture]:
    recording = open_recording(resource("bags/sample"), Choices())
    frames = (reading for _, reading in recording.events() if isinstance(reading, Frame))
    return [resize(frame.picture, size) for frame in itertools.islice(frames, 200)]


def race(size: Size, *runners: Callable[[Picture], object]) -> list[float]:
    """Median milliseconds of CPU. The runners take turns, so that a change in the machine's load falls on both."""
    inputs, laps = itertools.cycle(pictures(size)), [list[float]() for _ in runners]
    for _ in range(ROUNDS):
        for run, times in zip(runners, laps, strict=True):
            run(next(inputs))
            torch.set_num_threads(1)  # Ultralytics sets its own number when it first runs.
            end = time.process_time() + SECONDS_EACH
            while (start := time.process_time()) < end:
                run(next(inputs))
                times.append(1000 * (time.process_time() - start))
    return [float(np.median(times)) for times in laps]


def main(scratch: Path) -> bool:
    """The papers' networks have random weights. That leaves YOLOv8 no masks to make, which only helps it."""
    cv2.setNumThreads(1)
    (paper_file := scratch / "paper.tflite").write_bytes(
        export_float(PaperNet("mobilenet-v1", (128, 96), False), "steering", (128, 96))
    )
    ours, paper = SteeringSettings().load(), SteeringClassifier(paper_file)
    extract, camera = RoadSettings().load(), Body(Robot()).camera("", (640, 480))
    with ultralytics(scratch / "ultralytics") as yolo:
        segment = partial(yolo("yolov8n-seg.yaml").predict, device="cpu", verbose=False)
        if "--papers" in sys.argv:
            print(json.dumps(race((640, 480), paper, segment)), file=sys.__stdout__)
            return True
        road = race((640, 480), lambda picture: extract(picture, camera).measures(), segment)
    steering = race((128, 96), lambda picture: ours(picture).action, lambda picture: paper(picture).action)

    print(f"{platform.machine()}, Python {platform.python_version()}, one thread")
    check, sizes = Verdicts(), [classifier.network.path.stat().st_size / 1e6 for classifier in (ours, paper)]
    check(f"steering file: {sizes[0]:.2f} MB against {sizes[1]:.1f} MB", sizes[0] <= STEERING_MB)
    for what, (we, they), target in (
        ("steering, 128x96 picture to action", steering, STEERING_RATIO),
        ("road, 640x480 frame to centre", road, ROAD_RATIO),
    ):
        check(f"{what}: {we:.3f} ms against {they:.2f} ms, {they / we:.1f}x (target {target}x)", they / we >= target)
    return check.all_met


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if main(Path(folder)) else 1)
