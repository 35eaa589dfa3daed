"""Indexes a rosbag2 SQLite file, without letting SQLite write to it or beside it."""

import shutil
import sqlite3
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Any

from forestnav_ros.errors import InputError

from . import sqlite_pages
from .part import Channel, Part, Record

MAGIC = b"SQLite format 3\0"


def index(path: Path, scratch_file: Callable[[], Path]) -> Part:
    log = Path(f"{path.resolve()}-wal")
    faults = []
    if log.is_file() and log.stat().st_size:
        path = _checkpointed_copy(path, log, scratch_file())
        faults.append("was not closed by its recorder, so its -wal file is read too")
    channels = _channels(path)
    with suppress(sqlite3.Error, TypeError):  # a damaged row can hold a value of any type
        part = Part(path, channels, faults=faults)
        if not sqlite_pages.is_cut_short(path):
            # length() is known from a row's first page, so large messages are not read.
            rows = _query(path, "SELECT id, topic_id, timestamp, length(data) FROM messages ORDER BY id")
            part.add_entries(rows, partial(_read_rows, path))
            return part
    part = Part(path, channels, faults=[*faults, "is cut short or damaged"])
    part.add_entries(sqlite_pages.entries(path), partial(sqlite_pages.read, path))
    return part


def _checkpointed_copy(path: Path, log: Path, copy: Path) -> Path:
    """SQLite needs a writable folder to read a write-ahead log, so the log is folded into a copy."""
    shutil.copyfile(path, copy)
    shutil.copyfile(log, f"{copy}-wal")
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(copy)) as database:
        database.execute("PRAGMA writable_schema = ON")
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return copy


def _channels(path: Path) -> dict[int, Channel]:
    definitions = {}
    with suppress(sqlite3.Error):  # bags from before Iron have no such table
        sql = "SELECT topic_type, encoded_message_definition, encoding FROM message_definitions"
        for name, text, language in _query(path, sql):
            definitions[name] = (str(text), language == "ros2idl")
    channels = {}
    try:
        for key, topic, name, encoding in _query(path, "SELECT id, name, type, serialization_format FROM topics"):
            channels[key] = Channel(str(topic), str(name), encoding or "cdr", *definitions.get(name, ("", False)))
    except sqlite3.Error as error:
        raise InputError(f"it is damaged, or a database but not a bag ({error})") from error
    return channels


def _read_rows(path: Path, first: int, last: int, wanted: Collection[int]) -> Iterator[Record]:
    topics = ", ".join(map(str, wanted))
    sql = (
        f"SELECT timestamp, topic_id, data FROM messages WHERE id BETWEEN {first} AND {last} AND topic_id IN ({topics})"
    )
    return _query(path, sql)


def _query(path: Path, sql: str) -> Iterator[Any]:
    # "immutable" takes no lock and makes no -shm or -wal file.
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro&immutable=1", uri=True)) as database:
        database.execute("PRAGMA writable_schema = ON")  # otherwise SQLite refuses all of a file that is cut short
        database.execute("PRAGMA cache_size = 16")  # each page is read once, so filling a larger cache only costs time
        yield from database.execute(sql)
