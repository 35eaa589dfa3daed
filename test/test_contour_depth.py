"""From depth images to the agent's view, its direction and the hazards."""

from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np
import pytest
from depth_scenes import HERE, compressed, depth_of, ditch, imu, level, millimetres, packed, ramp, stereo_pair
from makers import message, raw
from scipy.interpolate import RectBivariateSpline
from scipy.ndimage import distance_transform_edt

from forestnav_ros.contour.adviser import PASSED_OVER, Adviser
from forestnav_ros.contour.agent import load_agent
from forestnav_ros.contour.chassis import Chassis
from forestnav_ros.contour.settings import ContourSettings
from forestnav_ros.contour.stereo import Stereo, read_eye
from forestnav_ros.contour.view import BEARINGS
from forestnav_ros.contour.walk import walk
from forestnav_ros.contour.world import make_maps
from forestnav_ros.errors import FrameError, ModelError
from forestnav_ros.pilot.readings import Goal, Odometry
from forestnav_ros.replay.bag import Bag
from forestnav_ros.road.ground import BLOCKED, FREE, UNKNOWN
from forestnav_ros.robot import Robot
from forestnav_ros.vision.decode import decode_depth
from forestnav_ros.vision.depth import Depth
from forestnav_ros.vision.rotations import about

MAST = Robot.parse({"camera": {"height": 1.2, "pitch_deg": 58, "fov_deg": 100, "forward": 0}}, "")
FLAT = depth_of(level)


def adviser(robot=None):
    made = ContourSettings().load(robot or Robot())
    made.has_depth = True
    return made


def look(depth, made=None, pose=HERE, time=1.0, rotation=None):
    made = made or adviser()
    made.feed(pose, time)
    made.feed(imu(rotation), time)
    return made.look(depth, time)


def look_round(height, wet=None, goal=None):
    """With a camera on a mast, which ends facing along x."""
    made = adviser(MAST)
    made.feed(goal, 1.0)
    for number, yaw in enumerate(np.radians(range(-315, 1, 45))):
        pose = Odometry(0, 0, yaw)
        advice = look(depth_of(height, pose, MAST, wet, size=(96, 72)), made, pose, 1 + number / 10)
    return advice


def at(advice, x, y=0.0):
    column, row = ((np.array([x, y]) - advice.patch.origin) / advice.patch.resolution).astype(int)
    return advice.patch.cells[row, column]


@pytest.mark.parametrize("seed", [700_000, 700_003, 700_008])
def test_one_terrain_gives_the_same_view_and_move_in_evolution_and_through_a_camera(seed):
    maps, agent, seen = make_maps([seed], Chassis()), load_agent(), []
    walk(lambda *given: seen.append(given[1:3]) or agent.policy(*given), maps, np.array([0]), Chassis())
    (view,), (bearing,) = seen[0]

    # The same map in metres, round the start: smooth, with level water.
    cells, water = 0.5 * maps.heights[0], np.isnan(maps.heights[0])
    cells = cells[tuple(distance_transform_edt(water, return_distances=False, return_indices=True))]
    xs, ys = (0.5 * (np.arange(len(cells)) - 2 - start) for start in maps.starts[0])
    steps = np.arange(-3, 3, 0.01)
    fine = RectBivariateSpline(ys, xs, cells)(steps, steps)

    def height(x, y):
        return fine[tuple(np.clip(np.rint(100 * along + 300), 0, 599).astype(int) for along in (y, x))]

    def wet(x, y):
        return water[tuple(np.clip(np.rint(2 * (a - all_[0])), 0, 53).astype(int) for a, all_ in ((y, ys), (x, xs)))]

    advice = look_round(height, wet, Goal(5 * np.cos(bearing), 5 * np.sin(bearing)))
    shore = np.isnan(advice.view) & ~np.isnan(view)  # A dry cell amid water may be taken for more of it.
    np.testing.assert_allclose(advice.view[~shore], view[~shore], atol=0.05)
    assert shore.sum() <= 1
    assert np.nanmax(np.abs(view)) > 0.15
    move = agent.scores(view[None], np.array([bearing]), np.zeros(1)).argmax()
    assert advice.bearing % (2 * np.pi) == pytest.approx(BEARINGS[move])


