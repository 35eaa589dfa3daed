"""Times our two networks beside the papers', on one thread and in one run. Exits non-zero on a miss."""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import itertools
import platform
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import torch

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
    """From the recording named on the command line, or from the sample bag."""
    recording = open_recording(Path(sys.argv[1]) if sys.argv[1:] else resource("bags/sample"), Choices())
    frames = (reading for _, reading in recording.events() if isinstance(reading, Frame))
    return [resize(frame.picture, size) for frame in itertools.islice(frames, 200)]


def race(size: Size, *runners: Callable[[Picture], object]) -> list[float]:
    """Median milliseconds. The runners take turns, so that a change in the machine's load falls on both."""
    inputs, laps = itertools.cycle(pictures(size)), [list[float]() for _ in runners]
    for _ in range(ROUNDS):
        for run, times in zip(runners, laps, strict=True):
            run(next(inputs))
            torch.set_num_threads(1)  # Ultralytics sets its own number when it first runs.
            end = time.perf_counter() + SECONDS_EACH
            while (start := time.perf_counter()) < end:
                run(next(inputs))
                times.append(1000 * (time.perf_counter() - start))
    return [float(np.median(times)) for times in laps]


def verdict(what: str, ours: float, theirs: float, target: float) -> bool:
    met = theirs / ours >= target
    print(f"{what}: {ours:.3f} ms against {theirs:.2f} ms, {theirs / ours:.1f}x", end=" ")
    print(f"(target {target}x)" if met else f"(target {target}x: MISSED)")
    return met


def main(scratch: Path) -> bool:
    """The papers' networks have random weights. That leaves YOLOv8 no masks to make, which only helps it."""
    cv2.setNumThreads(1)
    print(f"{platform.machine()}, Python {platform.python_version()}, one thread")
    (paper_file := scratch / "paper.tflite").write_bytes(
        export_float(PaperNet("mobilenet-v1", (128, 96), False), "steering", (128, 96))
    )
    ours, paper = SteeringSettings().load(), SteeringClassifier(paper_file)
    sizes = [classifier.network.path.stat().st_size / 1e6 for classifier in (ours, paper)]
    print(f"steering file: {sizes[0]:.2f} MB against {sizes[1]:.1f} MB (target {STEERING_MB} MB)")
    steering = race((128, 96), lambda picture: ours(picture).action, lambda picture: paper(picture).action)

    extract, camera = RoadSettings().load(), Body(Robot()).camera("", (640, 480))
    with ultralytics(scratch / "ultralytics") as yolo:
        peer = yolo("yolov8n-seg.yaml")
        road = race(
            (640, 480),
            lambda picture: extract(picture, camera).measures(),
            lambda picture: peer.predict(picture, device="cpu", verbose=False),
        )
    return all(
        [
            sizes[0] <= STEERING_MB,
            verdict("steering, 128x96 picture to action", *steering, STEERING_RATIO),
            verdict("road, 640x480 frame to centre", *road, ROAD_RATIO),
        ]
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if main(Path(folder)) else 1)
