import cv2
import numpy as np
import pytest
from orchards import FIRST, LAST, hedges, lane_y, lanes_crossed
from scipy.spatial import KDTree
from sklearn.cluster import DBSCAN

from forestnav_ros.errors import ModelError
from forestnav_ros.resources import resource
from forestnav_ros.robot import Robot
from forestnav_ros.rows.clusters import dbscan
from forestnav_ros.rows.fields import make_field, make_wood
from forestnav_ros.rows.ground import Ground
from forestnav_ros.rows.lanes import FILLED_IN, find_lanes
from forestnav_ros.rows.lines import look_up, resampled
from forestnav_ros.rows.network import Prediction, suppress
from forestnav_ros.rows.row_map import RowMap, grid_transform
from forestnav_ros.rows.search import search
from forestnav_ros.rows.settings import RowSettings
from forestnav_ros.rows.survey import NoRowsError
from forestnav_ros.rows.tour import Status
from forestnav_ros.training.rows_scores import score_plans

SEEDS = range(700_000, 700_003)
PLAIN = {"trees": False, "gaps": False, "clutter": False, "blocks": 1, "curved": False}


@pytest.fixture(scope="module")
def planner():
    return RowSettings().load(Robot())


def scaled(crop, metres=0.1):
    return RowMap(crop, transform=grid_transform(len(crop), metres))


def statuses(plan):
    return {visit.number: visit.status for visit in plan.visits if visit.status is not Status.DRIVEN}


def angles(plan):
    return [2 * round(angle / 2) % 180 for angle in plan.angles_deg]


def least_room(plan, crop):
    return KDTree(np.argwhere(crop)[:, ::-1]).query(resampled(plan.path, 0.2))[0].min()


def clearance_of(plan, crop, metres):
    """To the nearest edge or corner of a pixel."""
    points, pixels = resampled(plan.path, 0.05), np.argwhere(crop)[:, ::-1]
    near = pixels[KDTree(pixels).query(points, 8)[1]]
    return np.linalg.norm(np.maximum(np.abs(near - points[:, None]) - 0.5, 0) * metres, axis=2).min()


def trunks():
    crop = np.zeros((340, 540), np.uint8)
    for x in range(70, 471, 20):
        for y in range(70, 271, 40):
            cv2.circle(crop, (x, y), 2, 1, cv2.FILLED)
    return crop


def test_the_generator_gives_the_papers_fields_and_few_rows():
    counts = [len(make_field(np.random.default_rng(seed), **PLAIN).rows) for seed in range(700_000, 700_020)]
    assert min(counts) <= 8 and max(counts) <= 50 and np.mean(np.array(counts) >= 20) > 0.6


def test_the_lanes_are_driven_a_b_b_a_down_their_middles(planner):
    plan = planner(RowMap(hedges()))
    there_and_back = [(FIRST + 1.5, LAST - 2.5)[:: 1 if lane % 2 else -1] for lane in range(1, 6)]
    expected = [(x, lane_y(lane)) for lane, ends in enumerate(there_and_back, 1) for x in ends]
    assert plan.waypoints == pytest.approx(np.array(expected), abs=1.5)
    assert lanes_crossed(plan.path) == [1, 2, 3, 4, 5] and plan.confidences.min() > 0.5
    assert least_room(plan, hedges()) > 5 and angles(plan) == [0]


def test_it_begins_where_it_is_told(planner):
    plan = planner(RowMap(hedges()), np.array([230, 170]))
    assert lanes_crossed(plan.path) == [5, 4, 3, 2, 1] and plan.path[0, 0] > 190


@pytest.mark.parametrize("kind", [{}, {"curved": True}, {"gaps": True}, {"trees": True}, {"blocks": 2}, {"rows": 2}])
def test_generated_fields_are_covered(planner, kind):
    fields = [make_field(np.random.default_rng(seed), 400, pitch=16, **PLAIN | kind) for seed in SEEDS]
    scores = score_plans(planner, fields)
    assert scores["ap4"] > 0.85 and scores["coverage"] > 0.85 and scores["clear"] == 1 and scores["length"] < 1.5


