"""Reads that stop at a limit, and writes that leave the old file whole when they are cut short."""

import atexit
import errno
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from forestnav_ros.errors import ForestnavError, InputError
from forestnav_ros.limits import at_most

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def read_at_most(path: Path, limit: int, kind: type[ForestnavError] = InputError) -> bytes:
    """Any failure is raised as `kind`."""
    try:
        with path.open("rb") as file:
            at_most(size := os.fstat(file.fileno()).st_size, limit, "bytes", kind, path)
            content = file.read(size or limit + 1)  # A pipe has no size.
    except OSError as error:
        raise kind(f"cannot read {path}: {error.strerror}") from error
    except ValueError as error:  # A name that came from a damaged file can hold a zero byte.
        raise kind(f"cannot read {str(path)!r}: {error}") from error
    at_most(len(content), limit, "bytes", kind, path)
    return content


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """The system names no file when a disk fills, or else a draft that the user has never heard of."""
    try:
        yield
    except OSError as error:
        if error.errno in NO_ROOM:
            error.filename = str(path)
        raise


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a path to write to, which takes the place of `path` once the block has ended well."""
    draft = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        with writing_to(path):
            yield draft
            with draft.open("rb") as written:
                os.fsync(written.fileno())
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, content: str | bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)


def temporary_file(text: str, suffix: str) -> str:
    """For the nodes to read. It lasts as long as this process."""
    with tempfile.NamedTemporaryFile("w", prefix="forestnav-", suffix=suffix, delete=False) as file:
        file.write(text)
    atexit.register(Path(file.name).unlink, missing_ok=True)
    return file.name
