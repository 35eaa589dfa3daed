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
from forestnav_ros.replay.frame_table import FRAMES, frame_row
from forestnav_ros.replay.pictures import pictures_in, read_picture
from forestnav_ros.robot import Robot
from forestnav_ros.tables import Table
from forestnav_ros.vision.body import Body
from forestnav_ros.vision.pixels import size_of
from forestnav_ros.workers.threads import ahead

MASKS = "masks"


def predict(inputs: list[Path], out: Path, robot: Robot, parameters: Parameters, threads: int = 1) -> dict[str, Any]:
    """Returns the summary, whose `failed` names each picture that could not be read."""
    files = [file for path in inputs for file in pictures_in(path)]
    if (out / MASKS).resolve() in {folder.resolve() for folder in {file.parent for file in files}}:
        raise InputError(f"the masks would overwrite the pictures in {out / MASKS}; choose another --out")
    judges = [_Judge(robot, parameters) for _ in range(min(threads, len(files)))]
    masks, actions, failed = iter(distinct([file.stem for file in files])), Counter[object](), []
    with (
        run_folder(out, "predict", [FRAMES, MASKS]) as draft,
        closing(Table(draft / FRAMES)) as table,
        closing(ahead(judges, files)) as judged,
    ):
        (draft / MASKS).mkdir()
        for _, answer in track(judged, "predicting", len(files)):
            mask = f"{MASKS}/{next(masks)}.png"
            if isinstance(answer, FrameError):
                failed.append(str(answer))
                continue
            row, png = answer
            (draft / mask).write_bytes(png)
            table.add({**row, "mask": mask})
            actions[row["action"]] += 1
        if not actions:
            raise InputError(failed[0] if len(failed) == 1 else f"no picture can be read; the first is {failed[0]}")
        return write_summary(draft, "predict", {"frames": actions.total(), "actions": actions, "failed": failed})


class _Judge:
    def __init__(self, robot: Robot, parameters: Parameters) -> None:
        self._classify, self._extract = parameters.steering_classifier.load(), parameters.road_centre.load()
        self._body = Body(robot)

    def __call__(self, file: Path) -> tuple[dict[str, object], bytes] | FrameError:
        """The picture's row, and its road mask as a PNG file."""
        try:
            picture = read_picture(file)
        except FrameError as error:
            return error
        road = self._extract(picture, self._body.camera("", size_of(picture)))
        png = cv2.imencode(".png", road.mask().view(np.uint8) * np.uint8(255))[1].tobytes()
        return frame_row(str(file), self._classify(picture), road), png
