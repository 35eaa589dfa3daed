"""Records the sample bag and the README's animation in the simulator.

Usage: python tools/make_sample_bag.py NEW_BAG_FOLDER ANIMATION.gif
"""

import sys
import tempfile
from contextlib import closing
from itertools import takewhile
from pathlib import Path

import cv2
from PIL import Image

from forestnav_ros.parameters import Parameters
from forestnav_ros.robot import Robot
from forestnav_ros.sim.loop import Loop
from forestnav_ros.sim.outputs import BagOutput, VideoOutput
from forestnav_ros.sim.simulator import Simulator

SCENARIO, SEED, WIDTH = "short-trail", 500_002, 320
BAG_S, JPEG_QUALITY = 14.0, 55
ANIMATED_S, EVERY, ANIMATION_SIZE = 36.0, 6, (560, 240)


def main(folder: Path, animation: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        loop, path = Loop(Simulator(SCENARIO, SEED, Robot(), WIDTH), Parameters()), Path(scratch, "video.mp4")
        with (
            closing(BagOutput(folder, loop, "", False, JPEG_QUALITY)) as bag,
            closing(VideoOutput(path, loop)) as video,
        ):
            for step in takewhile(lambda step: step.time <= ANIMATED_S, loop):
                video.add(step)
                if step.time <= BAG_S:
                    bag.add(step)
        capture, pictures = cv2.VideoCapture(str(path)), []
        while (picture := capture.read()[1]) is not None:
            pictures.append(cv2.resize(picture, ANIMATION_SIZE, interpolation=cv2.INTER_AREA)[..., ::-1])
    first, *rest = (Image.fromarray(picture).quantize(128, Image.Quantize.FASTOCTREE) for picture in pictures[::EVERY])
    first.save(animation, save_all=True, append_images=rest, duration=100 * EVERY // 4, loop=0)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