def test_a_cell_is_the_mean_of_its_area():
    advice = look_round(lambda x, y: 0.1 * ((x > 0.95) & (np.abs(y) < 0.75)) * (x < 1.5))
    assert advice.view[2] == pytest.approx([0, 0, 0, 0, -0.1 * 0.6 / 0.5], abs=0.025)


def test_holes_are_neither_near_nor_free():
    for nothing in (np.nan, 0):
        pond = np.full((96, 128), nothing, np.float32)
        pond[:4] = 7  # The trees beyond it.
        advice = look(Depth(pond))
        assert np.isnan(advice.view).sum() == 24 and advice.bearing is None
        assert at(advice, 0.9) == BLOCKED and not (advice.patch.centres(advice.patch.cells == FREE)[:, 0] > 0.3).any()
    speckled = np.where(np.random.default_rng(0).random(FLAT.metres.shape) < 0.05, 0, FLAT.metres)
    advice = look(Depth(speckled))
    assert advice.view[2, 3:] == pytest.approx(0, abs=0.02) and BLOCKED not in advice.patch.cells


def test_level_ground_is_free_where_it_is_seen_and_the_blind_edge_of_a_stereo_camera_is_no_pond():
    metres = FLAT.metres.copy()
    metres[:, :14] = np.nan
    advice = look(Depth(metres))
    assert (at(advice, 1), at(advice, 1, 1), at(advice, -1), advice.bearing) == (FREE, UNKNOWN, UNKNOWN, 0)
    assert advice.patch.cells.max() == FREE


@pytest.mark.parametrize(
    ("height", "wet", "refused"),
    [
        (ramp(10), None, False),
        (ramp(-5), None, False),
        (ramp(22), None, True),
        (ramp(-30), None, True),
        (ditch, None, True),
        (level, lambda x, y: x > 0.9, True),
    ],
)
def test_slopes_drops_and_water_are_refused_and_gentle_ground_is_not(height, wet, refused):
    advice = look(depth_of(height, wet=wet))
    assert (at(advice, 1.2) == BLOCKED, BLOCKED in advice.patch.cells, at(advice, 0.65)) == (refused, refused, FREE)


def test_slopes_are_against_gravity_and_the_limit_is_the_agents_own():
    def on_a_slope(degrees, made):
        pitch = -np.radians(degrees)
        return at(look(FLAT, made, rotation=about([0, pitch, 0])), 1.0) == BLOCKED

    assert not on_a_slope(10, adviser()) and on_a_slope(20, adviser())
    stronger = Adviser(
        Robot(), load_agent().model_copy(update={"chassis": Chassis(climb_deg=30, drop_deg=38)}), 0.5, 0.4
    )
    stronger.has_depth = True
    assert not on_a_slope(20, stronger)
    with pytest.raises(ModelError, match="evolve it for more"):
        Adviser(Robot(), load_agent().model_copy(update={"genes": (-1.0,) * len(load_agent().genes)}), 0.5, 0.4)


def test_the_moves_that_the_ground_puts_the_agent_off_get_a_cost():
    advice = look_round(level, lambda x, y: (x > 0.8) & (y > -0.3), Goal(5, 0))
    assert advice.bearing == pytest.approx(-np.pi / 4) and (at(advice, 0.45), at(advice, 0.5, -0.5)) == (PASSED_OVER, 0)


def test_a_hazard_is_remembered_out_of_view_until_the_odometry_jumps():
    made = adviser()
    look(depth_of(ditch), made)
    for number, yaw in enumerate((0.8, np.pi / 2)):
        advice = look(FLAT, made, Odometry(0, 0, yaw), 1.1 + number / 10)
    assert at(advice, 0, -1.2) == BLOCKED
    assert BLOCKED not in look(FLAT, made, Odometry(0, 5, np.pi / 2), 1.3).patch.cells


def test_ground_nearer_than_the_cameras_least_range_is_no_pond():
    far_sighted = Depth(np.where(FLAT.metres < 0.7, np.nan, FLAT.metres))
    assert BLOCKED in look(far_sighted).patch.cells
    assert BLOCKED not in look(far_sighted, ContourSettings(min_range=0.75).load(Robot())).patch.cells


