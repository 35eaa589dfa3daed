import itertools
import json
import time
from contextlib import closing

import psutil
import pytest
import yaml
from board import Board
from makers import SAMPLE, rows
from rclpy.parameter import Parameter
from rosbags.rosbag2 import Reader
from sensor_msgs.msg import Imu, NavSatFix

from forestnav_ros import topics
from forestnav_ros.errors import DeviceError
from forestnav_ros.hardware import disk, recorder
from forestnav_ros.hardware.bag_writer import BagWriter
from forestnav_ros.hardware.settings import RecorderSettings
from forestnav_ros.nodes.exchange import Exchange
from forestnav_ros.nodes.recorder import RecorderNode
from forestnav_ros.pilot.rings import draw_rings, ring_colours
from forestnav_ros.replay.bag import Bag
from forestnav_ros.robot import Robot
from forestnav_ros.vision.decode import decode_image

SITE = "Common: north/east é"


@pytest.fixture
def collecting(ros, tmp_path):
    """Once the rings show that it records. The camera plays the sample's pictures; the firmware is on a pty."""
    board = Board(tmp_path / "encoders", lambda: (-3000 * time.monotonic(), 3000 * time.monotonic()))
    board.plug()
    devices = f"camera.source:={SAMPLE}", "camera.loop:=true", f"encoders.port:={board.link}", "indicator.device:=false"
    process = ros.run("collect", f"folder:={tmp_path / 'bags'}", f"site:={SITE}", "weather:=drizzle", *devices)
    rings, recording = ros.listen(topics.RINGS), draw_rings(ring_colours("RECORDING"))
    try:
        ros.until(lambda: rings and (decode_image(rings[-1]) == recording).all())
        yield process, next((tmp_path / "bags").iterdir())
    finally:
        board.unplug()


def test_a_recording_holds_every_sensor_and_its_conditions(ros, collecting, forestnav, tmp_path):
    process, folder = collecting
    imu, gps = ros.publisher(topics.IMU), ros.publisher(topics.GPS)
    ros.wait(1, lambda: (imu.publish(Imu()), gps.publish(NavSatFix(latitude=50.9))))
    assert ros.stop(process) == 0

    found = json.loads(forestnav("inspect", folder, "--json"))
    for topic in (topics.COMPRESSED, topics.CAMERA_INFO, topics.JOINTS, topics.ODOMETRY, topics.IMU, topics.GPS):
        assert found["topics"][f"{ros.namespace}/{topic.name}"] >= 3
    assert not found["notes"]
    with Reader(folder) as independent:
        assert sum(1 for _ in independent.messages()) == found["messages"]
    conditions = yaml.safe_load((folder / "conditions.yaml").read_text())
    assert (conditions["format"], conditions["site"], conditions["weather"]) == (1, SITE, "drizzle")
    assert conditions["time_of_day"] and folder.name.endswith("_Common_north_east_é")

    forestnav("label", folder, "--out", tmp_path / "dataset")
    assert {row["action"] for row in rows(tmp_path / "dataset/labels.csv")} == {"GS"}


def test_a_kill_loses_under_two_seconds(ros, collecting):
    process, folder = collecting
    ros.wait(2.5)
    for each in (*psutil.Process(process.pid).children(), process):
        each.kill()
    killed = ros.now()
    process.wait()
    with Bag(folder) as bag:
        assert killed - 2 < max(
            message.log_time for message in bag.messages([f"{ros.namespace}/{topics.COMPRESSED.name}"])
        )


def test_all_that_was_synced_outlasts_a_power_cut_at_any_later_byte(tmp_path, monkeypatch):
    (folder := tmp_path / "bag").mkdir()
    writer, on_disk = BagWriter(folder, [topics.RECORDING]), []
    monkeypatch.setattr("os.fsync", lambda _: on_disk.append((folder / "bag_0.mcap").stat().st_size))
    for number in range(6):
        writer.add(topics.RECORDING.name, number, b"\0\1\0\0\1")
        if number % 3 == 2:
            writer.sync()
    whole = (folder / "bag_0.mcap").read_bytes()
    for kept, tail in itertools.product(range(on_disk[0], len(whole), 17), (b"", bytes(4096))):
        (tmp_path / "cut.mcap").write_bytes(whole[:kept] + tail)
        with Bag(tmp_path / "cut.mcap") as bag:
            assert len(list(bag.messages(bag.topics))) >= 3


@pytest.mark.parametrize("closed", [True, False])
def test_a_long_recording_is_split_into_files_that_read_as_one(tmp_path, monkeypatch, closed):
    monkeypatch.setattr("forestnav_ros.hardware.bag_writer.PART_BYTES", 9)
    writer = BagWriter(tmp_path, [topics.RECORDING])
    for number in range(25):
        writer.add(topics.RECORDING.name, (number + 1) * 10**9, b"\0\1\0\0\1")
    writer.sync()
    if closed:
        writer.close()
        with Reader(tmp_path) as independent:
            assert (independent.message_count, sum(1 for _ in independent.messages())) == (25, 25)
    with Bag(tmp_path) as bag:
        assert [message.log_time for message in bag.messages(bag.topics)] == list(range(1, 26))
    assert len(list(tmp_path.glob("*.mcap"))) == 13


def test_a_new_bag_begins_once_the_disk_has_room_again(ros, tmp_path, monkeypatch):
    monkeypatch.setattr(disk, "free_mb", lambda _: 1)
    options = {"context": ros.context, "parameter_overrides": [Parameter("folder", value=str(tmp_path))]}
    ros.executor.add_node(node := RecorderNode(exchange=Exchange(ros.executor), namespace=ros.namespace, **options))
    with closing(node):
        assert "under 500 MB free" in node.health()[1] and not list(tmp_path.iterdir())
        monkeypatch.setattr(disk, "free_mb", lambda _: 1000)
        ros.until(lambda: list(tmp_path.glob("*/*.mcap")))


def test_it_stops_cleanly_before_the_disk_fills_and_will_not_start_on_a_full_one(tmp_path, monkeypatch):
    settings = RecorderSettings(folder=str(tmp_path), keep_free_mb=20)
    first, second = (recorder.Recorder(settings, Robot(), [topics.RECORDING]) for _ in range(2))
    second.close()
    first.add(topics.RECORDING.name, 1, b"\0\1\0\0\1")
    monkeypatch.setattr(disk, "free_mb", lambda _: 19)
    for _ in range(200):
        time.sleep(0 if first.stopped else 0.05)
    assert "under 20 MB free" in first.stopped and first.folder != second.folder
    first.close()
    with Bag(first.folder) as bag:
        assert (bag.notes, bag.topics[topics.RECORDING.name].count) == ([], 1)
    with pytest.raises(DeviceError, match="under 20 MB free"):
        recorder.Recorder(settings, Robot(), [])


def test_the_rings_do_not_say_recording_while_nothing_comes(ros, tmp_path):
    ros.start("recorder", folder=tmp_path)
    recording = ros.listen(topics.RECORDING)
    ros.until(lambda: recording and ros.says("recorder", "nothing to record on"))
    assert not any(message.data for message in recording)
