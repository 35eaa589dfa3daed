"""The nodes as separate processes, over DDS."""

import signal
from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np
import pytest
from makers import SAMPLE, rows
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock

from forestnav_ros import messages, topics
from forestnav_ros.field.bag import TrialBag
from forestnav_ros.nodes import convert, sensor_messages
from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.pilot.rings import draw_rings, ring_colours
from forestnav_ros.replay.inputs import open_recording
from forestnav_ros.replay.recording import Choices, Frame
from forestnav_ros.robot import Robot
from forestnav_ros.topics import Qos, Topic
from forestnav_ros.vision.decode import decode_image


def figures(decision):
    return {pair.key: pair.value for pair in decision.status[0].values}


def in_replay(topic):
    return replace(topic, name=f"replay/{topic.name}")


def test_the_nodes_decide_as_replay_does(ros, forestnav, tmp_path):
    """The test owns the clock, and sends each frame once the last is decided, so that none is dropped."""
    with closing(open_recording(SAMPLE, Choices())) as recording:
        events = list(recording.events())
    stamps = {stamp for stamp, reading in events if isinstance(reading, Frame)}
    events = [
        (stamp, reading) for stamp, reading in events if stamp in stamps and isinstance(reading, Frame | Odometry)
    ]
    with closing(TrialBag(tmp_path / "bag", Robot(), quality=100)) as bag:
        for event in events:
            bag.add(*event)
    forestnav("replay", tmp_path / "bag", "--out", tmp_path)
    for node in ("steering_classifier", "road_centre"):
        ros.start(node)
    ros.start("pilot", "/clock:=clock", preview=True, use_sim_time=True)
    outputs = (topics.DECISION, topics.PREVIEW_VEL, topics.STEERING, topics.ROAD_OFFSET)
    decisions, velocities, answers, offsets = map(ros.listen, outputs)
    clock = ros.publisher(Topic("clock", "rosgraph_msgs/Clock", Qos.RELIABLE, "", ""))
    odom, camera = ros.publisher(topics.ODOMETRY), ros.publisher(topics.IMAGE, listeners=2)
    ros.reach_pilot(camera, decisions)

    def check(row, header, pose, frame):
        def newest(heard):
            return heard[-1] if heard and abs(messages.stamp_of(heard[-1]) - float(row["time"])) < 1e-5 else None

        ros.until(lambda: newest(decisions), lambda: clock.publish(Clock(clock=header.stamp)))
        odom.publish(sensor_messages.odometry(pose, header, "base_link"))
        camera.publish(convert.image(frame.picture, header))
        ros.until(lambda: figures(decisions[-1])["frame"] == row["time"])
        status, best = decisions[-1].status[0], ros.until(lambda: newest(answers)).results[0]
        assert (status.name, status.message, best.class_id) == (row["decision"], row["reason"], row["action"])
        assert best.score == pytest.approx(float(row["confidence"]), abs=1e-4)
        velocity = pytest.approx((float(row["speed"]), float(row["turn_rate"])), abs=1e-4)
        ros.until(lambda: velocities and (velocities[-1].linear.x, velocities[-1].angular.z) == velocity)
        if row["offset_m"]:
            nearest = ros.until(lambda: newest(offsets)).pose.position
            assert np.hypot(nearest.x, nearest.y) == pytest.approx(abs(float(row["offset_m"])), abs=1e-4)

    with closing(open_recording(tmp_path / "bag", Choices())) as recording:
        events = [event for event in recording.events() if isinstance(event[1], Frame | Odometry)]
    for row, (_, pose), (stamp, frame) in zip(rows(tmp_path / "frames.csv"), events[::2], events[1::2], strict=True):
        check(row, convert.header(stamp), pose, frame)


@pytest.mark.parametrize(
    ("qos", "compressed"), [(None, True), (qos_profile_sensor_data, False)], ids=["reliable", "best effort"]
)
def test_any_camera_is_heard_and_silence_and_bad_frames_are_named(ros, frames, qos, compressed):
    ros.start("steering_classifier", "camera/image_raw:=front/image")
    actions = ros.listen(topics.STEERING)
    ros.until(lambda: ros.says("steering_classifier", f"no frames on {ros.namespace}/front/image or"))
    topic = (
        replace(topics.COMPRESSED, name="front/image/compressed")
        if compressed
        else replace(topics.IMAGE, name="front/image")
    )
    camera, encode = ros.publisher(topic, qos=qos), sensor_messages.compressed if compressed else convert.image

    short = encode(frames[0], convert.header(1))
    short.data = short.data[:100]
    ros.until(lambda: ros.says("steering_classifier", "100 bytes"), lambda: camera.publish(short))
    assert not actions
    ros.until(lambda: actions, lambda: camera.publish(encode(frames[0], convert.header(0))))
    assert actions[0].results[0].class_id == "GS"
    assert messages.stamp_of(actions[0]) == pytest.approx(ros.now(), abs=30)


