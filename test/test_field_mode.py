"""The field mode: what it starts, what it refuses, and a trial through real nodes."""

import json
import time
from contextlib import closing

import numpy as np
import pytest

from forestnav_ros import topics
from forestnav_ros.errors import ForestnavError
from forestnav_ros.hardware import disk
from forestnav_ros.hardware.conditions import read_conditions
from forestnav_ros.hardware.recorder import Recorder
from forestnav_ros.hardware.settings import RecorderSettings
from forestnav_ros.modes import plan
from forestnav_ros.nodes.sensor_messages import OUTGOING as out
from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.replay.bag import Bag
from forestnav_ros.robot import Robot, load_robot
from forestnav_ros.route.geo import LocalFrame
from forestnav_ros.route.readings import Fix
from forestnav_ros.vision.body import Imu
from forestnav_ros.vision.rotations import from_degrees


@pytest.fixture
def route(tmp_path):
    (path := tmp_path / "route.csv").write_text("lat,lon\n50.9366,-1.4012\n50.9369,-1.4012\n")
    return path


def test_either_platform_follows_the_route_and_is_recorded(route):
    pushed = plan("field", {"platform": "Pushed", "route": str(route), "round_trip": "true"})
    assert {"encoders", "waypoint_manager", "recorder"} < set(pushed.nodes)
    assert load_robot(pushed.robot) == load_robot().model_copy(update={"platform": "pushed"})
    assert pushed.parameters.pilot.needs_goal and pushed.parameters.recorder.round_trip
    driven = plan("field", {"motors": "true"})
    assert not {"encoders", "waypoint_manager"} & set(driven.nodes) and not driven.parameters.pilot.needs_goal
    assert driven.parameters.indicator.shows == "pilot" and not driven.parameters.camera.compressed
    assert plan("field", {"one_process": "false"}).parameters.camera.compressed


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"route": __file__}, "test_field_mode.py"),
        ({"round_trip": "true"}, "needs a route"),
        ({"platform": "flown"}, "'driven' or 'pushed'"),
        ({"platform": "pushed", "motors": "true"}, "platform: driven"),
        ({"recorder.keep_free_mb": "10000000"}, "MB free"),
        ({"folder": f"{__file__}/bags"}, "not a folder"),
        ({"camera.source": __file__}, "must never steer"),
    ],
)
def test_what_cannot_work_is_refused_before_any_node_starts(given, words):
    with pytest.raises(ForestnavError, match=words):
        plan("field", given)


def test_a_filling_disk_costs_a_trial_its_frames_first(tmp_path, monkeypatch):
    def wait_for(free_mb, condition):
        monkeypatch.setattr(disk, "free_mb", lambda _: free_mb)
        for _ in range(1000):
            time.sleep(0 if condition() else 0.01)

    monkeypatch.setattr("forestnav_ros.hardware.recorder.SYNC_EVERY_S", 0.02)
    both, settings = (
        (topics.COMPRESSED, topics.GPS),
        RecorderSettings(folder=str(tmp_path), trial=True, keep_free_mb=20),
    )
    with closing(Recorder(settings, Robot(), both)) as recorder:
        wait_for(19, lambda: recorder.without_frames)
        for topic in both:
            recorder.add(topic.name, 1, b"\0\1\0\0")
        wait_for(19, lambda: not recorder._queue)
        wait_for(3, lambda: recorder.stopped)
    with Bag(recorder.folder) as bag:
        assert [bag.topics[topic.name].count for topic in both] == [0, 1] and "under 4 MB" in recorder.stopped


def test_a_trial_through_real_nodes_replays_as_it_went(ros, route, forestnav, tmp_path):
    noted = f"folder:={tmp_path / 'bags'}", "site:=Common", "group:=v1", f"route:={route}"
    devices = "camera.source:=/dev/no-such-camera", "encoders:=false", "indicator.device:=false"
    settings = "platform:=pushed", "pilot.cycle:=0.5", f"waypoint_manager.state_file:={tmp_path / 'state.json'}"
    process, decisions = ros.run("field", *noted, *devices, *settings), ros.listen(topics.DECISION)
    camera, odom, imu, gps = (ros.publisher(t, 2) for t in (topics.COMPRESSED, topics.ODOMETRY, topics.IMU, topics.GPS))
    wood, rng, start = LocalFrame(50.9366, -1.4012), np.random.default_rng(0), ros.now()

    def sense():
        header, gone = out.header(now := ros.now()), 0.5 * (ros.now() - start)
        odom.publish(out.odometry(Odometry(gone, 0, 0), header, "base_link"))
        imu.publish(out.imu(Imu("", from_degrees(0, 0, 90), np.zeros(3), np.array([0, 0, 9.8])), now))
        gps.publish(out.fix(Fix(*wood.to_degrees(0, gone), 0.3), header))
        camera.publish(out.compressed(rng.integers(0, 255, (96, 128, 3), np.uint8), header))

    def cycles():
        return {pair.value for array in decisions for pair in array.status[0].values if pair.key == "cycle"} - {"0"}

    ros.until(lambda: len(cycles()) >= 3, sense, every=0.1)
    assert ros.stop(process) == 0

    (bag,) = (tmp_path / "bags").iterdir()
    conditions = read_conditions(bag)
    assert (conditions.group, conditions.robot.platform, len(conditions.route.points)) == ("v1", "pushed", 2)
    assert json.loads(forestnav("inspect", bag, "--json"))["topics"][f"{ros.namespace}/goal"]
    forestnav("replay", bag, "--out", tmp_path / "out")
    trial = json.loads((tmp_path / "out/summary.json").read_text())["trial"]
    assert trial["decisions"] == "recorded" and sum(trial["actions"].values()) >= 2
    assert trial["distance_m"] == pytest.approx(0.5 * trial["duration_s"], abs=0.3)