@pytest.mark.parametrize("zoom", [0.375, 7])
def test_the_scale_of_the_mask_does_not_matter(planner, zoom):
    crop = cv2.resize(hedges() * np.uint8(255), None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA) > 127
    plan = planner(RowMap(crop))
    assert lanes_crossed((plan.path + 0.5) / zoom - 0.5) == [1, 2, 3, 4, 5]
    assert not look_up(crop, resampled(plan.path, 0.1)).any()


def test_each_block_has_its_own_angle(planner):
    crop = np.hstack([np.pad(hedges(), ((0, 60), (0, 0))), hedges().T])
    plan = planner(RowMap(crop))
    assert sorted(angles(plan)) == [0, 90] and not statuses(plan)
    assert [visit.block for visit in plan.visits] == [1] * 5 + [2] * 5 and least_room(plan, crop) > 4


def test_a_gap_in_a_row_neither_ends_its_lanes_nor_is_driven_through(planner):
    crop = hedges()
    crop[70:74, 85:150] = False
    assert lanes_crossed((plan := planner(RowMap(crop))).path) == [1, 2, 3, 4, 5]
    assert len(plan.visits) == 5 and least_room(plan, hedges()) > 4


@pytest.mark.parametrize(("angle", "spacing", "lanes"), [(-1, 16, 5), (0, 20, 5), (90, 20, 8)])
def test_trees_on_a_grid_make_rows(angle, spacing, lanes):
    crop = np.zeros((180, 240), np.uint8)
    for x in range(40, 201, spacing):
        for y in range(40, 141, 20):
            cv2.circle(crop, (x, y), 4, 1, cv2.FILLED)
    plan = RowSettings(row_angle_deg=angle).load(Robot())(RowMap(crop > 0))
    assert len(plan.visits) == lanes and angles(plan) == [max(angle, 0)] and not statuses(plan)


def test_blocked_and_narrow_lanes_are_named_and_left_out(planner):
    crop = hedges()
    crop[56:72, 100:104] = True
    crop[90:94, FIRST:LAST] = crop[98:102, FIRST:LAST] = True
    plan = planner(scaled(crop))
    assert statuses(plan) == {2: Status.BLOCKED, 4: Status.TOO_NARROW} and lanes_crossed(plan.path) == [1, 3, 5]
    assert plan.troubles()[0][0] == "lane 2 is blocked" and plan.troubles()[0][1] == pytest.approx((101, 63.5), abs=3)


def test_an_obstacle_is_passed_only_by_a_rover_that_fits():
    crop = hedges()
    crop[58:64, 118:122] = True
    slim, wide = (RowSettings(margin=margin).load(Robot())(scaled(crop)) for margin in (0.05, 0.25))
    assert not statuses(slim) and least_room(slim, crop) >= 2.3
    assert statuses(wide) == {2: Status.BLOCKED} and least_room(wide, crop) >= 4.3


@pytest.mark.parametrize("metres", [1, 0.5, 0.25, 0.1, (0.1, 0.17)])
def test_the_clearance_is_kept_from_the_corners_of_cells_however_coarse(planner, metres):
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        crop = make_field(rng, 120, pitch=7 if np.min(metres) > 0.2 else 14, **PLAIN).crop
        crop |= rng.random(crop.shape) < 0.03 * np.min(metres)
        plan = planner(RowMap(crop, transform=np.eye(2, 3) * np.reshape(metres, (-1, 1))))
        assert clearance_of(plan, crop, metres) >= planner.clearance - 1e-6


@pytest.mark.parametrize("gate", [0, 40])
def test_a_fence_hides_no_trunks_and_is_kept_clear_of(planner, gate):
    crop = cv2.rectangle(trunks(), (58, 10), (529, 329), 1, 2) > 0
    crop[:20, 200 : 200 + gate] = False
    plan = planner(scaled(crop))
    assert len(plan.visits) == 5 and not statuses(plan) and not plan.notes()
    assert clearance_of(plan, crop, 0.1) >= planner.clearance


