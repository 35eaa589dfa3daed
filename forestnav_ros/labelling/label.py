"""`forestnav label`: from bags to a data set."""

import zlib
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from forestnav_ros import overlay
from forestnav_ros.errors import InputError
from forestnav_ros.labelling import dataset
from forestnav_ros.labelling.motion import Dropped
from forestnav_ros.progress import track
from forestnav_ros.replay.bag_recording import BagRecording
from forestnav_ros.replay.folder import run_folder, write_summary
from forestnav_ros.replay.pictures import read_picture
from forestnav_ros.replay.recording import Choices, Frame
from forestnav_ros.replay.wheel_motion import read_motion
from forestnav_ros.robot import Robot
from forestnav_ros.steering.actions import CLASSES
from forestnav_ros.tables import file_cell
from forestnav_ros.vision.pixels import resize

LONGEST_SIDE = 320
SHEET_COLUMNS, SHEET_ROWS, TILE = 8, 6, (192, 144)


def label(bags: list[Path], out: Path, robot: Robot, choices: Choices) -> dict[str, Any]:
    """Returns the summary. A bag that cannot be labelled is listed under `failed`."""
    fresh: dataset.Rows = {}
    dropped, notes, failed, seen = Counter[str](), [], [], set[str]()
    # With labels.csv moved in before automatic.csv, a kill between the two loses no correction.
    with run_folder(out, "label", ["images", "sheets", dataset.LABELS, dataset.AUTOMATIC]) as draft:
        dataset.read_rows(out / dataset.LABELS)  # A mistake in it is better found before the work than after.
        for bag in bags:
            try:
                with closing(BagRecording(bag, choices)) as recording:
                    fresh |= _label_bag(recording, draft, robot, dropped, seen)
                    notes += [f"{bag}: {note}" for note in recording.notes]
            except InputError as error:
                failed.append(str(error))
        if not fresh:
            raise InputError("\n".join(failed))
        automatic, labels, corrections = dataset.merge(out, fresh, seen)
        dataset.write_rows(draft / dataset.AUTOMATIC, automatic.values())
        dataset.write_rows(draft / dataset.LABELS, labels.values())
        files = {action: [file for file, row in labels.items() if row["action"] == action] for action in CLASSES}
        for action, members in files.items():
            _write_sheet(draft / "sheets" / f"{action}.jpg", [(draft if f in fresh else out) / f for f in members])
        counts = {action: len(members) for action, members in files.items()}
        figures = {"actions": counts, "dropped": dropped, "corrections": corrections, "notes": notes, "failed": failed}
        return write_summary(draft, "label", figures)


def _label_bag(
    recording: BagRecording, draft: Path, robot: Robot, dropped: Counter[str], seen: set[str]
) -> dataset.Rows:
    """Adds to `dropped` and to `seen`, the names of its frames, only if it has any to label."""
    if "camera" not in recording.sources:
        raise InputError(f"{recording.path} has no camera pictures")
    if not (motion := read_motion(recording, robot.wheels)):
        raise InputError(f"{recording.path} has no Odometry, and no JointState of left and right wheels")
    rows: dataset.Rows = {}
    left_out, folder, files = Counter[str](), "", []
    frames = recording.frames()
    for number, (time, frame) in enumerate(track(frames, f"labelling {recording.path.name}", recording.frame_count)):
        if not isinstance(frame, Frame):
            left_out["cannot be decoded"] += 1
            continue
        # Named after its first frame, so that corrections outlast a move or a new name for the bag.
        folder = folder or f"images/{zlib.crc32(frame.picture.tobytes(), zlib.crc32(f'{time:.3f}'.encode())):08x}"
        files.append(file := f"{folder}/{number:06}.jpg")
        if isinstance(action := motion.action_at(time), Dropped):
            left_out[action] += 1
            continue
        (draft / folder).mkdir(parents=True, exist_ok=True)
        (draft / file).write_bytes(cv2.imencode(".jpg", overlay.canvas(frame.picture, LONGEST_SIDE))[1].data)
        bag = file_cell(recording.path.resolve().name)
        values = f"{time:.6f}", action, *motion.velocity_after(time), file, bag, motion.path_at(time)
        rows[file] = dict(zip(dataset.COLUMNS, values, strict=True))
    if not rows:
        causes = ", ".join(f"{count} for {cause}" for cause, count in left_out.items())
        raise InputError(f"every frame of {recording.path} is left out: {causes}")
    dropped.update(left_out)
    seen.update(files)
    return rows


def _write_sheet(path: Path, files: list[Path]) -> None:
    """Frames from all along the data set, each with the end of its file's name."""
    files = [file for file in files if file.is_file()]
    places = np.linspace(0, len(files) - 1, min(len(files), SHEET_COLUMNS * SHEET_ROWS)).astype(int)
    blank = np.full((TILE[1], TILE[0], 3), 40, np.uint8)
    tiles = [
        overlay.draw_label(resize(read_picture(file), TILE), f"{file.parent.name[-4:]}/{file.stem}")
        for file in (files[place] for place in places)
    ] or [overlay.draw_label(blank.copy(), "no frames")]
    tiles += [blank] * (-len(tiles) % SHEET_COLUMNS)
    sheet = np.vstack([np.hstack(tiles[at : at + SHEET_COLUMNS]) for at in range(0, len(tiles), SHEET_COLUMNS)])
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(cv2.imencode(".jpg", sheet)[1].data)
