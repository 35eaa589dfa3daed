"""Sound bags in every format, and paths that are not bags."""

import errno
import os
import random
import shutil
import struct
import subprocess
import sys
import tempfile
import tracemalloc
from pathlib import Path

import pytest
from bag_writing import STRING, WRITERS, chatter, compress_file, contents, write_mcap, write_metadata, write_sqlite
from hypothesis import given, settings
from hypothesis import strategies as st
from mcap.writer import IndexType

from forestnav_ros.errors import InputError
from forestnav_ros.replay.bag import Bag, Topic, is_bag, mcap_file, ordering, ros1_file, storage


@pytest.fixture
def scratch(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("scratch")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.mark.parametrize("kind", WRITERS)
def test_a_bag_is_read_in_order_and_left_as_it_was(kind, tmp_path, scratch):
    messages = chatter()
    written = WRITERS[kind](tmp_path, random.Random(0).sample(messages, len(messages)))
    folder = tmp_path / "run 1?mode=rw#2 %41é"
    folder.mkdir()
    path = written.rename(folder / written.name.upper())
    before = path.read_bytes()
    assert is_bag(path)
    with Bag(path) as bag:
        assert bag.topics == {"/a": Topic("/a", STRING, 20, True), "/b": Topic("/b", STRING, 40, True)}
        assert bag.duration == 59
        peek = bag.messages(["/b"])
        assert next(peek).log_time == 101
        assert contents(bag) == messages
        assert next(peek).log_time == 102
        assert contents(bag, ["/a"]) == messages[::3]
        assert contents(bag, []) == contents(bag, ["/absent"]) == []
        assert list(folder.iterdir()) == [path]
        assert bag.notes == []
    assert path.read_bytes() == before
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize("kind", WRITERS)
def test_a_bag_with_no_messages_is_sound(kind, tmp_path):
    with Bag(WRITERS[kind](tmp_path, [])) as bag:
        assert (bag.topics, bag.notes, bag.duration, contents(bag)) == ({}, [], 0, [])


@pytest.mark.parametrize("indexes", [IndexType.NONE, IndexType.CHUNK])
def test_mcap_indexes_are_optional(indexes, tmp_path):
    with Bag(write_mcap(tmp_path / "x.mcap", chatter(), index_types=indexes)) as bag:
        assert (contents(bag), bag.notes) == (chatter(), [])


@pytest.mark.parametrize("kind", ["mcap", "ros1 lz4"])
def test_opening_reads_no_chunk_and_a_peek_reads_one(kind, tmp_path, monkeypatch):
    path = WRITERS[kind](tmp_path, [*chatter(), ("/late", 500, "here")])
    module = mcap_file if kind == "mcap" else ros1_file
    inflate, calls = module.inflate, []
    monkeypatch.setattr(module, "inflate", lambda *arguments: calls.append(1) or inflate(*arguments))
    with Bag(path) as bag:
        assert len(calls) == 0
        assert next(bag.messages(["/late"])).data.data == "here"
        assert next(bag.messages(bag.topics)).log_time == 100
        assert len(calls) == 2


@pytest.mark.parametrize("kind", ["mcap plain", "mcap no chunks", "sqlite", "ros1"])
def test_memory_does_not_grow_with_the_bag(kind, tmp_path):
    with Bag(WRITERS[kind](tmp_path, [("/a", n, "x" * 100_000) for n in range(200)])) as bag:
        next(bag.messages(["/a"]))
        tracemalloc.start()
        count = sum(1 for _ in bag.messages(["/a"]))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert count == 200
    assert peak < 4_000_000


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.lists(st.lists(st.integers(0, 9), min_size=1), max_size=8), st.integers(0, 3))
def test_merging_is_a_stable_sort_however_few_blocks_are_held(times, limit):
    blocks = [[(time, index, b"") for index, time in enumerate(block)] for block in times]
    everything = [(number, record) for number, block in enumerate(blocks) for record in block]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ordering, "MAX_LOADED", limit)
        merged = list(ordering.in_time_order([min(block) for block in times], blocks.__getitem__))
    assert merged == sorted(everything, key=lambda item: item[1][0])


def test_parts_with_equal_times_are_read_in_natural_order(tmp_path):
    for number in range(12):
        write_sqlite(tmp_path / f"run_{number}.db3", [("/a", 5, str(number))])
    write_metadata(tmp_path, [f"run/run_{number}.db3" for number in range(12)], 12)
    with Bag(tmp_path / "metadata.yaml") as bag:
        assert [text for _, _, text in contents(bag)] == [str(number) for number in range(12)]
        assert bag.notes == []


def test_a_part_beside_its_compressed_twin_is_read_once(tmp_path):
    compress_file(write_sqlite(tmp_path / "x.db3", chatter()))
    write_sqlite(tmp_path / "x.db3", chatter())
    (tmp_path / "._x.db3").write_bytes(b"\0\5\26\7")
    write_metadata(tmp_path, ["x.db3.zstd"], 60)
    with Bag(tmp_path) as bag:
        assert (contents(bag), bag.notes) == (chatter(), [])


IDL = "=" * 80 + "\nIDL: rover/msg/Word\nmodule rover { module msg { struct Word { string data; }; }; };\n"


