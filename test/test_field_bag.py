"""Readings become the same messages for a bag and for rclpy."""

import math
from contextlib import closing

import numpy as np
import pytest
from rclpy.serialization import deserialize_message

from forestnav_ros import messages, topics
from forestnav_ros.errors import InputError
from forestnav_ros.field.bag import TrialBag
from forestnav_ros.hardware.bag_messages import new_message, serialised
from forestnav_ros.hardware.conditions import Conditions, read_conditions
from forestnav_ros.hardware.recorder import OF_A_TRIAL
from forestnav_ros.nodes.sensor_messages import OUTGOING
from forestnav_ros.outgoing import Outgoing
from forestnav_ros.pilot.readings import Decision, Goal, Odometry, State
from forestnav_ros.replay.bag import Bag
from forestnav_ros.replay.recording import Frame
from forestnav_ros.robot import Robot
from forestnav_ros.route.readings import NO_FIX, Fix
from forestnav_ros.route.route import Point, Route
from forestnav_ros.steering.actions import Action
from forestnav_ros.terrain.feel.joints import WheelJoints
from forestnav_ros.vision.body import Imu
from forestnav_ros.vision.camera import Lens
from forestnav_ros.vision.depth import Depth
from forestnav_ros.vision.rotations import from_degrees
from forestnav_ros.vision.transforms import Transform

PICTURE = np.random.default_rng(0).integers(0, 255, (6, 8, 3), np.uint8)
DEPTH = np.linspace(0.2, 9, 48).reshape(6, 8)
IMU = Imu("imu", from_degrees(1, 2, 30), np.array([0, 0, 0.1]), np.array([0, 0, 9.8]))
LINK, FIX = Transform("base_link", "imu", np.eye(4)), Fix(50.9, -1.4, 1.5)
WHEELS, LIFT = WheelJoints((1, 2), (4, 4), (0.3, 0.4)), Decision(State.FAULT, Action.LIFT, "é", 0.25, -0.5, 7)


def every_message(out):
    header = out.header(12.5, "frame")
    odometry = out.odometry(Odometry(1, 2, 0.3), header, "base", (0.5, 0.1))
    yield from (out.image(picture, header) for picture in (PICTURE, PICTURE[..., 0], DEPTH))
    yield from (out.compressed(PICTURE, header), out.camera_info(Lens.from_fov(45, (8, 6)), (8, 6), header))
    yield from (out.imu(IMU, 1), out.imu(Imu("", None, np.zeros(3), np.zeros(3)), 1), out.transforms([LINK], 1))
    yield from (odometry, out.odometry_transform(odometry), out.joints(WHEELS, 1), out.goal(Goal(1, 2, 0.5), header))
    yield from (out.fix(FIX, header), out.fix(NO_FIX, header), out.decision(LIFT, header, 12.4))


def test_rclpy_reads_a_bags_messages_as_its_own():
    for live, bagged in zip(every_message(OUTGOING), every_message(Outgoing(new_message)), strict=True):
        assert repr(deserialize_message(serialised(bagged), type(live))) == repr(live)


def test_a_dense_route_is_noted_thinned_between_its_ends():
    track = tuple(Point(50 + n / 1e6, 1) for n in range(50_000))
    (noted,) = Conditions(route=Route((track,))).route.tracks
    assert 1000 < len(noted) <= 2001 and (noted[0], noted[-1]) == (track[0], track[-1])


def test_a_trial_bag_gives_back_what_went_in(tmp_path):
    route, robot = Route(((Point(50.9, -1.4, "gate"), Point(50.91, -1.4)),)), Robot(platform="pushed")
    readings = [LINK, Frame(PICTURE), Depth(DEPTH), IMU, WHEELS, Odometry(1, 2, 0.3), FIX, NO_FIX, Goal(1, 0), LIFT]
    with closing(TrialBag(tmp_path, robot, Conditions(group="12", route=route))) as bag:
        for reading in readings:
            bag.add(5.0, reading)
    with Bag(tmp_path) as bag:
        assert not bag.notes
        got = {t: [m.data for m in bag.messages(["/" + t.name.lstrip("/")])] for t in (*OF_A_TRIAL, topics.DEPTH)}
    assert all(got.values())
    assert [messages.read_fix(fix).valid and messages.read_fix(fix) for fix in got[topics.GPS]] == [FIX, False]
    assert got[topics.DEPTH][0].data.view("<f4") == pytest.approx(DEPTH.ravel())
    assert messages.read_wheels(joints := got[topics.JOINTS][0]) == (1, 2, 4, 4) and list(joints.effort) == [0.3, 0.4]
    assert math.isclose(got[topics.ODOMETRY][0].twist.twist.linear.x, 0.2)
    assert read_conditions(tmp_path) == Conditions(group="12", route=route, robot=robot, trial=True)
    with pytest.raises(InputError, match="never overwritten"):
        TrialBag(tmp_path, robot)
