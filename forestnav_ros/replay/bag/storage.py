"""Opens one storage file, going by its content rather than its name."""

from collections.abc import Callable
from pathlib import Path

from forestnav_ros.errors import InputError

from . import mcap_file, ros1_file, sqlite_file
from .compression import ZSTD_MAGIC, unpack_file
from .part import Part


def open_part(path: Path, scratch_file: Callable[[], Path]) -> Part:
    """Index `path`. `scratch_file` names a new temporary file, for those that cannot be read in place."""
    compressed = _first_bytes(path).startswith(ZSTD_MAGIC)
    part = _index_compressed(path, scratch_file) if compressed else _index(path, scratch_file)
    if orphans := sum(count for key, count in part.counts.items() if key not in part.channels):
        part.faults.append(f"has {orphans} messages whose topic is lost, and these are left out")
    return part


def _index_compressed(path: Path, scratch_file: Callable[[], Path]) -> Part:
    unpacked = scratch_file()
    sound = unpack_file(path, unpacked)
    if not unpacked.stat().st_size:
        raise InputError("it is cut short or damaged, and none of it can be decompressed")
    part = _index(unpacked, scratch_file)
    if not sound:
        part.faults.append("is damaged, and was decompressed only up to the damage")
    return part


def _index(path: Path, scratch_file: Callable[[], Path]) -> Part:
    start = _first_bytes(path)
    if start.startswith(mcap_file.MAGIC):
        return mcap_file.index(path)
    if start.startswith(sqlite_file.MAGIC):
        return sqlite_file.index(path, scratch_file)
    if start.startswith(ros1_file.MAGIC):
        return ros1_file.index(path)
    if not start:
        raise InputError("the file is empty (zero bytes)")
    if start.startswith(b"version https://git-lfs"):
        raise InputError("it is a Git LFS pointer, not a bag; run `git lfs pull`")
    if start.startswith((b"#ROSBAG V1", b"#ROSRECORD V1")):
        raise InputError("it is in ROS 1's old bag format; convert it with `rosbag fix`")
    raise InputError("it is not a bag: it does not start like an MCAP, SQLite or ROS 1 file")


def _first_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(32)
