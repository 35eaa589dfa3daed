import math
from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np
import pytest
from scenes import obstacles_of

from forestnav_ros.labelling.classes import FREE
from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.robot import CameraMount, Robot
from forestnav_ros.route.readings import Fix
from forestnav_ros.sim.look import make_look
from forestnav_ros.sim.obstacles import Kind
from forestnav_ros.sim.sensors import Receiver
from forestnav_ros.sim.simulator import Simulator
from forestnav_ros.sim.world import GLOBE
from forestnav_ros.terrain.feel.joints import WheelJoints
from forestnav_ros.training.expert import expert_action
from forestnav_ros.vision.body import Body, Imu

SEED = 700_000


@pytest.fixture
def simulator():
    with closing(Simulator("short-trail", SEED, Robot())) as simulator:
        yield simulator


def drive(simulator, seconds, *velocity):
    """Returns the last reading of each kind."""
    readings = {}
    for _ in range(round(20 * seconds)):
        if velocity:
            simulator.command(*velocity)
        readings |= {type(reading): reading for reading in simulator.tick()}
    return readings


def face_a_trunk(simulator, gap):
    """Of the large ones, the one that stands most alone."""
    obstacles = simulator.world.obstacles
    large = obstacles[(obstacles.kind == Kind.TREE) & (obstacles.radius > 0.25) & (np.hypot(*obstacles.start.T) < 20)]
    places = large.start - np.outer(large.radius + gap, (1, 0))
    x, y = places[np.sort(obstacles.gaps(places), axis=1)[:, 1].argmax()]
    simulator.physics.place(Odometry(x, y, 0.0))


def test_the_sensors_follow_the_motion(simulator):
    start, readings = simulator.physics.pose, drive(simulator, 3, 0.4, 0.2)
    truth, odometry = simulator.physics.pose, readings[Odometry]
    assert start.to_base(np.array([truth.x, truth.y])) == pytest.approx((odometry.x, odometry.y), abs=0.06)
    assert (odometry.yaw, math.hypot(odometry.x, odometry.y)) == pytest.approx((0.6, 1.16), abs=0.1)
    assert readings[Imu].turn_rates[2] == pytest.approx(0.2, abs=0.05)
    assert math.atan2(*readings[Imu].orientation[1::-1, 0]) == pytest.approx(truth.yaw, abs=0.2)
    assert sum(readings[WheelJoints].currents) > 0.05
    assert np.hypot(*np.subtract(GLOBE.to_metres(readings[Fix].lat, readings[Fix].lon), (truth.x, truth.y))) < 4
    assert not simulator.physics.collisions


@pytest.mark.parametrize("last", [(), (math.nan, 0)])
def test_the_base_stops_by_itself(simulator, last):
    drive(simulator, 1, 0.5, 0)
    drive(simulator, 0.7, *last)
    assert abs(simulator.physics.speed) < 0.01


def test_a_trunk_stops_the_rover_and_counts_once(simulator):
    face_a_trunk(simulator, 0.6)
    start = simulator.physics.pose
    drive(simulator, 3, 0.3, 0)
    assert simulator.physics.pose.apart(start)[0] == pytest.approx(0.6 - 0.175, abs=0.03)
    assert len(simulator.physics.collisions) == 1


def test_picture_depth_and_labels_show_a_trunk_where_it_is(simulator):
    face_a_trunk(simulator, 0.8)
    picture, depth = simulator.frame(), simulator.camera.depth()
    labels = simulator.camera.labels(simulator.physics.position, simulator.physics.rotation)
    assert picture.shape == (192, 256, 3) and 40 < picture.mean() < 140
    assert np.nanmedian(depth[30:50, 124:132]) == pytest.approx(0.8 - 0.12, abs=0.07)
    foot = np.flatnonzero(~np.isin(labels[:, 128], FREE))[-1] + 1
    seen = Body(Robot()).camera("", (256, 192)).to_ground(np.array([[0.5, foot / 192]]))[0]
    assert seen == pytest.approx((0.8, 0), abs=0.1)


def test_turning_at_dusk_blurs_the_picture():
    look = make_look(np.random.default_rng(0))
    with closing(Simulator("site-a", SEED, Robot(), look=replace(look, light=replace(look.light, dusk=1.0)))) as sim:
        pose = sim.physics.position, sim.physics.rotation
        still, turning = (cv2.blur(sim.camera.frame(*pose, np.array([0, 0, rate]), 0), (3, 9)) for rate in (0, 1))
    assert np.diff(turning.astype(int), axis=1).std() < 0.7 * np.diff(still.astype(int), axis=1).std()


def test_gps_drifts_by_a_metre_and_drops_out_for_ten_seconds():
    receiver = Receiver(np.random.default_rng(0))
    fixes = [receiver.read(np.zeros(3), second) for second in range(8000)]
    errors = np.column_stack(GLOBE.to_metres(*np.array([(fix.lat, fix.lon) for fix in fixes if fix.valid]).T))
    assert errors.std(axis=0) == pytest.approx((1, 1), abs=0.15)
    assert np.median(np.abs(np.diff(errors, axis=0))) < 0.25
    assert {len(gap) for gap in "".join(" " if fix.valid else "x" for fix in fixes).split()[:-1]} == {10}


@pytest.mark.parametrize(
    ("obstacles", "action"),
    [
        ([(3, 0, 0.1), (1, 0.5, 0.1)], "GS"),
        ([(0.9, 0, 0.08), (1.4, -0.4, 0.15)], "TL"),
        ([(0.9, 0, 0.08), (1.4, 0.4, 0.15)], "TR"),
        ([(0.9, -2, 0.1, 0.9, 2)], "GB"),
        ([(1.3, 0, 0.08)], None),
    ],
)
def test_the_expert_turns_toward_the_wider_gap(obstacles, action):
    assert expert_action(obstacles_of(*obstacles), Odometry(0, 0, 0), CameraMount()) == action
