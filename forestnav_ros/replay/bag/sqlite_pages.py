"""Takes messages straight from the pages of a damaged SQLite file.

SQLite reaches rows through a tree whose inner pages are written late, so a cut can hide hundreds of sound pages from
it, or all of them. The layout is described at https://www.sqlite.org/fileformat.html.
"""

import struct
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from .part import Entry, Record

_TABLE_LEAF = 13
_INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8, 8: 0, 9: 0}  # by column type; 8 and 9 are the values 0 and 1


def is_cut_short(path: Path) -> bool:
    with path.open("rb") as file:
        page_size = _page_size(file)
        file.seek(28)
        return int.from_bytes(file.read(4)) * page_size > path.stat().st_size


def entries(path: Path) -> Iterator[Entry]:
    """Every whole message in the file, with its page's number as its position."""
    with path.open("rb") as file:
        for page, (time, topic, data) in _rows(file, 2, path.stat().st_size // _page_size(file)):
            yield page, topic, time, len(data)


def read(path: Path, first: int, last: int, wanted: Collection[int]) -> list[Record]:
    with path.open("rb") as file:
        return [record for _, record in _rows(file, first, last) if record[1] in wanted]


def _page_size(file: BinaryIO) -> int:
    file.seek(16)
    size = int.from_bytes(file.read(2))
    return 65536 if size == 1 else size


def _rows(file: BinaryIO, first: int, last: int) -> Iterator[tuple[int, Record]]:
    size = _page_size(file)
    for number in range(first, last + 1):
        file.seek((number - 1) * size)
        page = file.read(size)
        if page[0] == _TABLE_LEAF:
            for cell in range(min(int.from_bytes(page[3:5]), size // 2 - 4)):
                # Rows of other tables fail here too, like those that are damaged or cut short.
                with suppress(ValueError, LookupError, struct.error):
                    yield number, _message(_payload(file, page, *struct.unpack_from(">H", page, 8 + 2 * cell)))


def _payload(file: BinaryIO, page: bytes, offset: int) -> bytes:
    """A row's bytes: those in its cell, then those on its chain of overflow pages."""
    size = len(page)
    length, offset = _varint(page, offset)
    _, offset = _varint(page, offset)
    most, least = size - 35, (size - 12) * 32 // 255 - 23
    if length <= most:
        return page[offset : offset + length]
    local = least + (length - least) % (size - 4)
    end = offset + (local if local <= most else least)
    payload, link = bytearray(page[offset:end]), page[end : end + 4]
    seen = set()
    while len(payload) < length and (number := int.from_bytes(link)) and number not in seen:
        seen.add(number)
        file.seek((number - 1) * size)
        link = file.read(4)
        payload += file.read(size - 4)
    return bytes(payload[:length])


def _message(row: bytes) -> Record:
    """Read a row of the columns (id, topic_id, timestamp, data)."""
    header_length, id_type, topic_type, time_type = row[:4]
    data_type, topic_at = _varint(row, 4)
    time_at = topic_at + _INTEGER_BYTES[topic_type]
    data_at = time_at + _INTEGER_BYTES[time_type]
    if id_type or topic_at != header_length or data_type != 12 + 2 * (len(row) - data_at):
        raise ValueError("not a whole message")
    return _integer(time_type, row[time_at:data_at]), _integer(topic_type, row[topic_at:time_at]), row[data_at:]


def _integer(column_type: int, data: bytes) -> int:
    return int.from_bytes(data, signed=True) if data else column_type - 8


def _varint(data: bytes, offset: int) -> tuple[int, int]:
    value = 0
    for position in range(offset, offset + 8):
        value = value << 7 | data[position] & 0x7F
        if data[position] < 0x80:
            return value, position + 1
    raise ValueError("number too large")
