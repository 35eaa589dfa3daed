"""Scores an exported road model, ours or YOLOv8-seg: by its mask and centre, and by boxes as the road paper does."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from forestnav_ros.labelling.classes import ROAD, Label
from forestnav_ros.road.branches import centre_ahead
from forestnav_ros.road.extractor import Road
from forestnav_ros.road.settings import RoadSettings
from forestnav_ros.road.yolo import YoloSegmenter
from forestnav_ros.robot import Robot
from forestnav_ros.training.photos import MIN_ROAD_SHARE, Photo, outlines
from forestnav_ros.training.windows import cut, end_windows
from forestnav_ros.vision.body import Body
from forestnav_ros.vision.pixels import Array, size_of

DETECTED_AT_IOU = 0.5
COUNTED_AT_SCORE = 0.25
MISSING_CENTRE_ERROR = 0.25


def _boxes(mask: Array) -> list[Array]:
    return [np.hstack([outline.min(axis=0), outline.max(axis=0)]) for outline in outlines(mask)]


def _box_iou(a: Array, b: Array) -> float:
    shared = np.maximum(np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2]), 0).prod()
    return float(shared / max((a[2:] - a[:2]).prod() + (b[2:] - b[:2]).prod() - shared, 1e-9))


def _scored_boxes(road: Road) -> list[tuple[float, Array]]:
    """Our network gives no boxes: each piece of its mask is one, as sure as its surest pixel."""
    boxes = _boxes(road.mask())
    corners = [(box * np.tile(size_of(road.logits), 2)).astype(int) for box in boxes]
    peaks = [road.logits[y0 : y1 + 1, x0 : x1 + 1].max() for x0, y0, x1, y1 in corners]
    return [(float(1 / (1 + np.exp(-peak))), box) for peak, box in zip(peaks, boxes, strict=True)]


def match_boxes(found: list[tuple[float, Array]], truth: list[Array]) -> list[tuple[float, bool]]:
    """Each found box's score, and whether it claims a true box that no surer one has."""
    left, matches = list(truth), []
    for score, box in sorted(found, key=lambda pair: -pair[0]):
        overlaps = [_box_iou(box, other) for other in left]
        matches.append((score, hit := max(overlaps, default=0) >= DETECTED_AT_IOU))
        if hit:
            del left[int(np.argmax(overlaps))]
    return matches


def detection_scores(matches: list[tuple[float, bool]], roads: int) -> dict[str, float]:
    scores, hits = np.array(sorted(matches, key=lambda pair: -pair[0]), float).reshape(-1, 2).T
    best_precision_from_here = np.maximum.accumulate((hits.cumsum() / np.arange(1, len(hits) + 1))[::-1])[::-1]
    counted, roads = hits[scores > COUNTED_AT_SCORE], max(roads, 1)
    return {
        "box_precision": float(counted.sum() / max(len(counted), 1)),
        "box_recall": float(counted.sum() / roads),
        "box_f1": float(2 * counted.sum() / (len(counted) + roads)),
        "box_map50": float(best_precision_from_here @ hits / roads),
    }


def score_road(model: Path, photos: Sequence[Photo], is_yolo: bool) -> dict[str, Any]:
    """On the 4:3 windows at both ends of each photograph."""
    extract = (RoadSettings(yolo_model=str(model)) if is_yolo else RoadSettings(model=str(model))).load()
    yolo, body = YoloSegmenter(model, min_score=0.001) if is_yolo else None, Body(Robot())
    ious, errors, seconds, matches, claims, roads = [], [], [], [], 0, 0
    for picture, labels in (cut(photo, window) for photo in photos for window in end_windows(photo)):
        start = time.perf_counter()
        road = extract(picture, body.camera("", size_of(picture)))
        seconds.append(time.perf_counter() - start)
        truth, mask = np.isin(labels, ROAD), road.mask() & (labels != Label.UNLABELLED)
        claims += bool(mask.mean() >= MIN_ROAD_SHARE)
        if truth.mean() >= MIN_ROAD_SHARE:
            ious.append((mask & truth).sum() / (mask | truth).sum())
        centres = [centre for centre in (road.centre, centre_ahead(truth)) if centre is not None]
        if centres:
            errors.append(np.ptp(centres) if len(centres) == 2 else MISSING_CENTRE_ERROR)
        boxes = _boxes(truth)
        matches += match_boxes([(d.score, d.box) for d in yolo.detect(picture)] if yolo else _scored_boxes(road), boxes)
        roads += len(boxes)
    return {
        "pictures": len(seconds),
        "mean_iou": float(np.mean(ious or [0])),
        "mask_f1": 2 * int(sum(iou >= DETECTED_AT_IOU for iou in ious)) / max(claims + len(ious), 1),
        "centre_error": float(np.mean(errors or [0])),
        **detection_scores(matches, roads),
        "size_mb": model.stat().st_size / 1e6,
        "latency_ms": 1000 * float(np.median(seconds)),
    }