def test_rows_that_are_joined_to_a_fence_are_still_rows(planner):
    crop = cv2.rectangle(hedges().view(np.uint8), (10, 10), (229, 169), 1, 2) > 0
    crop[38:42, :FIRST] = crop[54:58, :FIRST] = True
    assert set(lanes_crossed(planner(scaled(crop)).path)) >= {1, 2, 3, 4, 5}


def test_a_wall_makes_dead_ends_and_a_pen_cuts_lanes_off(planner):
    crop = hedges()
    crop[38:122, LAST - 1 : LAST + 2] = True
    crop[38:58, FIRST - 2 : FIRST + 1] = True
    plan = planner(scaled(crop))
    assert statuses(plan) == {1: Status.CUT_OFF} | dict.fromkeys(range(2, 6), Status.DEAD_END)
    assert lanes_crossed(plan.path) == [2, 2, 3, 3, 4, 4, 5, 5] and least_room(plan, crop) >= 2.5
    assert not plan.notes()


def test_the_rover_leaves_the_map_only_if_its_edges_are_open(planner):
    crop = hedges()[:, FIRST:LAST]
    closed, opened = planner(RowMap(crop)), RowSettings(open_edges=True).load(Robot())(RowMap(crop))
    assert list(statuses(closed).values()) == [Status.CUT_OFF] * 4 and "open_edges" in closed.notes()[0]
    assert lanes_crossed(opened.path) == [1, 2, 3, 4, 5] and not opened.notes()
    assert "open_edges" in planner(RowMap(hedges()[:, FIRST:])).notes()[0]


@pytest.mark.parametrize(
    "crop",
    [
        np.zeros((50, 50), bool),
        np.ones((1, 1), bool),
        hedges(1),
        np.random.default_rng(0).random((200, 200)) < 0.3,
        *(make_wood(np.random.default_rng(seed), 300, 14).crop for seed in SEEDS),
    ],
)
def test_it_says_when_there_are_no_rows(planner, crop):
    with pytest.raises(NoRowsError, match="no rows"):
        planner(RowMap(crop))


def test_duplicate_waypoints_go_and_missed_ones_are_filled_in():
    rows = np.zeros((60, 140))
    rows[20:22, 20:120] = rows[36:38, 20:120] = 1
    waypoints, confidences = np.array([[20, 28], [23, 30], [70, 5.0]]), np.array([0.9, 0.6, 0.99])
    (lane,) = find_lanes(Prediction(waypoints, confidences, rows))
    lane = lane if lane.line[0, 0] < 70 else lane.reversed()
    assert lane.confidences == (0.9, FILLED_IN) and lane.line[-1] == pytest.approx((118.5, 28.5), abs=1)


def test_suppression_keeps_the_surest_of_near_points():
    assert suppress(np.array([[0, 0], [2, 0], [9, 0.0]]), np.array([0.5, 0.9, 0.3])) == [1, 2]


def test_the_clusters_are_dbscans():
    points = np.random.default_rng(0).random((200, 2))
    assert np.array_equal(dbscan(points, 0.06), DBSCAN(0.06, min_samples=1).fit_predict(points))


@pytest.mark.parametrize("clearance", [0, 1.3, 3])
def test_the_search_finds_a_way_just_when_there_is_one_and_keeps_clear(clearance):
    rng, found = np.random.default_rng(1), []
    for _ in range(25):
        closed = cv2.GaussianBlur(rng.normal(size=(90, 90)), (0, 0), 1 + 2 * clearance) > 0
        ground = Ground(np.pad(closed, 1, constant_values=True), clearance)
        regions = ground.regions([])
        ends = rng.choice(np.argwhere(regions > 0), 2)[:, ::-1].astype(float)
        way = search(ground.room, *ends, ground.needed, 6)
        found.append(way is not None)
        assert found[-1] == (len(set(look_up(regions, ends))) == 1)
        assert way is None or look_up(ground.room, resampled(way, 0.093)).min() >= ground.needed
    assert any(found) and not all(found)


def test_a_model_for_another_job_is_refused():
    with pytest.raises(ModelError, match="a rows model gives"):
        RowSettings(model=str(resource("models/road.tflite"))).load(Robot())
