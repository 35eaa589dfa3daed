"""Times the stack through each interface: Python, the command line on short and long input, and the nodes."""

import itertools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
import rclpy

from forestnav_ros import messages, topics
from forestnav_ros.nodes.sensor_messages import message_type
from forestnav_ros.parameters import Parameters
from forestnav_ros.replay.inputs import open_recording
from forestnav_ros.replay.recording import Choices, Frame
from forestnav_ros.resources import resource
from forestnav_ros.robot import Robot
from forestnav_ros.stack import Stack

FORESTNAV = Path(sys.executable).with_name("forestnav")
SIZE, RATE, SAMPLE = (640, 480), 30, resource("bags/sample")
PICTURES = [cv2.resize(f.picture, SIZE) for _, f in open_recording(SAMPLE, Choices()).events() if isinstance(f, Frame)]


def spread(seconds: list[float]) -> str:
    return "median {:.2f} ms, 99% {:.2f} ms".format(*1000 * np.percentile(seconds, [50, 99]))


def in_python() -> None:
    stack, laps = Stack(Robot(), Parameters().changed({"pilot.preview": True})), []
    for number, picture in enumerate(PICTURES * 10):
        start = time.perf_counter()
        stack.step(picture, number / RATE)
        laps.append(time.perf_counter() - start)
    print(f"Stack.step: {spread(laps)}")


def command(what: str, *words: object) -> None:
    start = time.perf_counter()
    process = subprocess.Popen([FORESTNAV, *map(str, words)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        status = Path(f"/proc/{process.pid}/status").read_text()
        peak = max([peak, *(int(line.split()[1]) for line in status.splitlines() if line.startswith("VmHWM"))])
        time.sleep(0.01)
    if process.returncode:
        sys.exit(f"{what} failed")
    print(f"{what}: {time.perf_counter() - start:.2f} s, {peak / 1000:.0f} MB")


def video(path: Path, seconds: int) -> Path:
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), RATE, SIZE)
    for picture in itertools.islice(itertools.cycle(PICTURES), RATE * seconds):
        writer.write(picture)
    writer.release()
    return path


def through_nodes(source: Path) -> None:
    """From each frame's stamp to the first decision on it, with all five nodes in one process."""
    rclpy.init()
    node, delays = rclpy.create_node("benchmark", namespace=f"/benchmark_{os.getpid()}/replay"), dict[str, float]()

    def hear(decision: object) -> None:
        if frame := next(pair.value for pair in decision.status[0].values if pair.key == "frame"):
            delays.setdefault(frame, messages.stamp_of(decision) - float(frame))

    node.create_subscription(message_type(topics.DECISION.type), topics.DECISION.name, hear, 100)
    words = ["run", "replay", f"source:={source}", f"namespace:=benchmark_{os.getpid()}"]
    with subprocess.Popen([FORESTNAV, *words], stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            rclpy.spin_once(node, timeout_sec=0.1)
    print(f"nodes, frame to command: {spread(list(delays.values()))}, on {len(delays)} frames")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    in_python()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        command("--help", "--help")
        command("inspect, the sample bag", "inspect", SAMPLE)
        command("label, the sample bag", "label", SAMPLE, "--out", scratch / "labelled")
        command("replay, the sample bag", "replay", SAMPLE, "--out", scratch / "run")
        for seconds in (30, 300):
            command(
                f"replay, {seconds} s of video",
                "replay",
                video(scratch / f"{seconds}.mp4", seconds),
                "--out",
                scratch / "run",
            )
        (scratch / "pictures").mkdir()
        for number, picture in enumerate(itertools.islice(itertools.cycle(PICTURES), 1000)):
            cv2.imwrite(str(scratch / f"pictures/{number}.jpg"), picture)
        command("predict, 1 picture", "predict", scratch / "pictures/0.jpg", "--out", scratch / "predicted")
        command("predict, 1000 pictures", "predict", scratch / "pictures", "--out", scratch / "predicted")
        through_nodes(scratch / "30.mp4")
