"""`forestnav train road`: our road and free-ground network, or YOLOv8n-seg."""

import sys
from itertools import count
from typing import Any

import numpy as np
import torch
from torch import Tensor

from forestnav_ros.files import write_whole
from forestnav_ros.labelling.classes import Label
from forestnav_ros.training.augment import occlude
from forestnav_ros.training.export import export_float, quantise
from forestnav_ros.training.fit import Optimiser, fit
from forestnav_ros.training.job import Job
from forestnav_ros.training.losses import map_loss, obstacle_loss, overlap_loss
from forestnav_ros.training.networks import BACKBONE, ROAD_SIZE, RoadNet
from forestnav_ros.training.photos import Photo, load_photos
from forestnav_ros.training.results import write_card, write_results
from forestnav_ros.training.road_scores import score_road
from forestnav_ros.training.samples import as_tensor, varied
from forestnav_ros.training.simulated import SimFrame, load_simulated
from forestnav_ros.training.splits import split
from forestnav_ros.training.windows import Span, cut, random_windows
from forestnav_ros.training.yolo import INPUT_SIZE, train_yolo
from forestnav_ros.vision.pixels import Array, Picture

YOLO = "yolov8n-seg"
OPTIMISER = Optimiser(batch=16, rate=6e-4, decay=0.05)
WINDOW_HEIGHTS, SIM_HEIGHTS = (0.55, 1.35), (0.75, 1.25)
"""Of the photograph's height; past 1 means all of it."""
WINDOWS_PER_EPOCH = 2
NEAR_LOGS, LOG_SHARE, OBSTACLE_WEIGHT = 0.45, 0.05, 3.0
"""A log's grain looks like a road, so frames that logs and stumps fill are drawn often, and count for more."""
OCCLUDED = 0.1
"""The share of the photographs' windows that get a plain shape pasted in."""


def train_road(job: Job, architecture: str) -> dict[str, Any]:
    """Returns the summary."""
    photos = [photo for folder in job.data for photo in load_photos(folder)]
    validation, train = split(photos, job.validation)
    parts = {"validation": validation} | ({"test": load_photos(job.test)} if job.test else {})
    simulated = load_simulated(job.simulated)
    job.claim(photos, {"network": architecture})
    is_yolo = architecture == YOLO
    content, facts = _train_yolo(train, validation, job) if is_yolo else _train_ours(train, simulated, job)
    model = job.out / f"{YOLO if is_yolo else 'road'}.tflite"
    write_whole(model, content)
    scores = {name: score_road(model, part, is_yolo) for name, part in parts.items()}
    write_card(model, job, facts, scores)
    models = {f"{model.stem}, {name}": {"start": facts["Started from"], "scores": scores[name]} for name in parts}
    summary = write_results(job.out, "train road", models, [f"Trained on {len(train)} photographs."])
    job.finish()
    return summary


def _train_ours(train: list[Photo], simulated: list[SimFrame], job: Job) -> tuple[bytes, dict[str, str]]:
    torch.manual_seed(job.seed)
    net = RoadNet(job.pretrained)
    near_logs = [frame for frame in simulated if frame.share_of(Label.OBSTACLE) > LOG_SHARE]

    def draw(rng: np.random.Generator) -> tuple[Picture, Array]:
        if simulated and rng.random() < 0.5:
            frames = near_logs if near_logs and rng.random() < NEAR_LOGS else simulated
            return _window_of(rng, Photo("", "", *frames[rng.integers(len(frames))].read()), SIM_HEIGHTS)
        sample = _window_of(rng, train[rng.integers(len(train))], WINDOW_HEIGHTS)
        return occlude(rng, *sample, Label.OBSTACLE) if rng.random() < OCCLUDED else sample

    def loss(rng: np.random.Generator) -> Tensor:
        pictures, labels = zip(*(draw(rng) for _ in range(OPTIMISER.batch)), strict=True)
        maps = net(as_tensor(pictures, ROAD_SIZE))
        return map_loss(maps, labels) + overlap_loss(maps, labels) + OBSTACLE_WEIGHT * obstacle_loss(maps, labels)

    samples = job.epochs * WINDOWS_PER_EPOCH * len(train) * (2 if simulated else 1)
    fit(net, loss, samples, OPTIMISER, job.seed, job.work / "road.checkpoint")
    rng = np.random.default_rng(job.seed)
    pictures = (draw(rng)[0] for _ in count())
    return quantise(export_float(net, "road", ROAD_SIZE), "road", ROAD_SIZE, pictures), {
        "Job": "logits of road and of free ground, at a quarter of the size of a {}×{} RGB picture".format(*ROAD_SIZE),
        "Network": "default, int8",
        "Started from": f"ImageNet (timm/{BACKBONE})" if job.pretrained else "random weights",
        "Licence": "Apache-2.0, subject to that of the data",
    }


def _window_of(rng: np.random.Generator, photo: Photo, heights: Span) -> tuple[Picture, Array]:
    return varied(rng, *cut(photo, random_windows(rng, photo, 1, heights)[0]), ROAD_SIZE, rng.random() < 0.5)


def _train_yolo(train: list[Photo], validation: list[Photo], job: Job) -> tuple[bytes, dict[str, str]]:
    content, from_coco = train_yolo(train, validation, job)
    if job.pretrained and not from_coco:
        print(f"note: no COCO weights for {YOLO} could be had, so it started from random weights", file=sys.stderr)
    return content, {
        "Job": "a box and a mask for each road in a {}×{} RGB picture".format(*INPUT_SIZE),
        "Network": "Ultralytics YOLOv8n-seg, float32",
        "Started from": "COCO" if from_coco else "random weights",
        "Licence": "AGPL-3.0, as for all that Ultralytics trains, and subject to that of the data",
    }
