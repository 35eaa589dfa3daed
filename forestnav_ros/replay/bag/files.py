"""Finds the files that a bag is made of."""

import re
import stat
from pathlib import Path

from forestnav_ros.errors import InputError
from forestnav_ros.files import read_at_most
from forestnav_ros.limits import YAML_BYTES

METADATA = "metadata.yaml"
METADATA_KEY = "rosbag2_bagfile_information"
_ROS1_NAME = re.compile(r"\.bag(\.active)?(\.zstd)?$", re.IGNORECASE)
_ROS2_NAME = re.compile(r"\.(mcap|db3)(\.zstd)?$", re.IGNORECASE)


def is_bag(path: Path) -> bool:
    """Whether `path` is named like a bag file, or is a folder that holds a ROS 2 bag."""
    try:
        if not path.is_dir():
            return bool(_ROS1_NAME.search(path.name) or _ROS2_NAME.search(path.name)) or path.name.lower() == METADATA
        if _storage_files(path):
            return True
        # Folders of pictures have files called metadata.yaml too.
        metadata = find_metadata(path)
        return metadata is not None and METADATA_KEY.encode() in read_at_most(metadata, YAML_BYTES)
    except (OSError, InputError):
        return False


def locate(path: Path) -> tuple[Path | None, list[Path]]:
    """The bag's folder (None when `path` is one storage file) and its storage files, in recording order."""
    mode = path.stat().st_mode
    if stat.S_ISDIR(mode):
        folder = path
    elif not stat.S_ISREG(mode):
        raise InputError("it is neither a file nor a folder")
    elif path.name.lower() == METADATA:
        folder = path.parent
    else:
        return None, [path]
    if files := _storage_files(folder):
        return folder, files
    inside = sorted(entry.name for entry in folder.iterdir() if entry.name.lower() != METADATA and is_bag(entry))
    hint = f"; name one of the bags inside it, such as {inside[0]}" if inside else ""
    raise InputError(f"the folder holds no .mcap or .db3 file{hint}")


def find_metadata(folder: Path) -> Path | None:
    return next((entry for entry in folder.iterdir() if entry.name.lower() == METADATA), None)


def plain_name(name: str) -> str:
    """A storage file's name before file compression."""
    return re.sub(r"\.zstd$", "", name, flags=re.IGNORECASE)


def _storage_files(folder: Path) -> list[Path]:
    # macOS leaves a hidden "._NAME" beside each file that it copies to a memory stick.
    found = [
        entry
        for entry in folder.iterdir()
        if _ROS2_NAME.search(entry.name) and not entry.name.startswith("._") and entry.is_file()
    ]
    # `ros2 bag play` leaves an unpacked twin beside a compressed part. Take the unpacked one, unless it is empty.
    found.sort(key=lambda file: (file.stat().st_size > 0, file.name == plain_name(file.name)))
    parts = {plain_name(file.name): file for file in found}
    return [parts[name] for name in sorted(parts, key=_natural_key)]


def _natural_key(name: str) -> list[str | int]:
    return [int(piece) if index % 2 else piece for index, piece in enumerate(re.split(r"(\d+)", name))]