def test_grass_at_the_lens_is_no_bank():
    metres = FLAT.metres.copy()
    for column in range(40, 90, 9):
        metres[30:, column : column + 4] = 0.2
    assert look(Depth(metres)).patch.cells.max() == FREE


def test_a_camera_that_faces_no_near_ground_says_so():
    assert not look(FLAT, adviser(Robot.parse({"camera": {"pitch_deg": -20}}, ""))).patch.cells.size


@pytest.mark.parametrize("encoding", ["16UC1", "32FC1"])
@pytest.mark.parametrize("codec", [None, "png", "rvl"])
def test_every_encoding_gives_the_same_view(encoding, codec):
    depth = depth_of(ramp(12, 0.5))
    pixels = millimetres(depth) if encoding == "16UC1" else depth.metres
    metres = decode_depth(compressed(*packed(depth, encoding, codec)) if codec else raw(pixels, encoding, padding=4))
    np.testing.assert_allclose(metres, depth.metres, atol=0.004)
    np.testing.assert_allclose(look(Depth(metres)).view, look(depth).view, atol=0.005)


@pytest.mark.parametrize("codec", ["png", "rvl"])
def test_damaged_compressed_depth_is_an_error_of_that_frame(codec):
    named, data = packed(FLAT, codec=codec)
    eight_bits = cv2.imencode(".png", np.ones((4, 4), np.uint8))[1].tobytes()
    for broken in (b"", data[:12], data[:20], data[: len(data) // 2], data[:20] + b"\xff" * 99, eight_bits):
        with pytest.raises(FrameError):
            decode_depth(compressed(named, broken))


def test_a_real_depth_image_gives_the_same_input_raw_and_compressed(data):
    """The bags hold no mount, so this is one that puts most of the image on the ground."""
    robot, found = Robot.parse({"camera": {"height": 1.2, "pitch_deg": 70, "fov_deg": 90}}, ""), []
    for name in ("raw", "compressedDepth", "compressed"):
        with closing(Bag(data / f"bags/ros-utils/{name}.bag")) as bag:
            (image,) = bag.messages([topic for topic in bag.topics if "/depth/" in topic])
        found.append((metres := decode_depth(image.data), look(Depth(metres), adviser(robot)).view))
    assert np.isfinite(found[0][1]).sum() > 5 and np.isnan(found[0][0]).any()
    for metres, view in found[1:]:
        np.testing.assert_array_equal(metres, found[0][0])
        np.testing.assert_array_equal(view, found[0][1])


@pytest.mark.parametrize(("height", "refused"), [(level, False), (ramp(25), True)])
def test_a_stereo_pair_is_rectified_and_gives_the_depth_cameras_view(height, refused):
    (left, right), infos = stereo_pair(height, turn=0.03, distortion=-0.1)
    stereo = Stereo()
    stereo.add("left", left, 0.5, "left")
    with pytest.raises(FrameError, match="camera_info"):
        stereo.add("right", right, 0.5, "right")
    stereo.eyes = {
        side: read_eye(message("sensor_msgs/CameraInfo", **i)) for side, i in zip(stereo.eyes, infos, strict=True)
    }
    assert stereo.add("right", right, 0.9, "right") is stereo.add("right", right, 1.01, "right") is None
    stamp, depth = stereo.add("left", left, 1.0, "left")
    advice = look(depth)
    assert (stamp, depth.frame_id, at(advice, 1.2, -0.1) == BLOCKED, at(advice, 0.7)) == (1.0, "left", refused, FREE)
    assert advice.view[2, 4] == pytest.approx(look(depth_of(height)).view[2, 4], abs=0.03)

    stereo.eyes["right"] = replace(stereo.eyes["right"], baseline=0)
    stereo.add("left", left, 2.0, "left")
    with pytest.raises(FrameError, match="baseline"):
        stereo.add("right", right, 2.0, "right")


def test_a_covered_depth_camera_sees_no_ground():
    assert look(FLAT).patch.cells.size
    for reading in (0.1, np.nan):
        assert not look(replace(FLAT, metres=np.full_like(FLAT.metres, reading))).patch.cells.size
