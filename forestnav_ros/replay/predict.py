"""Judges each picture alone."""

from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from forestnav_ros.errors import FrameError, InputError
from forestnav_ros.parameters import Parameters
from forestnav_ros.progress import track
from forestnav_ros.replay.folder import distinct, run_folder, write_summary
from forestnav_ros.replay.inputs import pictures_in
from forestnav_ros.replay.pictures import read_picture
from forestnav_ros.road.extractor import Road
from forestnav_ros.robot import Robot
from forestnav_ros.stack import Stack
from forestnav_ros.steering.classifier import Steering
from forestnav_ros.tables import Table, file_cell
from forestnav_ros.vision.pixels import size_of


def frame_row(file: str, steering: Steering, road: Road) -> dict[str, object]:
    return {"file": file_cell(file), "action": steering.action, "confidence": steering.confidence, **road.measures()}


def predict(inputs: list[Path], out: Path, robot: Robot, parameters: Parameters) -> dict[str, Any]:
    """Returns the summary, whose `failed` names each picture that could not be read."""
    files = [file for path in inputs for file in pictures_in(path)]
    if any(file.parent.resolve() == (out / "masks").resolve() for file in files):
        raise InputError(f"the masks would overwrite the pictures in {out / 'masks'}; choose another --out")
    stack, actions, failed = Stack(robot, parameters), Counter[str](), []
    stems = distinct([file.stem for file in files])
    with run_folder(out, "predict", ["frames.csv", "masks"]) as draft, closing(Table(draft / "frames.csv")) as table:
        (draft / "masks").mkdir()
        for file, stem in track(zip(files, stems, strict=True), "predicting", len(files)):
            try:
                picture = read_picture(file)
            except FrameError as error:
                failed.append(str(error))
                continue
            steering, road = stack.classify(picture), stack.extract(picture, stack.body.camera("", size_of(picture)))
            (draft / "masks" / f"{stem}.png").write_bytes(cv2.imencode(".png", road.mask() * np.uint8(255))[1].data)
            table.add({**frame_row(str(file), steering, road), "mask": f"masks/{stem}.png"})
            actions[steering.action] += 1
        if not actions:
            raise InputError(failed[0] if len(failed) == 1 else f"no picture can be read; the first is {failed[0]}")
        return write_summary(draft, "predict", {"frames": actions.total(), "actions": actions, "failed": failed})
