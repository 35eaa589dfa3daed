"""The contour node and the pilot as processes, over DDS."""

import itertools
from contextlib import closing

import numpy as np
import pytest
from depth_scenes import compressed, depth_of, ditch, imu, packed, ramp, stereo_pair
from makers import START, jpeg, write_bag
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, CompressedImage

from forestnav_ros import messages, topics
from forestnav_ros.contour.settings import ContourSettings
from forestnav_ros.contour.stereo import match, read_eye
from forestnav_ros.nodes import convert
from forestnav_ros.nodes.sensor_messages import OUTGOING
from forestnav_ros.parameters import Parameters
from forestnav_ros.pilot.readings import Odometry, State
from forestnav_ros.replay.inputs import open_recording
from forestnav_ros.replay.recording import Choices
from forestnav_ros.road.ground import BLOCKED
from forestnav_ros.robot import Robot
from forestnav_ros.stack import Stack
from forestnav_ros.topics import Qos, Topic
from forestnav_ros.vision.decode import decode_depth
from forestnav_ros.vision.depth import Depth


def test_the_nodes_decide_as_the_stack_does_and_hold_when_depth_stops(ros, frames):
    """The test owns the clock, and sends each message once the last has had its effect."""
    for node in ("steering_classifier", "road_centre", "contour"):
        ros.start(node)
    ros.start("pilot", "/clock:=clock", preview=True, use_sim_time=True)
    outputs = (topics.DECISION, topics.HAZARD, topics.DIRECTION, topics.ARROW, topics.CONTOUR_VIEW)
    decisions, patches, directions, arrows, views = map(ros.listen, outputs)
    clock = ros.publisher(Topic("clock", "rosgraph_msgs/Clock", Qos.RELIABLE, "", ""))
    camera, depths = ros.publisher(topics.IMAGE, 2), ros.publisher(topics.DEPTH)
    ros.until(lambda: ros.says("contour", "idle") and ros.health("road_centre") and ros.health("steering_classifier"))
    ros.reach_pilot(camera, decisions)
    depths.publish(convert.image(np.zeros((2, 2), np.uint8), convert.header(1)))
    ros.until(lambda: ros.says("contour", "dropped an image"))

    stack, ground = Stack(Robot(), Parameters().changed({"pilot.preview": True})), ramp(24, 1.2)
    first = convert.image(depth_of(ground).metres, convert.header(99))
    ros.until(lambda: patches, lambda: depths.publish(first), 0.5)
    stack.feed(depth_of(ground), 99)
    odom, inertial = ros.publisher(topics.ODOMETRY, 2), ros.publisher(topics.IMU, 3)
    ros.wait(0.5)  # Until they, too, have found these.

    def decided(stamp):
        figures = {pair.key: pair.value for pair in decisions[-1].status[0].values}
        return figures["frame"] == f"{stamp:.6f}" and messages.read_decision(decisions[-1])

    for number in range(13):
        stamp, pose = 100 + number / 10, Odometry(0.03 * number, 0, 0)
        header, depth = convert.header(stamp), depth_of(ground, pose) if number < 8 else None
        ros.until(
            lambda at=stamp: decisions and messages.stamp_of(decisions[-1]) == pytest.approx(at),
            lambda at=header.stamp: clock.publish(Clock(clock=at)),
        )
        odom.publish(OUTGOING.odometry(pose, header, "base_link"))
        inertial.publish(OUTGOING.imu(imu(), stamp))
        ros.wait(0.05)
        for reading in filter(None, (pose, imu(), depth)):
            stack.feed(reading, stamp)
        ours = stack.step(frames[number], stamp)
        if depth:
            depths.publish(convert.image(depth.metres, header))
            ros.until(
                lambda at=header.stamp: all(
                    one[-1:] and one[-1].header.stamp == at for one in (patches, directions, arrows, views)
                )
            )
            assert (convert.read_grid(patches[-1]).cells == ours.contour.patch.cells).all()
            np.testing.assert_allclose(np.frombuffer(views[-1].data, "<f4"), 0.5 * ours.contour.view.ravel())
            assert (directions[-1].vector.x, arrows[-1].action, patches[-1].header.frame_id) == (1, 0, "base_link")
        camera.publish(convert.image(frames[number], header))
        theirs = ros.until(lambda at=stamp: decided(at))
        assert (theirs.state, theirs.reason) == (ours.decision.state, ours.decision.reason)
        assert (theirs.speed, theirs.turn_rate) == pytest.approx(
            (ours.decision.speed, ours.decision.turn_rate), abs=1e-3
        )
    assert theirs.reason == "depth is stale" and State.AVOID in [messages.read_decision(d).state for d in decisions]
    ros.until(lambda: ros.says("contour", "have stopped"))


@pytest.mark.parametrize("source", ["compressedDepth", "stereo"])
def test_the_node_takes_compressed_depth_or_a_stereo_pair(ros, source):
    ros.start("contour")
    patches, stamps = ros.listen(topics.HAZARD), itertools.count(1)
    if source == "stereo":
        pictures, infos = stereo_pair(ramp(25))
        infos = [CameraInfo(**info) for info in infos]
        metres, lens = match(*pictures, *map(read_eye, infos))
        sent = dict(zip((topics.LEFT_INFO, topics.RIGHT_INFO), infos, strict=True))
        sent |= {
            t: convert.image(p, convert.header(0)) for t, p in zip((topics.LEFT, topics.RIGHT), pictures, strict=True)
        }
    else:
        named, data = packed(depth_of(ditch), "32FC1")
        sent = {topics.DEPTH_COMPRESSED: CompressedImage(format=named, data=data)}
        metres, lens = decode_depth(sent[topics.DEPTH_COMPRESSED]), None
    publishers = {ros.publisher(topic): message for topic, message in sent.items()}

    def send():
        header = convert.header(next(stamps))
        for publisher, message in publishers.items():
            message.header = header
            publisher.publish(message)

    ros.until(lambda: patches, send, 0.3)
    expected = ContourSettings().load(Robot()).look(Depth(metres, "", lens), 1).patch
    assert (convert.read_grid(patches[0]).cells == expected.cells).all() and BLOCKED in expected.cells


def test_the_camera_node_plays_a_bags_depth(ros, frames, tmp_path):
    depth = depth_of(ditch)
    records = [("/colour", START, jpeg(frames[0], START)), ("/d/compressedDepth", START, compressed(*packed(depth)))]
    played = ros.listen(topics.DEPTH)
    ros.listen(topics.IMAGE), ros.listen(topics.IMAGE)
    ros.start("camera", source=write_bag(tmp_path / "bag", records), other_sensors=True, loop=True)
    np.testing.assert_allclose(decode_depth(ros.until(lambda: played)[0]), depth.metres, atol=0.001)


def test_the_recorder_keeps_depth_for_replay(ros, tmp_path):
    recorder, (named, data) = ros.start("recorder", folder=tmp_path, depth=True), packed(depth_of(ditch))
    depths = ros.publisher(topics.DEPTH_COMPRESSED)
    ros.wait(1, lambda: depths.publish(CompressedImage(format=named, data=data)))
    assert ros.stop(recorder) == 0
    with closing(open_recording(next(tmp_path.iterdir()), Choices())) as recording:
        assert recording.sources["depth"] == f"{ros.namespace}/{topics.DEPTH_COMPRESSED.name}"
