"""Bags recorded by other people, with every ROS distribution's own tools."""

import csv
from pathlib import Path

import pytest
from rosbags.highlevel import AnyReader

from forestnav_ros.errors import InputError
from forestnav_ros.replay.bag import Bag, is_bag

BAGS = Path(__file__).parents[2] / "shared" / "data" / "bags"
if not (BAGS / "index.csv").exists():
    pytest.skip(f"the shared bags are not at {BAGS}", allow_module_level=True)
ROWS = list(csv.DictReader((BAGS / "index.csv").read_text().splitlines()))


@pytest.mark.parametrize("row", [row for row in ROWS if row["format"] != "zero-byte file"], ids=lambda row: row["path"])
def test_topics_and_messages_match_the_index(row):
    expected = {}
    for name, kind, count in (entry.split() for entry in row["topics"].split(";") if entry):
        expected[name] = (kind if kind.count("/") == 2 else kind.replace("/", "/msg/"), int(count))
    assert is_bag(BAGS / row["path"])
    with Bag(BAGS / row["path"]) as bag:
        assert {topic.name: (topic.type, topic.count) for topic in bag.topics.values()} == expected
        times = [message.log_time for message in bag.messages(bag.topics)]
    assert times == sorted(times)
    assert len(times) == sum(topic.count for topic in bag.topics.values() if topic.readable)
    assert all(topic.readable for topic in bag.topics.values() if topic.count and "test_msgs" not in topic.type)
    assert bag.duration >= (times[-1] - times[0] - 1e-6 if times else 0)
    assert ("no metadata.yaml" in row["format"]) == any("no metadata.yaml" in note for note in bag.notes)


def test_the_zero_byte_file_is_refused():
    with pytest.raises(InputError, match=r"empty-file\.bag.*zero bytes"):
        Bag(BAGS / "foxglove-rosbag" / "empty-file.bag")


def test_types_with_no_definition_are_listed_and_skipped():
    with Bag(BAGS / "rosbag2" / "foxy_cdr_test") as bag:
        assert not any(topic.readable for topic in bag.topics.values())
        assert any("unknown type" in note and "/array_topic" in note for note in bag.notes)


def test_service_events_do_not_hide_the_other_topics():
    with Bag(BAGS / "rosbag2" / "jazzy_mcap_service_events") as bag:
        assert {"/test_topic1", "/test_topic2"} <= {message.topic for message in bag.messages(bag.topics)}


@pytest.mark.parametrize("name", ["kapture/trimmed_locoffice.bag", "bagel/mcap", "bagel/db3_zstd"])
def test_messages_equal_those_that_rosbags_reads(name):
    with AnyReader([BAGS / name]) as reader:
        expected = [
            (connection.topic, time / 10**9, repr(reader.deserialize(data, connection.msgtype)))
            for connection, time, data in reader.messages()
        ]
    with Bag(BAGS / name) as bag:
        found = [(message.topic, message.log_time, repr(message.data)) for message in bag.messages(bag.topics)]
    assert expected
    assert sorted(found) == sorted(expected)
