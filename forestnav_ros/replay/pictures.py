"""Picture files and folders of them."""

import re
from pathlib import Path

from forestnav_ros.errors import FrameError, InputError
from forestnav_ros.files import read_at_most
from forestnav_ros.limits import PICTURE_BYTES
from forestnav_ros.vision.decode import decode_compressed
from forestnav_ros.vision.pixels import Picture

SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff", ".ppm", ".pgm"}


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and not path.name.startswith(".") and path.is_file()


def list_pictures(folder: Path) -> list[Path]:
    """In the order that people number them: frame9 comes before frame10, and 1.25 before 1.5."""

    def order(path: Path) -> tuple[list[str | float], str]:
        parts = re.split(r"([0-9]+(?:\.[0-9]+)?)", path.stem.lower())
        return [float(part) if place % 2 else part for place, part in enumerate(parts)], path.name

    return sorted(filter(is_picture, folder.iterdir()), key=order)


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


def read_picture(path: Path) -> Picture:
    content = read_at_most(path, PICTURE_BYTES, FrameError)
    try:
        return decode_compressed(content)
    except FrameError as error:
        raise FrameError(f"{path}: {error}") from error
