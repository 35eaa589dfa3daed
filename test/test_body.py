import math

import numpy as np
import pytest
from makers import header, message, quaternion

from forestnav_ros import messages
from forestnav_ros.robot import Robot
from forestnav_ros.vision.body import Body, Imu
from forestnav_ros.vision.camera import Lens
from forestnav_ros.vision.rotations import FROM_OPTICAL, from_degrees
from forestnav_ros.vision.transforms import Transform

SIZE, GRAVITY = (640, 480), np.array([0, 0, 9.81])
LEVEL = Robot.parse({"camera": {"pitch_deg": 0, "forward": 0}}, "")
MARK = Body(LEVEL).camera("", SIZE).to_pixels(np.array([[1.5, 0.0]]))


def distance(body):
    return body.camera("optical", SIZE).to_ground(MARK)[0, 0]


def link(parent, child, position=(0, 0, 0), rotation=None):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = np.eye(3) if rotation is None else rotation, position
    return Transform(parent, child, matrix)


def feel(body, pitches, oriented, mount=None):
    mount = np.eye(3) if mount is None else mount
    for step, (pitch, rate) in enumerate(zip(pitches, np.diff(pitches, prepend=pitches[0]) * 100, strict=True)):
        attitude = from_degrees(0, pitch, 0) @ mount
        rates = mount.T @ (0, math.radians(rate), 0)
        body.feed(Imu("imu", attitude if oriented else None, rates, attitude.T @ GRAVITY), step / 100)


@pytest.mark.parametrize("oriented", [True, False])
def test_a_jolt_is_corrected_but_a_steady_slope_is_not(oriented):
    jolted, on_slope = Body(LEVEL), Body(LEVEL)
    feel(jolted, [0] * 20 + [-1, -2], oriented)
    feel(on_slope, [0, -4, *[-8] * 1500], oriented)
    assert distance(jolted) == pytest.approx(2.1, abs=0.05)
    assert distance(on_slope) == pytest.approx(1.5, abs=0.02)
    assert math.degrees(on_slope.tilt) == pytest.approx(8, abs=0.1)


@pytest.mark.parametrize("oriented", [True, False])
def test_an_imu_on_its_side(oriented):
    body = Body(LEVEL)
    body.feed(link("base_link", "imu", rotation=FROM_OPTICAL), 0)
    feel(body, [10] * 5, oriented, FROM_OPTICAL)
    assert math.degrees(body.tilt) == pytest.approx(10, abs=0.1)


def test_a_bump_is_no_tilt():
    body = Body(LEVEL)
    for step in range(100):
        body.feed(Imu("imu", None, np.zeros(3), np.add(GRAVITY, (30 * (step in (50, 51)), 0, 0))), step / 100)
        assert math.degrees(body.tilt) < 3


def test_static_transforms_win_over_the_profile():
    body = Body(LEVEL)
    body.feed(link("mast", "optical", (0, 0, 0.21), FROM_OPTICAL), 0)
    assert distance(body) == pytest.approx(1.5)
    body.feed(link("base_link", "mast", (0.3, 0, 0.1)), 0)
    body.feed(link("base_footprint", "base_link", (0, 0, 0.05)), 0)
    assert distance(body) == pytest.approx(3.3)


def test_a_camera_frame_that_is_not_optical_and_a_placeholder_and_a_loop():
    plain, placeholder, looped = Body(LEVEL), Body(LEVEL), Body(LEVEL)
    plain.feed(link("base_link", "optical", (0, 0, 0.36)), 0)
    placeholder.feed(link("base_link", "optical"), 0)
    looped.feed(link("optical", "optical"), 0)
    assert [distance(body) for body in (plain, placeholder, looped)] == pytest.approx([3, 1.5, 1.5])


@pytest.mark.parametrize(
    ("model", "d"), [("plumb_bob", [-0.3, 0.1, 0, 0, 0]), ("equidistant", [0.02, 0, 0, 0]), ("", [])]
)
def test_camera_info_wins_and_its_distortion_is_undone(model, d):
    k = [400, 0, 319.5, 0, 400, 239.5, 0, 0, 1]
    body = Body(LEVEL)
    body.feed(
        messages.read_lens(message("sensor_msgs/CameraInfo", width=640, height=480, k=k, d=d, distortion_model=model)),
        0,
    )
    camera, ground = body.camera("", (320, 240)), np.array([[0.9, 0.0], [0.6, 0.3]])
    assert camera.to_pixels(ground)[0] == pytest.approx((0.5, 0.5 + 400 * 0.2 / 480), abs=0.004)
    assert camera.to_ground(camera.to_pixels(ground)) == pytest.approx(ground, abs=0.002)
    assert (np.abs(camera.to_pixels(np.array([[0.3, 0.7], [-1, 0]])) - 0.5) > 0.5).any(axis=1).all()


def test_an_uncalibrated_camera_leaves_the_profile_in_charge():
    assert messages.read_lens(message("sensor_msgs/CameraInfo", width=640, height=480)) is None
    assert Lens.from_fov(90, SIZE).focal == pytest.approx((0.5, 2 / 3))


def test_an_imu_that_leaves_its_orientation_unset_still_shows_tilt():
    def read(**fields):
        return messages.read_imu(message("sensor_msgs/Imu", header=header(1, "/imu"), **fields))

    assert read(orientation={"w": 1}).orientation is None
    assert read(orientation=quaternion(FROM_OPTICAL), orientation_covariance=[-1] * 9).orientation is None
    assert read(orientation=quaternion(FROM_OPTICAL)).orientation == pytest.approx(FROM_OPTICAL)
    assert not read(orientation={"w": math.nan, "x": math.nan}).finite
