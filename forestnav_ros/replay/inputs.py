"""Opens whatever the user names as a recording."""

from pathlib import Path

from forestnav_ros.errors import InputError
from forestnav_ros.replay.bag import is_bag
from forestnav_ros.replay.bag_recording import BagRecording
from forestnav_ros.replay.media import Pictures, Video
from forestnav_ros.replay.pictures import is_picture, pictures_in
from forestnav_ros.replay.recording import Choices, Recording


def open_recording(path: Path, choices: Choices) -> Recording:
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if is_bag(path):
        return BagRecording(path, choices)
    if path.is_dir() or is_picture(path):
        return Pictures(path, pictures_in(path), choices.fps)
    return Video(path, choices.fps)


def open_with_camera(path: Path, choices: Choices) -> Recording:
    recording = open_recording(path, choices)
    if "camera" not in recording.sources:
        recording.close()
        raise InputError(f"{path} has no camera pictures. {' '.join(recording.notes)}")
    return recording
