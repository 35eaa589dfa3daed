"""Whether there is room for a recording."""

import os
import shutil
from pathlib import Path

from forestnav_ros.errors import DeviceError


def _nearest_existing(folder: Path) -> Path:
    return next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))


def free_mb(folder: Path) -> float:
    return shutil.disk_usage(_nearest_existing(folder)).free / 1e6


def check_room(folder: Path, needed_mb: float) -> None:
    if not ((existing := _nearest_existing(folder)).is_dir() and os.access(existing, os.W_OK)):
        raise DeviceError(f"cannot record in {folder}: {existing} is not a folder that can be written to")
    if free_mb(folder) < needed_mb:
        raise DeviceError(f"the disk that holds {folder} has under {needed_mb:.0f} MB free")
