"""A bag as its users see it: topics, notes on what is wrong with it, and a stream of messages."""

from __future__ import annotations

import errno
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

from forestnav_ros.errors import InputError

from .files import locate
from .ordering import in_time_order
from .part import Channel, Part, Record


@dataclass(frozen=True)
class Topic:
    name: str
    type: str  # "pkg/msg/Name", in ROS 1 bags too; a service's events are "pkg/srv/Name_Event"
    count: int
    readable: bool  # False when the type is unknown: the topic is listed, and its messages are skipped


class Message(NamedTuple):
    topic: str
    log_time: float  # seconds
    data: Any  # a rosbags message, whose arrays are read-only


class Bag:
    """A ROS 1 or ROS 2 bag: a storage file, a folder of them, or that folder's metadata.yaml.

    It reads what is there, and `notes` says what is not; reading may add notes. It raises `InputError` when nothing
    can be read. File-compressed parts are unpacked into the temporary folder, and removed by `close`.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.topics: dict[str, Topic] = {}
        self.notes: list[str] = []
        self._parts: dict[str, Part] = {}
        self._decoders: dict[Channel, Callable[[bytes], Any]] = {}
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        self._closed = False
        try:
            self._open_parts()
            self._list_topics()
        except BaseException as error:
            self.close()
            if isinstance(error, Exception):
                raise InputError(f"Cannot read the bag {path}: {_reason(error)}.") from error
            raise
        blocks = [block for part in self._parts.values() for block in part.blocks]
        span = max(block.end for block in blocks) - min(block.start for block in blocks) if blocks else 0
        self.duration: float = max(span, 0) / 10**9

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._closed = True
        if self._scratch:
            self._scratch.cleanup()

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        """Stream the messages of `topics` in log-time order. Topics that are absent or unreadable give nothing."""
        blocks = []
        for name, part in self._parts.items():
            wanted = {
                key: (channel.topic, self._decoders[channel])
                for key, channel in part.channels.items()
                if channel.topic in topics and channel in self._decoders
            }
            blocks += [(name, block, wanted) for block in part.blocks if not wanted.keys().isdisjoint(block.channels)]

        def load(number: int) -> list[Record]:
            if self._closed:
                raise ValueError("the bag is closed")
            name, block, wanted = blocks[number]
            records: list[Record] = []
            try:
                records.extend(block.read(wanted))
            except Exception as error:  # each decompressor and parser has errors of its own
                if isinstance(error, OSError) and error.errno:  # bz2 raises one with no number for bad data
                    self._note(f"Some of {name} could not be read: {_reason(error)}.")
                elif isinstance(error, InputError):
                    self._note(f"Some of {name} is left out: {error}.")
                else:
                    self._note(f"{name} has damaged chunks, whose messages are left out.")
            return records

        given = dict.fromkeys(self.topics, 0)
        for number, (time, key, data) in in_time_order([block.start for _, block, _ in blocks], load):
            topic, decode = blocks[number][2][key]
            try:
                message = decode(data)
            except Exception:  # decoders are generated code, and wrong bytes fail in it in many ways
                self._note(f"Messages on {topic} that cannot be decoded as {self.topics[topic].type} are skipped.")
                continue
            given[topic] += 1
            yield Message(topic, time / 10**9, message)
        for listed in self.topics.values():
            if listed.name in topics and listed.readable and given[listed.name] < listed.count:
                self._note(f"Only {given[listed.name]} of the {listed.count} messages on {listed.name} could be read.")

    def _open_parts(self) -> None:
        # Imported late, like the decoders, so that `is_bag` does not wait for NumPy and the format libraries.
        from .metadata import check_metadata
        from .storage import open_part

        folder, files = locate(self.path)
        for file in files:
            try:
                part = self._parts[file.name] = open_part(file, self._scratch_file)
            except Exception as error:
                if folder is None or (isinstance(error, OSError) and error.errno == errno.ENOSPC):
                    raise
                self._note(f"{file.name} is skipped: {_reason(error)}.")
                continue
            for fault in part.faults:
                self._note(f"{file.name} {fault}.")
        count = sum(part.counts[key] for part in self._parts.values() for key in part.channels)
        if self.notes and not count:
            raise InputError(f"no message can be recovered. {' '.join(self.notes).removesuffix('.')}")
        if folder:
            self.notes += check_metadata(folder, files, count)

    def _list_topics(self) -> None:
        from .decoding import full_type_name, make_decoder

        counts: defaultdict[str, Counter[Channel]] = defaultdict(Counter)
        for part in self._parts.values():
            for key, channel in part.channels.items():
                counts[channel.topic][channel] += part.counts[key]
        for topic, channels in sorted(counts.items()):
            # A topic has one type for its readers: where publishers disagree, that of the busiest.
            main = max(channels, key=channels.__getitem__).type
            for channel, count in channels.items():
                if full_type_name(channel.type) != full_type_name(main):
                    self._note(f"{topic} also has {count} messages of type {channel.type}, which are skipped.")
                elif decoder := make_decoder(channel):
                    self._decoders[channel] = decoder
            readable = any(channel in self._decoders for channel in channels)
            self.topics[topic] = Topic(topic, full_type_name(main), channels.total(), readable)
        if unknown := [f"{t.name} ({t.type or 'no type'})" for t in self.topics.values() if t.count and not t.readable]:
            self._note(f"Topics of unknown type are skipped: {', '.join(unknown)}.")

    def _scratch_file(self) -> Path:
        self._scratch = self._scratch or tempfile.TemporaryDirectory(prefix="forestnav-bag-")
        return Path(tempfile.mkdtemp(dir=self._scratch.name)) / "part"

    def _note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)


def _reason(error: Exception) -> str:
    match error:
        case InputError():
            return str(error)
        case FileNotFoundError():
            return "it does not exist"
        case PermissionError():
            return "there is no permission to read it"
        case OSError(errno=errno.ENOSPC):
            return f"there is no room to unpack it in {tempfile.gettempdir()}; set TMPDIR to a folder with more space"
        case OSError(strerror=str(text)):
            return text.lower()
    return f"it is damaged ({error})"
