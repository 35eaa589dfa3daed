"""The road-centre extractor."""

import math
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from forestnav_ros.road.branches import Branch, centre_ahead, find_branches, without_specks
from forestnav_ros.road.yolo import YoloSegmenter
from forestnav_ros.vision.camera import Camera
from forestnav_ros.vision.network import Network
from forestnav_ros.vision.pixels import Array, Picture, Size, size_of

WORKING_SIZE = (112, 80)
SOLID, DOUBTFUL, OPEN = -2.0, -0.7, 0.7
"""Logits of free ground."""
BESIDE = np.ones((9, 21), np.uint8)


@dataclass(frozen=True)
class Road:
    """What one frame shows of the road and the ground."""

    size: Size
    """Of the frame."""
    logits: Array
    """Positive on the road. Like `free`, it covers the frame at `WORKING_SIZE`."""
    free: Array
    centre: float | None
    """Midway between the outer edges on the look-ahead row, as a share of the width."""
    branches: list[Branch]

    def mask(self, size: Size | None = None) -> Array:
        return np.asarray(cv2.resize(self.logits, size or self.size) > 0)

    @property
    def main(self) -> Branch | None:
        """The branch that leads most nearly straight on."""
        return min(self.branches, key=lambda branch: abs(branch.line[-1, 1] / branch.line[-1, 0]), default=None)

    def measures(self) -> dict[str, float | None]:
        """Offsets and angles are positive where the road lies, or leads, to the left."""
        main, (width, height) = self.main, self.size
        return {
            "road_centre": self.centre,
            "offset_px": None if self.centre is None else (0.5 - self.centre) * width,
            "image_heading_deg": math.degrees(math.atan(main.lean * width / height)) if main else None,
            "offset_m": main.offset if main else None,
            "heading_deg": math.degrees(main.heading) if main else None,
            "branches": len(self.branches),
        }


def free_ground(logits: Array) -> Array:
    """A doubtful patch is taken for grass where it stands alone, and for more of an obstacle where it adjoins one."""
    beside_solid = cv2.dilate((logits < SOLID).view(np.uint8), BESIDE)
    return np.asarray(logits > np.where(beside_solid, OPEN, DOUBTFUL))


class RoadExtractor:
    def __init__(self, model: Path, yolo_model: Path | None = None) -> None:
        """With `yolo_model`, the road mask comes from it; free ground always comes from `model`."""
        self.network = Network(model)
        if [(len(shape), shape[-1]) for shape in self.network.output_shapes] != [(4, 2)]:
            raise self.network.wrong_outputs("road", "(1, height, width, 2). A YOLOv8 export goes in as yolo_model")
        self._yolo = YoloSegmenter(yolo_model) if yolo_model else None
        self.sizes = [part.network.size for part in (self, self._yolo) if part]
        """Of its networks' inputs."""

    def logits(self, picture: Picture) -> tuple[Array, Array]:
        """Of the road and of free ground."""
        logits, free_logits = cv2.split(cv2.resize(self.network(picture)[0], WORKING_SIZE))
        if self._yolo:
            logits = cv2.resize(self._yolo(picture), WORKING_SIZE, interpolation=cv2.INTER_AREA)
        return logits, free_logits

    def __call__(self, picture: Picture, camera: Camera, known: tuple[Array, Array] | None = None) -> Road:
        """`known` are the picture's logits, if they were worked out ahead."""
        logits, free_logits = known or self.logits(picture)
        road, free = without_specks(logits > 0), free_ground(free_logits)
        logits = np.where(road, logits, -np.abs(logits))
        return Road(size_of(picture), logits, free, centre_ahead(road), find_branches(road, free, camera))
