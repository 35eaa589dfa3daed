import math

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import CAMERA, EVERYWHERE, band, mask

from forestnav_ros.road.branches import centre_ahead, find_branches, without_specks
from forestnav_ros.road.extractor import Road, free_ground
from forestnav_ros.road.ground import BLOCKED, FREE, UNKNOWN, see_ground
from forestnav_ros.robot import Robot
from forestnav_ros.vision.body import Body


@given(st.floats(-0.15, 0.15), st.floats(-8, 8), st.floats(0.3, 0.8))
def test_offset_and_heading_in_metres_even_where_the_road_runs_off_the_picture(offset, degrees, width):
    road = mask(lambda x, y: band(x, y, offset, math.radians(degrees), width))
    (branch,) = find_branches(road, EVERYWHERE, CAMERA)
    assert branch.offset == pytest.approx(offset, abs=0.03)
    assert math.degrees(branch.heading) == pytest.approx(degrees, abs=1.2)


def test_a_doubtful_patch_is_free_alone_and_solid_beside_an_obstacle():
    logits = np.full((80, 112), 5.0, np.float32)
    logits[40:50, :20], logits[40:50, 20:28], logits[40:50, 80:88] = -5, 0, 0
    assert free_ground(logits)[45, [10, 24, 50, 84]].tolist() == [False, False, True, True]


def test_left_is_positive_in_pixels_and_in_metres():
    road = mask(lambda x, y: band(x, y, 0.05, 0.0, 0.3))
    found = Road((640, 480), road - 0.5, EVERYWHERE, centre_ahead(road), find_branches(road, EVERYWHERE, CAMERA))
    measures, (expected, _) = found.measures(), CAMERA.to_pixels(np.array([[0.85, 0.05]]))[0]
    assert measures["road_centre"] == pytest.approx(expected, abs=0.01)
    assert measures["offset_px"] == pytest.approx(640 * (0.5 - expected), abs=6)
    assert measures["offset_m"] == pytest.approx(0.05, abs=0.01)
    assert measures["image_heading_deg"] < 0  # In the picture, a road on the left runs toward the middle.


@pytest.mark.parametrize(
    "taken_out",
    [
        lambda x, y: band(x, y, 0.03, width=0.15),
        lambda x, y: band(x, y, 0.03, width=0.15) & (x > 0.9),
        lambda x, y: band(x, y, 0.03, width=0.15) & (x < 1.2),
        lambda x, y: np.hypot(x - 0.9, y - 0.06) < 0.1,
    ],
    ids=["grass strip", "strip that starts", "strip that ends", "puddle"],
)
def test_ruts_are_one_road(taken_out):
    road = mask(lambda x, y: band(x, y, 0.03) & ~taken_out(x, y))
    (branch,) = find_branches(road, EVERYWHERE, CAMERA)
    assert (branch.offset, branch.heading) == pytest.approx((0.03, 0), abs=0.02)
    assert centre_ahead(road) == centre_ahead(mask(lambda x, y: band(x, y, 0.03)))


@pytest.mark.parametrize("degrees", [(15, -15), (0, -22), (20, 0, -20)])
@pytest.mark.parametrize("trees_between", [False, True])
def test_each_branch_of_a_fork(degrees, trees_between):
    def fork(x, y):
        branches = [band(x - 0.6, y, 0, math.radians(angle), 0.14) & (x > 0.6) for angle in degrees]
        return np.any([band(x, y, width=0.14) & (x <= 0.6), *branches], axis=0)

    road = mask(fork)
    branches = find_branches(road, road if trees_between else EVERYWHERE, CAMERA)
    assert [math.degrees(branch.heading) for branch in branches] == pytest.approx(degrees, abs=4)
    for branch in branches:
        assert branch.line[0] == pytest.approx(branches[0].line[0], abs=0.02)


@pytest.mark.parametrize("side", [1, -1])
def test_a_side_road_that_leaves_the_picture(side):
    road = mask(lambda x, y: band(x, y, width=0.2) | (band(x - 0.9, y, 0, side * 1.2, 0.3) & (y * side > 0)))
    branches = find_branches(road, EVERYWHERE, CAMERA)
    assert len(branches) == 2
    turning, straight = branches[::side]
    assert np.abs(straight.line[:, 1]).max() < 0.04 and turning.line[-1, 1] * side > 0.15


def test_a_patch_beside_the_road_is_no_branch():
    road = mask(lambda x, y: band(x, y, width=0.2) | (np.hypot(x - 1.1, y - 0.28) < 0.09))
    assert len(find_branches(road, road, CAMERA)) == 1


def test_no_road_and_specks():
    speck = np.zeros_like(EVERYWHERE)
    speck[59:62, 3:6] = True
    assert centre_ahead(without_specks(speck)) is None
    assert find_branches(without_specks(speck), EVERYWHERE, CAMERA) == []


@given(st.integers(0, 10_000), st.integers(2, 30))
def test_any_mask_gives_finite_lines_and_a_sound_patch(seed, cells):
    road = cv2.resize(np.random.default_rng(seed).standard_normal((cells, cells)), EVERYWHERE.shape[::-1]) > 0
    for branch in find_branches(without_specks(road), road, CAMERA):
        assert np.isfinite([*branch.line.ravel(), branch.offset, branch.heading]).all()
    assert set(np.unique(see_ground(road, CAMERA).cells)) <= {UNKNOWN, FREE, BLOCKED}


def test_a_trunk_blocks_its_foot_and_hides_what_is_behind():
    free, ((u, v),) = EVERYWHERE.copy(), CAMERA.to_pixels(np.array([[1.0, 0.1]])) * EVERYWHERE.shape[::-1]
    free[: round(v), round(u) - 8 : round(u) + 8] = False
    patch = see_ground(free, CAMERA)

    def cell(x, y):
        return patch.cells[tuple(((np.array([x, y]) - patch.origin) // patch.resolution).astype(int)[::-1])]

    assert patch.centres(patch.cells == BLOCKED).mean(axis=0) == pytest.approx((1.0, 0.1), abs=0.04)
    assert (cell(0.8, 0.08), cell(1.4, -0.2)) == (FREE, FREE)
    assert (cell(1.4, 0.14), cell(0.3, 0), cell(0.8, 0.6), cell(-0.5, 0)) == (UNKNOWN,) * 4


def test_the_patch_scales_with_a_high_camera():
    camera = Body(Robot.parse({"camera": {"height": 1.6}}, "")).camera("", (640, 480))
    patch = see_ground(mask(lambda x, y: x < 8, camera), camera)
    assert patch.centres(patch.cells == BLOCKED)[:, 0] == pytest.approx(8, abs=0.5)
    assert patch.cells.size < 10_000
