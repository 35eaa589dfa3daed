"""Decodes a YOLOv8-seg LiteRT export. Every class that the model knows counts as road."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from forestnav_ros.vision.network import Network
from forestnav_ros.vision.pixels import Array, Picture, size_of

PADDING = (114, 114, 114)
MAX_OVERLAP = 0.7
MAX_DETECTIONS = 30


@dataclass(frozen=True)
class Detection:
    score: float
    box: Array
    """Left, top, right and bottom, as shares of the picture's width and height."""
    mask: Array
    """Covers the whole picture, at the network's resolution."""


class YoloSegmenter:
    def __init__(self, model: Path, min_score: float = 0.25) -> None:
        self.network, self.min_score = Network(model), min_score
        shapes = sorted(self.network.output_shapes, key=len)
        width, height = self.network.size
        if [len(shape) for shape in shapes] == [3, 4]:
            self._prototypes_last = shapes[1][1:3] == (height // 4, width // 4)
            self._coefficients: int = shapes[1][3 if self._prototypes_last else 1]
            if 4 + self._coefficients < shapes[0][1] < shapes[0][2] or self._has_nms(shapes[0][1:]):
                return
        raise self.network.wrong_outputs("YOLOv8-seg", "(1, 4 + classes + 32, anchors) and 32 mask prototypes")

    def _has_nms(self, shape: tuple[int, ...]) -> bool:
        """An export with `nms=True` has a row for each detection: corners, score, class, coefficients."""
        return shape[1] == 6 + self._coefficients

    def __call__(self, picture: Picture) -> Array:
        """The road's logits: positive where any detection covers it."""
        masks = [detection.mask for detection in self.detect(picture)]
        return np.where(np.any(masks, axis=0) if masks else np.zeros((1, 1)), np.float32(1), np.float32(-1))

    def detect(self, picture: Picture) -> list[Detection]:
        boxed, origin, extent = self._letterbox(picture)
        table, prototypes = sorted(self.network(boxed), key=np.ndim)
        if not self._prototypes_last:
            prototypes = prototypes.transpose(1, 2, 0)
        x, y = (start + np.arange(length) for start, length in zip(origin, extent, strict=True))
        detections = []
        for score, box, coefficients in self._suppress(table):
            logits = cv2.resize(np.asarray(prototypes @ coefficients, np.float32), self.network.size)[
                y[0] : y[-1] + 1, x[0] : x[-1] + 1
            ]
            inside = ((box[1] <= y) & (y < box[3]))[:, None] & (box[0] <= x) & (x < box[2])
            shares = np.clip((box.reshape(2, 2) - origin) / extent, 0, 1).ravel()
            detections.append(Detection(score, shares, (logits > 0) & inside))
        return detections

    def _letterbox(self, picture: Picture) -> tuple[Picture, Array, Array]:
        """The picture centred on grey at the network's size, where it starts there, and how large it is."""
        size, full = np.array(size_of(picture)), np.array(self.network.size)
        extent = np.maximum((size * (full / size).min()).round().astype(int), 1)
        (left, top), (right, bottom) = (full - extent) // 2, (full - extent + 1) // 2
        scaled = cv2.resize(picture, extent.tolist())
        boxed = cv2.copyMakeBorder(scaled, top, bottom, left, right, cv2.BORDER_CONSTANT, value=PADDING)
        return boxed, np.array([left, top]), extent

    def _suppress(self, table: Array) -> list[tuple[float, Array, Array]]:
        """Score, corners in the network's pixels, and mask coefficients of each detection, best first."""
        if self._has_nms(table.shape):
            corners, scores, classes = table[:, :4], table[:, 4], table[:, 5]
        else:
            table = table.T
            by_class = table[:, 4 : -self._coefficients]
            corners = np.hstack([table[:, :2] - table[:, 2:4] / 2, table[:, :2] + table[:, 2:4] / 2])
            scores, classes = by_class.max(axis=1), by_class.argmax(axis=1)
        if corners.max() < 4:  # Most exports give shares of the input; some give pixels.
            corners = corners * np.tile(self.network.size, 2)
        boxes = np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]])
        likely = np.flatnonzero(scores > self.min_score)
        candidates = boxes[likely].tolist(), scores[likely].tolist(), classes[likely].astype(int).tolist()
        kept = likely[np.array(cv2.dnn.NMSBoxesBatched(*candidates, 0, MAX_OVERLAP), int)][:MAX_DETECTIONS]
        return [(float(scores[row]), corners[row], table[row, -self._coefficients :]) for row in kept]
