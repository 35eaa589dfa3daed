"""Indexes an MCAP file from its summary or, when that is missing or damaged, by walking its records."""

import struct
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from mcap import records
from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode
from mcap.reader import SeekingReader

from forestnav_ros.limits import BAG_CHUNK_BYTES

from .compression import inflate
from .part import Block, Channel, Entry, Part, Record

MAGIC = b"\x89MCAP0\r\n"
_RECORD = struct.Struct("<BQ")  # opcode, length
_MESSAGE = struct.Struct("<H4xQ8x")  # channel, log time
_CHUNK = struct.Struct("<16xQII")  # unpacked size, checksum, length of the compression's name
_FOOTER = struct.Struct("<9xQ8xI8s")  # start of the summary, its checksum, magic


def index(path: Path) -> Part:
    with path.open("rb") as file:
        with suppress(Exception):  # whatever is wrong with the summary, the records ahead of it may be fine
            return _from_summary(path, file)
        return _Scan(path, file).run()


def _from_summary(path: Path, file: BinaryIO) -> Part:
    footer = file.seek(-_FOOTER.size, 2)
    start, checksum, magic = _FOOTER.unpack(file.read())
    if magic != MAGIC or not 0 < start < footer:
        raise ValueError("no summary")
    file.seek(start)
    if checksum and checksum != zlib.crc32(file.read()[: -4 - len(MAGIC)]):
        raise ValueError("damaged summary")
    file.seek(0)
    summary = SeekingReader(file).get_summary()
    if not (summary and summary.chunk_indexes and summary.statistics and summary.statistics.channel_message_counts):
        raise ValueError("incomplete summary")
    part = Part(path, {key: _channel(channel, summary.schemas) for key, channel in summary.channels.items()})
    part.counts.update(summary.statistics.channel_message_counts)
    if not part.counts.keys() <= part.channels.keys():
        raise ValueError("incomplete summary")
    # Message indexes are optional. Where they are written, a chunk without one holds only definitions.
    has_indexes = any(chunk.message_index_offsets for chunk in summary.chunk_indexes)
    for chunk in summary.chunk_indexes:
        if channels := tuple(chunk.message_index_offsets if has_indexes else part.channels):
            read = partial(_read_chunk, path, chunk.chunk_start_offset + _RECORD.size)
            part.blocks.append(Block(chunk.message_start_time, chunk.message_end_time, channels, read))
    return part


class _Scan:
    """Rebuilds the index. The mcap package's own stream reader gives up on a whole chunk that is cut short."""

    def __init__(self, path: Path, file: BinaryIO) -> None:
        self._part = Part(path)
        self._file = file
        self._schemas: dict[int, records.Schema] = {}

    def run(self) -> Part:
        self._part.add_entries(self._entries(), partial(_read_span, self._part.path))
        return self._part

    def _entries(self) -> Iterator[Entry]:
        """Index the chunks on the way, and yield the messages that lie outside them."""
        file, part = self._file, self._part
        size = file.seek(0, 2)
        reached = len(MAGIC)
        with suppress(Exception):  # the walk ends at the first record that makes no sense
            for opcode, body, length in _walk(file, reached, size):
                if opcode == Opcode.DATA_END and length == 4:
                    file.seek(-len(MAGIC), 2)
                    if file.read() != MAGIC:
                        part.faults.append("is cut short after its last message, so none is lost")
                    return
                if opcode == Opcode.CHUNK:
                    part.add_chunk(self._chunk_records(), partial(_read_chunk, part.path, body))
                if body + length > size:
                    break
                if opcode == Opcode.MESSAGE:
                    channel, time = _MESSAGE.unpack(file.read(_MESSAGE.size))
                    yield body - _RECORD.size, channel, time, length
                else:
                    self._define(opcode, file)
                reached = body + length
        part.faults.append(f"is cut short or damaged after byte {reached:,} of {size:,}")

    def _chunk_records(self) -> Iterator[Record]:
        chunk = _inflate_chunk(self._file)
        stream = BytesIO(chunk)
        for opcode, body, length in _walk(stream, 0, len(chunk)):
            if body + length > len(chunk):
                break
            if opcode == Opcode.MESSAGE:
                channel, time = _MESSAGE.unpack_from(chunk, body)
                yield time, channel, b""
            else:
                self._define(opcode, stream)

    def _define(self, opcode: int, stream: BinaryIO) -> None:
        if opcode == Opcode.SCHEMA:
            schema = records.Schema.read(ReadDataStream(stream))
            self._schemas[schema.id] = schema
        elif opcode == Opcode.CHANNEL:
            channel = records.Channel.read(ReadDataStream(stream))
            self._part.channels[channel.id] = _channel(channel, self._schemas)


def _channel(channel: records.Channel, schemas: dict[int, records.Schema]) -> Channel:
    if not channel.schema_id:
        return Channel(channel.topic, "", channel.message_encoding)
    schema = schemas[channel.schema_id]
    definition = schema.data.decode(errors="replace")
    return Channel(channel.topic, schema.name, channel.message_encoding, definition, schema.encoding.endswith("idl"))


def _walk(stream: BinaryIO, position: int, end: int) -> Iterator[tuple[int, int, int]]:
    """Each record's opcode, body offset and length, with `stream` left at the body. The last may run past `end`."""
    while position + _RECORD.size <= end:
        stream.seek(position)
        opcode, length = _RECORD.unpack(stream.read(_RECORD.size))
        if not opcode:  # a power cut can leave zeros at the end of a file
            return
        position += _RECORD.size
        yield opcode, position, length
        position += length


def _inflate_chunk(file: BinaryIO) -> bytes:
    """The records of the chunk whose body `file` stands at; empty when the file ends before they start."""
    header = file.read(_CHUNK.size)
    if len(header) < _CHUNK.size:
        return b""
    size, checksum, name_length = _CHUNK.unpack(header)
    method = file.read(min(name_length, 16)).decode()
    length = int.from_bytes(file.read(8), "little")
    packed = file.read(min(length, BAG_CHUNK_BYTES + 1))
    chunk = inflate(method, packed) if packed else b""
    if len(packed) == length > 0 and (len(chunk) != size or (checksum and zlib.crc32(chunk) != checksum)):
        raise ValueError("damaged chunk")
    return chunk


def _read_chunk(path: Path, body: int, wanted: Collection[int]) -> Iterator[Record]:
    with path.open("rb") as file:
        file.seek(body)
        chunk = _inflate_chunk(file)
    return _messages(BytesIO(chunk), 0, len(chunk), wanted)


def _read_span(path: Path, first: int, last: int, wanted: Collection[int]) -> Iterator[Record]:
    with path.open("rb") as file:
        yield from _messages(file, first, last + _RECORD.size, wanted)


def _messages(stream: BinaryIO, start: int, end: int, wanted: Collection[int]) -> Iterator[Record]:
    message = Opcode.MESSAGE.value
    for opcode, _, length in _walk(stream, start, end):
        if opcode == message and len(header := stream.read(_MESSAGE.size)) == _MESSAGE.size <= length:
            channel, time = _MESSAGE.unpack(header)
            if channel in wanted and len(data := stream.read(length - _MESSAGE.size)) == length - _MESSAGE.size:
                yield time, channel, data
