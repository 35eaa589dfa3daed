"""Opens whatever the user names as a recording."""

from pathlib import Path

from forestnav_ros.errors import InputError
from forestnav_ros.replay.bag import is_bag
from forestnav_ros.replay.bag_recording import BagRecording
from forestnav_ros.replay.media import Pictures, Video
from forestnav_ros.replay.pictures import is_picture, list_pictures
from forestnav_ros.replay.recording import Choices, Recording


def open_recording(path: Path, choices: Choices) -> Recording:
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if is_bag(path):
        return BagRecording(path, choices)
    if path.is_dir() or is_picture(path):
        return Pictures(path, pictures_in(path), choices.fps)
    return Video(path, choices.fps)


def open_with_camera(path: Path, choices: Choices, or_imu: bool = False) -> Recording:
    recording = open_recording(path, choices)
    if "camera" not in recording.sources and not (or_imu and "imu" in recording.sources):
        recording.close()
        lacks = "no camera pictures and no IMU" if or_imu else "no camera pictures"
        raise InputError(f"{path} has {lacks}. {' '.join(recording.notes)}")
    return recording


def pictures_in(path: Path) -> list[Path]:
    """A folder's pictures, or the file itself."""
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if not path.is_dir():
        return [path]
    if pictures := list_pictures(path):
        return pictures
    inner = sorted(child.name for child in path.iterdir() if child.is_dir())
    hint = f"; name one of its folders, such as {path / inner[0]}" if inner else ""
    raise InputError(f"{path} holds no pictures and no bag{hint}")
