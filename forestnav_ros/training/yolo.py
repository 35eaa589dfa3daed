"""Trains and exports the road paper's YOLOv8n-seg through Ultralytics, whose licence (AGPL-3.0) covers the result."""

import contextlib
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from forestnav_ros.labelling.classes import ROAD
from forestnav_ros.training.job import Job
from forestnav_ros.training.photos import Photo, outlines
from forestnav_ros.training.windows import cut, end_windows

INPUT_SIZE = (320, 256)
COCO_WEIGHTS = "yolov8n-seg.pt"


@contextlib.contextmanager
def ultralytics(home: Path) -> Iterator[Any]:
    """Its `YOLO` class, set to keep its files in `home`, send no usage data, install nothing and log to stderr."""
    home.mkdir(parents=True, exist_ok=True)
    os.environ.update(YOLO_CONFIG_DIR=str(home), YOLO_AUTOINSTALL="0", YOLO_OFFLINE="1", ULTRALYTICS_SAFE_LOAD="1")
    with contextlib.redirect_stdout(sys.stderr):
        from ultralytics import YOLO, settings, utils

        settings.update(sync=False)
        (utils.USER_CONFIG_DIR / "Arial.ttf").touch()  # Or it downloads this font, for plots that we do not draw.
        yield YOLO


def write_dataset(splits: dict[str, list[Photo]], folder: Path) -> Path:
    """The 4:3 windows at both ends of each photograph, in Ultralytics' layout. Returns its description."""
    for split, photos in splits.items():
        images, texts = folder / "images" / split, folder / "labels" / split
        images.mkdir(parents=True, exist_ok=True)
        texts.mkdir(parents=True, exist_ok=True)
        windows = [cut(photo, window) for photo in photos for window in end_windows(photo)]
        for number, (picture, labels) in enumerate(windows):
            cv2.imwrite(str(images / f"{number}.jpg"), picture)
            lines = [
                "0 " + " ".join(f"{v:.4f}" for v in outline.ravel()) for outline in outlines(np.isin(labels, ROAD))
            ]
            (texts / f"{number}.txt").write_text("\n".join(lines))
    description = {"path": str(folder.resolve()), "names": ["road"], **{split: f"images/{split}" for split in splits}}
    (folder / "data.yaml").write_text(json.dumps(description))
    return folder / "data.yaml"


def _untrained(yolo: Any, pretrained: bool) -> Any:
    if pretrained:
        with contextlib.suppress(OSError):
            return yolo(COCO_WEIGHTS)  # Downloads them into the working folder.
    return yolo("yolov8n-seg.yaml")


def train_yolo(train: list[Photo], validation: list[Photo], job: Job) -> tuple[bytes, bool]:
    """Goes on from the last epoch of an earlier run. Returns the export, and whether it started from COCO."""
    work = job.work.resolve()
    last, best = (work / "run" / "weights" / name for name in ("last.pt", "best.pt"))
    with ultralytics(work / "home") as yolo, contextlib.chdir(work):
        if not last.exists():
            _untrained(yolo, job.pretrained).train(
                data=str(write_dataset({"train": train, "val": validation}, work / "data")),
                project=str(work),
                name="run",
                exist_ok=True,
                epochs=job.epochs,
                seed=job.seed,
                imgsz=max(INPUT_SIZE),
                batch=8,
                nbs=8,  # An update for every batch: the default saves up 64 pictures, too few updates for a short run.
                mosaic=0.0,
                scale=0.3,
                warmup_epochs=1,
                cache="ram",
                amp=False,
                plots=False,
            )
        elif (model := yolo(last)).ckpt["epoch"] >= 0:
            model.train(resume=True)
        model = yolo(best)
        model.model.args["data"] = model.overrides["data"] = ""  # Or the file would carry this computer's path to them.
        exported = Path(model.export(format="litert", imgsz=INPUT_SIZE[::-1]))
        return exported.read_bytes(), Path(COCO_WEIGHTS).exists()