def test_a_node_that_falls_behind_takes_the_newest_frame(ros, frames):
    node, actions = ros.start("steering_classifier"), ros.listen(topics.STEERING)
    camera, small = ros.publisher(topics.IMAGE), cv2.resize(frames[0], (32, 24))
    ros.until(lambda: actions, lambda: camera.publish(convert.image(small, convert.header(1))))
    node.send_signal(signal.SIGSTOP)
    for stamp in range(2, 42):
        camera.publish(convert.image(small, convert.header(stamp)))
    node.send_signal(signal.SIGCONT)
    # Best effort may lose any of them, so the last is sent until it is answered.
    ros.until(
        lambda: messages.stamp_of(actions[-1]) == 41,
        lambda: camera.publish(convert.image(small, convert.header(41))),
        1,
    )
    assert len(actions) < 20


def test_run_replay_gives_every_output_and_cannot_drive_a_rover(ros):
    shown = (topics.STEERING_OVERLAY, topics.ROAD_OVERLAY, topics.ROAD_MASK, topics.RINGS)
    others = (topics.CAMERA_INFO, topics.ROAD_CENTRE, topics.ROAD_BRANCHES, topics.GROUND_GRID, topics.PREVIEW_VEL)
    heard = {topic: ros.listen(in_replay(topic)) for topic in shown + others}
    process = ros.run("replay", "loop:=true", "pilot.preview:=false")
    ros.until(lambda: all(heard.values()) and any(twist.linear.x > 0 for twist in heard[topics.PREVIEW_VEL]))
    straight = draw_rings(ring_colours("GS"))
    ros.until(lambda: (decode_image(heard[topics.RINGS][-1]) == straight).all())
    ros.until(lambda: all(ros.health(f"replay/{node}") for node in ("camera", "road_centre", "pilot", "indicator")))

    assert {decode_image(heard[topic][0]).shape for topic in shown[:3]} == {(240, 320, 3)}
    assert heard[topics.CAMERA_INFO][0].k[0] == pytest.approx(160 / np.tan(np.radians(22.5)))
    assert heard[topics.ROAD_CENTRE][0].header.frame_id == "base_link" and heard[topics.ROAD_CENTRE][0].poses
    published = [name for name, _ in ros.node.get_topic_names_and_types() if ros.node.count_publishers(name)]
    ours = [name for name in published if name.startswith(ros.namespace)]
    assert all(name.startswith(f"{ros.namespace}/replay/") for name in ours) and "/tf" not in published
    assert [name for name in published if "cmd_vel" in name] == [f"{ros.namespace}/replay/preview/cmd_vel"]
    assert ros.stop(process) == 0


def test_run_replay_ends_with_its_folder(ros, frames, tmp_path):
    for number in range(50):
        cv2.imwrite(str(tmp_path / f"{number}.png"), frames[number])
    images = ros.listen(in_replay(topics.COMPRESSED))
    process = ros.run("replay", f"source:={tmp_path}", "camera.compressed:=true")
    ros.until(lambda: process.poll() is not None)
    assert process.returncode == 0 and images
    assert np.abs(decode_image(images[-1]).astype(int) - frames[49]).mean() < 3


@pytest.mark.parametrize(
    ("node", "parameters", "words"),
    [
        ("pilot", {"timeuot": 0.2}, "did you mean 'timeout'"),
        ("pilot", {"timeout": 5}, "less than or equal to 0.4"),
        ("road_centre", {"model": "gone.tflite"}, "no model file at gone.tflite"),
    ],
)
def test_a_mistake_ends_a_node_with_one_message(ros, node, parameters, words):
    process = ros.start(node, **parameters)
    ros.until(lambda: process.poll() is not None)
    assert process.returncode == 1 and words in ros.log(process)


def test_missing_devices_are_named_once_and_the_rest_carries_on(ros):
    process = ros.run("drive", "camera.source:=/dev/video987")
    pictures, stop = ros.listen(topics.RINGS), draw_rings(ring_colours("STOP"))
    ros.until(lambda: len(ros.health("indicator")) >= 3 and ros.says("camera", "no camera at /dev/video987"))
    ros.until(lambda: (decode_image(pictures[-1]) == stop).all())
    assert ros.log(process).count("the pattern is drawn on") == ros.log(process).count("/dev/video987") == 1


def test_the_rings_show_a_fault_when_the_pilot_falls_silent(ros):
    pilot, _, pictures = ros.start("pilot"), ros.start("indicator", device=False), ros.listen(topics.RINGS)

    def shows(pattern):
        return pictures and (decode_image(pictures[-1]) == draw_rings(ring_colours(pattern))).all()

    ros.until(lambda: shows("STOP"))
    pilot.send_signal(signal.SIGSTOP)
    assert ros.until(lambda: shows("FAULT") and ros.says("indicator", "the pilot is silent"))
