"""Damaged bags give what they hold, and say what is wrong."""

import random
import shutil
import sqlite3
import struct
from contextlib import closing

import pytest
from bag_writing import WRITERS, chatter, contents, fill_sqlite, write_mcap, write_metadata, write_ros1, write_sqlite

from forestnav_ros.errors import InputError
from forestnav_ros.replay.bag import Bag


def cut(path, fraction):
    data = path.read_bytes()
    path.write_bytes(data[: int(len(data) * fraction)])
    return path


@pytest.mark.parametrize("kind", WRITERS)
def test_a_file_cut_short_gives_its_first_messages(kind, tmp_path):
    messages = chatter(300, size=3000)
    with Bag(cut(WRITERS[kind](tmp_path, messages), 0.6)) as bag:
        found = contents(bag)
        assert len(found) == sum(topic.count for topic in bag.topics.values()) > 130
        assert found == messages[: len(found)]
        assert len(bag.notes) == 1
        assert "cut short" in bag.notes[0]


@pytest.mark.parametrize("kind", WRITERS)
def test_a_cut_anywhere_is_never_silent(kind, tmp_path):
    messages = chatter(20)
    path = WRITERS[kind](tmp_path, messages)
    data = path.read_bytes()
    for length in [len(data) - 1, *random.Random(1).sample(range(len(data)), 25)]:
        path.write_bytes(data[:length])
        try:
            bag = Bag(path)
        except InputError as error:
            assert str(path) in str(error)
            continue
        with bag:
            found = contents(bag)
        assert found and found == messages[: len(found)], length
        assert bag.notes or found == messages, length


@pytest.mark.parametrize("kind", WRITERS)
def test_overwritten_bytes_raise_no_library_error(kind, tmp_path):
    path = WRITERS[kind](tmp_path, chatter(20, size=100))
    data, noise = path.read_bytes(), random.Random(2)
    for _ in range(25):
        at = noise.randrange(len(data))
        path.write_bytes(data[:at] + noise.randbytes(4) + data[at + 4 :])
        try:
            bag = Bag(path)
        except InputError as error:
            assert str(path) in str(error)
            continue
        with bag:
            assert len(list(bag.messages(bag.topics))) == 20 or bag.notes, at
            assert bag.duration >= 0


@pytest.mark.parametrize("compression", ["NONE", "ZSTD", "LZ4"])
def test_the_only_chunk_of_an_mcap_file_is_read_up_to_the_cut(compression, tmp_path):
    messages = chatter(200, size=4000)
    with Bag(cut(write_mcap(tmp_path / "x.mcap", messages, compression=compression, chunk_size=10**7), 0.7)) as bag:
        found = contents(bag)
    assert len(found) > 100
    assert found == messages[: len(found)]


def test_zeros_after_a_power_cut_end_the_file(tmp_path):
    path = cut(write_mcap(tmp_path / "x.mcap", chatter()), 0.5)
    path.write_bytes(path.read_bytes() + bytes(100_000))
    with Bag(path) as bag:
        assert contents(bag)[:20] == chatter()[:20]
        assert any("cut short" in note for note in bag.notes)


@pytest.mark.parametrize("kind", ["mcap", "mcap plain", "ros1 bz2"])
@pytest.mark.parametrize("indexed", [True, False])
def test_reading_goes_on_after_a_damaged_chunk(kind, indexed, tmp_path):
    messages = chatter(20, size=20_000)
    path = WRITERS[kind](tmp_path, messages)
    data = bytearray(path.read_bytes())
    data[int(len(data) * 0.43)] ^= 0xFF
    path.write_bytes(data if indexed else data[:-20])
    with Bag(path) as bag:
        found = contents(bag)
        assert (len(found), found[-1]) == (19, messages[-1])
        assert any("damaged chunks" in note for note in bag.notes)


@pytest.mark.parametrize("compression", [None, "LZ4"])
def test_the_open_chunk_of_an_active_ros1_bag_is_read(compression, tmp_path):
    """A recorder leaves the index's position, and the last chunk's two lengths, at zero until it closes them."""
    data = bytearray(write_ros1(tmp_path / "x.bag", chatter(), compression=compression, chunk_size=10**6).read_bytes())
    struct.pack_into("<Q", data, data.index(b"index_pos=") + 10, 0)
    lengths = data.index(b"size=") + 5
    end = lengths + 8 + struct.unpack_from("<I", data, lengths + 4)[0]
    struct.pack_into("<II", data, lengths, 0, 0)
    (tmp_path / "x.bag.active").write_bytes(data[:end])
    with Bag(tmp_path / "x.bag.active") as bag:
        assert contents(bag) == chatter()
        assert "no usable index" in bag.notes[0]


