"""Indexes a ROS 1 bag from its chunk table or, when that is missing or damaged, by walking its chunks.

rosbags parses the record headers. Its reader is not used: it refuses a bag with no index, and holds an entry for
every message in memory.
"""

import struct
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from rosbags.rosbag1.reader import Header, ReaderError, RecordType, normalize, read_uint32

from forestnav_ros.errors import InputError
from forestnav_ros.limits import BAG_CHUNK_BYTES

from .compression import inflate
from .part import Block, Channel, Part, Record

MAGIC = b"#ROSBAG V2.0\n"


def index(path: Path) -> Part:
    with path.open("rb") as file:
        size = file.seek(0, 2)
        file.seek(len(MAGIC))
        header = Header()
        with suppress(Exception):  # whatever is wrong with the index, the chunks ahead of it may be fine
            header = Header.read(file, RecordType.BAGHEADER)
            if not header.get("encryptor"):
                return _from_index(path, file, size, header)
        if header.get("encryptor"):
            raise InputError("it is encrypted; run `rosbag decrypt` on it first")
        return _scan(path, file, size)


def _from_index(path: Path, file: BinaryIO, size: int, bag: Header) -> Part:
    part = Part(path)
    start = bag.get_uint64("index_pos")
    chunks = 0
    for _, opcode, header, length in _walk(file, start or size, size):
        if opcode == RecordType.CONNECTION:
            _define(part, header, file)
        elif opcode == RecordType.CHUNK_INFO:
            chunks += 1
            if counts := dict(struct.iter_unpack("<II", file.read(length))):
                part.counts.update(counts)
                read = partial(_read_chunk, path, header.get_uint64("chunk_pos"))
                part.blocks.append(Block(header.get_time("start_time"), header.get_time("end_time"), counts, read))
            if len(counts) != header.get_uint32("count"):
                raise ValueError("damaged index")
    if not 0 < start <= size or (len(part.channels), chunks) != (
        bag.get_uint32("conn_count"),
        bag.get_uint32("chunk_count"),
    ):
        raise ValueError("incomplete index")
    return part


def _scan(path: Path, file: BinaryIO, size: int) -> Part:
    part = Part(path)
    reached = len(MAGIC)
    with suppress(Exception):  # the walk ends at the first record that makes no sense
        for position, opcode, header, length in _walk(file, reached, size):
            end = file.tell() + length
            if opcode == RecordType.CHUNK:
                part.add_chunk(_read_chunk(path, position, None, part), partial(_read_chunk, path, position))
                if not length:  # still open, so it has taken the rest of the file
                    reached = size
                    break
            elif opcode == RecordType.CONNECTION:
                _define(part, header, file)
            reached = min(end, size)
    rest = f"; its last {size - reached:,} bytes cannot be read" if reached < size else ""
    part.faults.append("has no usable index, as when a recording is cut short" + rest)
    return part


def _define(part: Part, header: Header, stream: BinaryIO) -> None:
    stream.seek(-4, 1)  # a connection's data is itself a header, and that starts with its length
    fields = Header.read(stream)
    definition = fields.get("message_definition", b"").decode(errors="replace")
    topic = normalize(header.get_string("topic"))
    part.channels[header.get_uint32("conn")] = Channel(topic, fields.get_string("type"), "ros1", definition)


def _walk(stream: BinaryIO, position: int, end: int) -> Iterator[tuple[int, int, Header, int]]:
    """Each record's offset, opcode, header and data length, with `stream` left at the data, which may be cut short."""
    while position < end:
        stream.seek(position)
        try:
            header = Header.read(stream)
            opcode, length = header.get_uint8("op"), read_uint32(stream)
        except ReaderError:
            return
        following = stream.tell() + length
        yield position, opcode, header, length
        position = following


def _read_chunk(
    path: Path, position: int, wanted: Collection[int] | None, part: Part | None = None
) -> Iterator[Record]:
    """A chunk's records on the `wanted` connections (None for all). Connections that it defines go into `part`."""
    with path.open("rb") as file:
        file.seek(position)
        header, length = Header.read(file, RecordType.CHUNK), read_uint32(file)
        # The recorder fills in the length only when it closes the chunk.
        packed = file.read(min(length, BAG_CHUNK_BYTES + 1) or BAG_CHUNK_BYTES)
    chunk = inflate(header.get_string("compression"), packed)
    if len(packed) == length and len(chunk) != header.get_uint32("size"):
        raise ValueError("damaged chunk")
    stream = BytesIO(chunk)
    for _, opcode, header, length in _walk(stream, 0, len(chunk)):
        if stream.tell() + length > len(chunk):
            break
        if opcode == RecordType.MSGDATA:
            connection = header.get_uint32("conn")
            if wanted is None or connection in wanted:
                yield header.get_time("time"), connection, stream.read(length)
        elif opcode == RecordType.CONNECTION and part:
            _define(part, header, stream)
