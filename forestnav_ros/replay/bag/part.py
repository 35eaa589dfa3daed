"""What every storage format is reduced to: channels, and blocks of messages small enough to hold in memory."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

BLOCK_BYTES = 1 << 20
_RECORD_OVERHEAD = 200  # roughly what Python spends on holding one record, in bytes

Record = tuple[int, int, bytes]
"""Log time in nanoseconds, channel id, serialised message."""

Entry = tuple[int, int, int, int]
"""A message that stands outside any chunk: position in the file, channel id, log time, size in bytes."""


class Channel(NamedTuple):
    topic: str
    type: str
    encoding: str  # "cdr" or "ros1"; an MCAP file may hold others
    definition: str = ""
    is_idl: bool = False


class Block(NamedTuple):
    start: int
    end: int
    channels: Collection[int]
    read: Callable[[Collection[int]], Iterable[Record]]  # the records of the given channels, in any order


@dataclass
class Part:
    """The index of one storage file. It keeps no file open, so a bag may have any number of parts."""

    path: Path
    channels: dict[int, Channel] = field(default_factory=dict)
    counts: Counter[int] = field(default_factory=Counter)
    blocks: list[Block] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)  # each completes a sentence that starts with the file's name

    def add_chunk(self, records: Iterable[Record], read: Callable[[Collection[int]], Iterable[Record]]) -> None:
        """Index a chunk by going through its records; those ahead of any damage are kept."""
        times, channels = [], []
        try:
            for time, channel, _ in records:
                times.append(time)
                channels.append(channel)
        except Exception:  # each decompressor and parser has errors of its own
            self.faults.append("has damaged chunks, whose messages are left out")
        self._add(times, channels, read)

    def add_entries(
        self, entries: Iterable[Entry], read: Callable[[int, int, Collection[int]], Iterable[Record]]
    ) -> None:
        """Group single messages into blocks; `read` takes a block's first and last position, then the channels."""
        times: list[int] = []
        channels: list[int] = []
        first = last = held = 0
        for position, channel, time, size in entries:
            if held >= BLOCK_BYTES and position != last:
                self._add(times, channels, partial(read, first, last))
                times, channels, held = [], [], 0
            if not held:
                first = position
            last = position
            held += size + _RECORD_OVERHEAD
            times.append(time)
            channels.append(channel)
        self._add(times, channels, partial(read, first, last))

    def _add(self, times: list[int], channels: list[int], read: Callable[[Collection[int]], Iterable[Record]]) -> None:
        if times:
            self.counts.update(channels)
            self.blocks.append(Block(min(times), max(times), tuple(set(channels)), read))