@pytest.mark.parametrize(
    "schema",
    [
        ("rover/msg/Word", "ros2msg", b"string data"),
        ("rover/msg/Word", "ros2idl", IDL.encode()),
        ("std_msgs/String", "", b""),
        (STRING, "ros2msg", b"not { a definition"),
        (STRING, "ros2msg", b"uint8 wrong"),
    ],
)
def test_types_come_from_the_bag_or_else_from_the_standard_set(schema, tmp_path):
    with Bag(write_mcap(tmp_path / "x.mcap", chatter(), schema=schema)) as bag:
        assert (contents(bag), bag.notes) == (chatter(), [])


def test_a_definition_may_leave_out_the_standard_types_that_it_uses(tmp_path):
    schema = ("rover/msg/Word", "ros2msg", b"std_msgs/String[1] words")
    with Bag(write_mcap(tmp_path / "x.mcap", [("/a", 1, "oak")], schema=schema)) as bag:
        assert next(bag.messages(["/a"])).data.words[0].data == "oak"


@pytest.mark.parametrize("schema", [None, ("rover/msg/Word", "", b""), ("rover/msg/Word", "ros2msg", b"a/B missing")])
def test_unknown_types_are_listed_and_skipped(schema, tmp_path):
    with Bag(write_mcap(tmp_path / "x.mcap", chatter(), schema=schema)) as bag:
        assert (bag.topics["/a"].count, bag.topics["/a"].readable, contents(bag)) == (20, False, [])
        assert "unknown type" in bag.notes[0]


def test_a_standard_type_is_read_as_an_older_distribution_wrote_it(tmp_path):
    no_variance = b"\0\1\0\0" + struct.pack("<iIIxBxx4f", 1, 0, 1, 0, 0.5, 0.25, 4, 2)
    with Bag(write_sqlite(tmp_path / "x.db3", [("/sonar", 1, no_variance)], kind="sensor_msgs/msg/Range")) as bag:
        assert next(bag.messages(["/sonar"])).data.range == 2


def test_a_topic_keeps_to_one_type(tmp_path):
    write_sqlite(tmp_path / "x_0.db3", [("/a", 0, b"\0\1\0\0\1")], kind="std_msgs/msg/Bool")
    write_sqlite(tmp_path / "x_1.db3", chatter())
    with Bag(tmp_path) as bag:
        assert (bag.topics["/a"].type, contents(bag)) == (STRING, chatter())
        assert any("std_msgs/msg/Bool" in note for note in bag.notes)


def test_is_bag_looks_inside_folders(tmp_path):
    (tmp_path / "metadata.yaml").write_text("camera: front")
    (tmp_path / "old.bag").touch()
    assert not is_bag(tmp_path)
    assert not is_bag(tmp_path / "clip.mp4")
    assert is_bag(tmp_path / "old.bag.active")
    write_metadata(tmp_path, ["gone.mcap"], 1)
    assert is_bag(tmp_path)


def test_is_bag_imports_nothing_heavy():
    code = "import sys, forestnav_ros.replay.bag; print({'numpy', 'rosbags', 'mcap'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parents[1], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "does not exist"),
        (b"", "zero bytes"),
        (b"a shopping list", "not a bag"),
        (b"version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        (b"#ROSBAG V1.2\n", "old bag format"),
        (b"#ROSBAG V2.0\n\x17\0\0\0\4\0\0\0op=\3\x0b\0\0\0encryptor=x", "encrypted"),
        (b"#ROSBAG V2.0\n", "no message can be recovered"),
        (b"\x89MCAP0\r\n", "no message can be recovered"),
        (b"SQLite format 3\0", "damaged"),
        (b"\x28\xb5\x2f\xfd", "decompressed"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name_and_cause(content, cause, tmp_path, scratch):
    path = tmp_path / "x.bag"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError, match=cause) as caught:
        Bag(path)
    assert str(path) in str(caught.value)
    assert list(scratch.iterdir()) == []


def test_a_folder_of_bags_points_to_one(tmp_path):
    WRITERS["ros1"](tmp_path, chatter())
    with pytest.raises(InputError, match=r"such as x\.bag"):
        Bag(tmp_path)


@pytest.mark.skipif(os.name != "posix" or os.geteuid() == 0, reason="file permissions do not bind this user")
def test_permissions(tmp_path):
    path = write_sqlite(tmp_path / "x.db3", chatter())
    tmp_path.chmod(0o555)
    with Bag(tmp_path) as bag:
        assert contents(bag) == chatter()
    path.chmod(0)
    with pytest.raises(InputError, match="no permission"):
        Bag(path)


def test_a_full_temporary_folder_is_not_taken_for_damage(tmp_path, monkeypatch):
    def unpack_file(source, target):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_sqlite(tmp_path / "w.db3", chatter())
    WRITERS["sqlite zstd file"](tmp_path, chatter())
    monkeypatch.setattr(storage, "unpack_file", unpack_file)
    with pytest.raises(InputError, match="TMPDIR"):
        Bag(tmp_path)


def test_a_bag_that_vanishes_while_open_says_so(tmp_path):
    with Bag(write_mcap(tmp_path / "x.mcap", chatter())) as bag:
        shutil.rmtree(tmp_path)
        assert contents(bag) == []
        assert "x.mcap could not be read" in bag.notes[0]