@pytest.mark.parametrize("page_size", [512, 65536])
def test_sqlite_rows_are_found_when_the_pages_that_lead_to_them_are_lost(page_size, tmp_path):
    messages = chatter(100, size=400 if page_size == 512 else 70_000, start=0)
    with Bag(cut(write_sqlite(tmp_path / "x.db3", messages, page_size=page_size), 0.4)) as bag:
        found = contents(bag)
    assert len(found) > 30
    assert found == messages[: len(found)]


def test_a_write_ahead_log_is_read_and_left_alone(tmp_path):
    crashed = tmp_path / "crashed"
    crashed.mkdir()
    with closing(sqlite3.connect(tmp_path / "x.db3")) as database:
        database.execute("PRAGMA journal_mode = WAL")
        fill_sqlite(database, chatter())
        for name in ("x.db3", "x.db3-wal"):
            shutil.copy(tmp_path / name, crashed)
    before = {path: path.read_bytes() for path in crashed.iterdir()}
    with Bag(crashed) as bag:
        assert contents(bag) == chatter()
        assert "-wal" in bag.notes[0]
    assert {path: path.read_bytes() for path in crashed.iterdir()} == before


def test_undecodable_messages_are_skipped_and_counted_once(tmp_path):
    messages = [("/a", 1, "oak"), ("/a", 2, b"\0\1\0\0\xff"), ("/a", 3, b""), ("/a", 4, "ash")]
    with Bag(write_sqlite(tmp_path / "x.db3", messages)) as bag:
        assert contents(bag) == contents(bag) == [messages[0], messages[3]]
        assert bag.notes == [
            "Messages on /a that cannot be decoded as std_msgs/msg/String are skipped.",
            "Only 2 of the 4 messages on /a could be read.",
        ]


@pytest.mark.parametrize(
    ("spoil", "note"),
    [
        (lambda folder: None, "no metadata.yaml"),
        (lambda folder: (folder / "metadata.yaml").touch(), "metadata.yaml is damaged"),
        (lambda folder: (folder / "metadata.yaml").write_bytes(b"a: [\xff"), "metadata.yaml is damaged"),
        (lambda folder: write_metadata(folder, ["x.mcap"], 60, storage=""), "blank storage identifier"),
        (lambda folder: write_metadata(folder, ["x.mcap", "y.mcap"], 60), "missing: y.mcap"),
        (lambda folder: write_metadata(folder, [], 60), "not listed in metadata.yaml: x.mcap"),
        (lambda folder: write_metadata(folder, ["x.mcap"], 7), "counts 7 messages"),
        (lambda folder: (folder / "y.mcap").touch(), "y.mcap is skipped: the file is empty"),
    ],
)
def test_faults_in_the_folder_cost_no_message(spoil, note, tmp_path):
    write_mcap(tmp_path / "x.mcap", chatter())
    spoil(tmp_path)
    with Bag(tmp_path) as bag:
        assert contents(bag) == chatter()
        assert note in bag.notes[0]


def test_a_definition_that_has_lost_a_field_is_named(tmp_path):
    with Bag(write_mcap(tmp_path / "x.mcap", chatter(), schema=("std_msgs/String", "ros2msg", b"string dat"))) as bag:
        assert bag.topics["/a"].readable
        with pytest.raises(InputError, match="no field 'data'"):
            contents(bag)


def test_a_folder_with_no_readable_part_is_refused(tmp_path):
    (tmp_path / "x.mcap").touch()
    with pytest.raises(InputError, match=r"x\.mcap.*zero bytes"):
        Bag(tmp_path)


def test_messages_whose_topic_is_lost_are_counted_in_a_note(tmp_path):
    path = write_sqlite(tmp_path / "x.db3", chatter())
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("DELETE FROM topics WHERE name = '/b'")
    with Bag(path) as bag:
        assert contents(bag) == chatter()[::3]
        assert "40 messages whose topic is lost" in bag.notes[0]
