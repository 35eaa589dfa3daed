"""Writes small bags in every format. A message is (topic, log time in seconds, text), sent as std_msgs/String."""

import random
import sqlite3
import struct
from contextlib import closing

import zstandard
from mcap.writer import CompressionType
from mcap.writer import Writer as McapWriter
from rosbags.rosbag1 import Writer as Ros1Writer

STRING = "std_msgs/msg/String"


def chatter(count=60, size=400, start=100):
    """Messages on two topics, one a second, that compress to about half their size."""
    noise = random.Random(start)
    return [("/b" if n % 3 else "/a", start + n, noise.randbytes(size // 2).hex()) for n in range(count)]


def cdr(text):
    return text if isinstance(text, bytes) else b"\0\1\0\0" + struct.pack("<I", len(text) + 1) + text.encode() + b"\0"


def write_mcap(path, messages, *, compression="ZSTD", schema=(STRING, "ros2msg", b"string data"), **options):
    with path.open("wb") as file:
        writer = McapWriter(file, compression=CompressionType[compression], **{"chunk_size": 2000, **options})
        writer.start("ros2")
        schema_id = writer.register_schema(*schema) if schema else 0
        topics = dict.fromkeys(topic for topic, _, _ in messages)
        channels = {topic: writer.register_channel(topic, "cdr", schema_id) for topic in topics}
        for topic, time, text in messages:
            writer.add_message(channels[topic], time * 10**9, cdr(text), time * 10**9)
        writer.finish()
    return path


def fill_sqlite(database, messages, kind=STRING):
    """Humble's tables, which hold no type definitions."""
    database.executescript(
        """CREATE TABLE topics(id INTEGER PRIMARY KEY, name TEXT, type TEXT, serialization_format TEXT);
        CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id INTEGER, timestamp INTEGER, data BLOB);
        CREATE INDEX timestamp_idx ON messages(timestamp);"""
    )
    topics = list(dict.fromkeys(topic for topic, _, _ in messages))
    database.executemany("INSERT INTO topics VALUES (NULL, ?, ?, 'cdr')", [(topic, kind) for topic in topics])
    rows = [(topics.index(topic) + 1, time * 10**9, cdr(text)) for topic, time, text in messages]
    database.executemany("INSERT INTO messages VALUES (NULL, ?, ?, ?)", rows)
    database.commit()


def write_sqlite(path, messages, *, kind=STRING, page_size=1024):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(f"PRAGMA page_size = {page_size}; PRAGMA synchronous = OFF;")
        fill_sqlite(database, messages, kind)
    return path


def write_ros1(path, messages, *, compression=None, chunk_size=2000):
    writer = Ros1Writer(path)
    writer.chunk_threshold = chunk_size
    if compression:
        writer.set_compression(Ros1Writer.CompressionFormat[compression])
    with writer:
        topics = dict.fromkeys(topic for topic, _, _ in messages)
        connections = {
            topic: writer.add_connection(topic, STRING, msgdef="string data", md5sum="0") for topic in topics
        }
        for topic, time, text in messages:
            writer.write(connections[topic], time * 10**9, struct.pack("<I", len(text)) + text.encode())
    return path


def compress_file(path):
    packed = path.with_name(f"{path.name}.zstd")
    packed.write_bytes(zstandard.compress(path.read_bytes()))
    path.unlink()
    return packed


def compress_messages(messages):
    packer = zstandard.ZstdCompressor(write_content_size=False)
    return [(topic, time, packer.compress(cdr(text))) for topic, time, text in messages]


def write_metadata(folder, files, count, storage="mcap"):
    (folder / "metadata.yaml").write_text(
        "rosbag2_bagfile_information:\n"
        f"  storage_identifier: '{storage}'\n  relative_file_paths: {files}\n  message_count: {count}\n"
    )


WRITERS = {
    "mcap": lambda folder, messages: write_mcap(folder / "x.mcap", messages),
    "mcap lz4": lambda folder, messages: write_mcap(folder / "x.mcap", messages, compression="LZ4"),
    "mcap plain": lambda folder, messages: write_mcap(folder / "x.mcap", messages, compression="NONE"),
    "mcap no chunks": lambda folder, messages: write_mcap(folder / "x.mcap", messages, use_chunking=False),
    "mcap no counts": lambda folder, messages: write_mcap(folder / "x.mcap", messages, use_statistics=False),
    "mcap zstd file": lambda folder, messages: compress_file(write_mcap(folder / "x.mcap", messages)),
    "mcap zstd messages": lambda folder, messages: write_mcap(folder / "x.mcap", compress_messages(messages)),
    "sqlite": lambda folder, messages: write_sqlite(folder / "x.db3", messages),
    "sqlite zstd file": lambda folder, messages: compress_file(write_sqlite(folder / "x.db3", messages)),
    "sqlite zstd messages": lambda folder, messages: write_sqlite(folder / "x.db3", compress_messages(messages)),
    "ros1": lambda folder, messages: write_ros1(folder / "x.bag", messages),
    "ros1 bz2": lambda folder, messages: write_ros1(folder / "x.bag", messages, compression="BZ2"),
    "ros1 lz4": lambda folder, messages: write_ros1(folder / "x.bag", messages, compression="LZ4"),
}


def contents(bag, topics=None):
    """What `bag` gives, in the form that the writers take."""
    return [(m.topic, m.log_time, m.data.data) for m in bag.messages(bag.topics if topics is None else topics)]
