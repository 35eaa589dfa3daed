"""Several files that are written aside, and take the place of earlier ones only once all of them are whole."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from forestnav_ros.files import writing_to

DRAFT = ".unfinished-"


@contextmanager
def drafting(out: Path, names: Sequence[str]) -> Iterator[Path]:
    """Yields a draft folder for `names`, which move into `out` in that order if the block ends well."""
    created = not out.exists()
    with writing_to(out):
        out.mkdir(parents=True, exist_ok=True)
        with _at_work_in(out):
            draft = Path(tempfile.mkdtemp(prefix=DRAFT, dir=out))
            try:
                yield draft
                try:
                    _move(draft, out, names)
                except KeyboardInterrupt:  # Stopping now would leave a part of each run.
                    _move(draft, out, names)
                    raise
            finally:
                shutil.rmtree(draft)
                if created and not any(out.iterdir()):
                    out.rmdir()


@contextmanager
def _at_work_in(out: Path) -> Iterator[None]:
    """Every writer shares a lock on the folder, so one that can have it alone knows that any draft is a dead one's."""
    folder = os.open(out, os.O_RDONLY)
    try:
        with suppress(OSError):  # Another is at work, or the file system has no such locks.
            fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
            for draft in out.glob(f"{DRAFT}*"):
                shutil.rmtree(draft, ignore_errors=True)
        with suppress(OSError):
            fcntl.flock(folder, fcntl.LOCK_SH)
        yield
    finally:
        os.close(folder)


def _move(draft: Path, out: Path, names: Sequence[str]) -> None:
    """Folders are made first, since that needs room on the disk."""
    places = {name: place for place, name in enumerate(names)}
    files = [path.relative_to(draft) for path in draft.rglob("*") if path.is_file()]
    for folder in {file.parent for file in files}:
        (out / folder).mkdir(parents=True, exist_ok=True)
    for file in sorted(files, key=lambda file: places[file.parts[0]]):
        (draft / file).replace(out / file)
