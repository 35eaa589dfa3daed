"""The waypoint manager in a closed loop."""

import cmath
import math
from itertools import pairwise

import numpy as np
import pytest
from gps_rover import FRAME, Rover, degrees, imu, manage, route, stand_at

from forestnav_ros.errors import RouteError
from forestnav_ros.pilot.readings import Goal, Odometry
from forestnav_ros.robot import Orientation, Robot
from forestnav_ros.route.manager import HOME, WaypointManager
from forestnav_ros.route.progress import Stage
from forestnav_ros.route.readings import NO_FIX, Fix, FusedFix, FusedHeading
from forestnav_ros.route.route import Point, Route
from forestnav_ros.route.settings import RouteSettings
from forestnav_ros.route.state_file import StateFile
from forestnav_ros.vision.body import Imu
from forestnav_ros.vision.rotations import from_degrees
from forestnav_ros.vision.transforms import Transform

STAND = Goal(0, 0)
SENSORS = {
    "compass": ({}, {}, 1.05),
    "gyro": ({"compass": False}, {}, 1.2),
    "wheels alone": ({}, {"has_imu": False}, 1.25),
    "yaw that is not absolute": ({}, {"compass_error": 2.0}, 1.3),
    "scattered fixes": ({}, {"drift_sigma": 0.3, "scatter": 1.0}, 1.05),
}


@pytest.mark.parametrize("sensors", SENSORS)
@pytest.mark.parametrize("seed", range(3))
def test_a_round_trip(sensors, seed):
    settings, faults, detour = SENSORS[sensors]
    rover = Rover(manage([0, 20, 20 + 15j], round_trip=True, **settings), seed, **faults).drive()
    assert rover.manager.progress.state is Stage.FINISHED and rover.goals[-1] == STAND
    assert max(rover.nearest(20), rover.nearest(20 + 15j), abs(rover.place)) < 4
    assert rover.distance < 70 * detour


def test_a_round_trip_ends_where_the_rover_started():
    rover = Rover(manage([20], round_trip=True), place=-10j, drift_sigma=0).drive()
    assert rover.nearest(20) < 1.5 and abs(rover.place + 10j) < 1.5 and rover.manager.progress.target == HOME


def test_the_goal_is_the_next_waypoint_itself():
    goal = stand_at(manage([0, 120j]), 0j)
    assert (goal.x, goal.y, goal.uncertainty) == pytest.approx((0, 120, 1), abs=0.2)


def test_the_imu_mount_and_the_declination():
    turned = manage([0, 50], Robot(imu=Orientation(yaw_deg=90)))
    assert stand_at(turned, 0j, yaw=math.pi / 2).bearing == pytest.approx(0, abs=1e-3)
    assert stand_at(manage([0, 50], declination_deg=10), 0j).bearing == pytest.approx(math.radians(10), abs=1e-3)
    manager, mount = manage([0, 50]), np.eye(4)
    mount[:3, :3] = from_degrees(180, 0, 30)
    manager.feed(Transform("base_link", "imu_link", mount), 0)
    manager.feed(Imu("imu_link", mount[:3, :3], np.zeros(3), np.zeros(3)), 0)
    manager.feed(Fix(*degrees(0j), 1), 0)
    assert manager.goal(0).bearing == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize("bad", [NO_FIX, Fix(0, 0, 1), Fix(math.nan, math.nan, 1), Fix(50.9, -1.4, math.nan)])
def test_no_fix_is_never_an_origin_or_an_arrival(bad):
    manager = manage([0, 20])
    manager.feed(bad, 0)
    assert manager.goal(0) is None and manager.position is None and "GPS fix" in manager.progress.reason
    before = stand_at(manager, 0j)
    for now in range(1, 10):
        for reading in (bad, imu(0), Odometry(5, 5, 0)):
            manager.feed(reading, now)
        assert manager.goal(now).x == pytest.approx(before.x) and not manager.done


@pytest.mark.parametrize(
    ("start", "end", "metres"),
    [((48, 11.9999), (48, 12.0001), 14.9), ((-1e-4, 9), (1e-4, 9), 22.1), ((0, 179.9999), (0, -179.9999), 22.3)],
)
def test_no_seam_at_a_zone_edge_the_equator_or_the_date_line(start, end, metres):
    manager = WaypointManager(Robot(), RouteSettings(), Route(((Point(*start), Point(*end)),)))
    for reading in (imu(0), Fix(*start, 1)):
        manager.feed(reading, 0)
    goal = manager.goal(0)
    assert math.hypot(goal.x, goal.y) == pytest.approx(metres, abs=0.1)


def test_degrees_to_metres_and_back():
    east, north = np.array([0, 3, -20_000.0]), np.array([0, -4, 15_000.0])
    assert np.allclose(FRAME.to_metres(*FRAME.to_degrees(east, north)), (east, north), atol=0.01)


def test_wild_fixes_are_ignored_and_a_real_jump_is_believed():
    rover = Rover(manage([0, 200], corridor=50), dropouts=False).drive(20)
    rover.gps_error = 40j
    assert rover.drive(3).error < 3
    rover.gps_error = 0j
    assert rover.drive(5).error < 3
    rover.place += 20j
    assert rover.drive(7).error < 3 and rover.heading_error < 10


def test_a_wild_first_fix_is_not_home():
    rover = Rover(manage([0, 20], round_trip=True), gps_error=60j, yaw=0).drive(1)
    rover.gps_error = 0j
    assert rover.drive().manager.done and abs(rover.place) < 4


@pytest.mark.parametrize("has_imu", [True, False])
@pytest.mark.parametrize("jump", [-900.0, 1e9])
def test_odometry_resets_and_clock_jumps(has_imu, jump):
    rover = Rover(manage([0, 60j]), has_imu=has_imu).drive(32)
    rover.odometry, rover.clock = (0j, 0.0), rover.clock + jump
    assert rover.drive(2).error < 3 and rover.heading_error < 20 and rover.goals[-1].uncertainty < 2.5
    assert rover.drive().manager.done and rover.nearest(60j) < 4


def test_a_passing_disturbance_of_the_compass():
    rover = Rover(manage([0, 100])).drive(20)
    rover.compass_error += 1
    assert rover.drive(10).heading_error < 10
    rover.compass_error -= 1
    assert rover.drive(2).heading_error < 10


def test_a_long_dropout_ends_in_a_wait_that_clears():
    rover = Rover(manage([0, 300], corridor=5)).drive(10)
    rover.has_gps = False
    assert "too uncertain" in rover.drive(100).manager.progress.reason and rover.place.real < 40
    rover.has_gps = True
    assert rover.drive(15).manager.progress.state is Stage.FOLLOWING


def test_the_search_for_a_heading_is_bounded():
    rover = Rover(manage([0, 100], corridor=50), has_imu=False).drive(0.4)
    assert rover.manager.progress.state is Stage.FINDING_HEADING
    rover.has_gps = False
    assert "no heading" in rover.drive(60).manager.progress.reason and rover.distance < 16


def test_gps_alone_gives_no_heading():
    manager = manage([0, 20])
    manager.feed(Fix(*degrees(0j), 1), 0)
    goal = manager.goal(0)
    assert (goal.x, goal.y) == (0, 0) and "odometry or a compass" in manager.progress.reason


def test_steps_and_lifts_of_the_pushed_platform():
    rover = Rover(manage([0, 25], round_trip=True), yaw=0)
    for cycle in range(1, 200):
        for _ in range(19):
            rover.sense()
            goal = rover.manager.goal(rover.clock)
            rover.move(0, 0)
        if rover.manager.done:
            break
        rover.sense()
        rover.move(*((0, goal.bearing) if cycle % 10 == 0 else (0.5, 0)))
        rover.place += cmath.rect(cycle % 23 == 0, rover.yaw)
    assert rover.manager.done and max(rover.nearest(25), abs(rover.place)) < 4


def test_robot_localization_wins_while_it_speaks():
    manager, turn = manage([0, 50j]), cmath.rect(1, 0.7)
    for step in range(40):
        now, place = step / 10, 2 + 0.1j * step
        in_map = (place - 7) / turn
        manager.feed(FusedHeading(in_map.real, in_map.imag, math.pi / 2 - 0.7), now)
        manager.feed(FusedFix(Fix(*degrees(place), 0.5)), now)
        goal = stand_at(manager, 0j, now)
    assert (goal.x, goal.y, goal.uncertainty) == pytest.approx((46.1, 2, 0.5), abs=0.05)
    goal = stand_at(manager, 0j, 6.0)
    assert (goal.x, goal.y) == pytest.approx((0, 50), abs=0.1)


@pytest.mark.parametrize(("radius", "missed"), [(2.0, ()), (4.5, (1,))])
def test_a_waypoint_in_a_bush_is_not_orbited(radius, missed):
    rover = Rover(manage([0, 20, 20 + 20j]), drift_sigma=0, bush=(20, radius)).drive()
    assert rover.manager.done and rover.manager.progress.missed == missed
    assert rover.distance < (80 if missed else 47)


def test_a_noisy_recording_is_followed_smoothly():
    noise = np.random.default_rng(0).normal(0, 0.7, (220, 2)) @ (1, 1j)
    along = np.concatenate([np.linspace(0, 30, 60), np.full(100, 30), np.linspace(30, 60, 60)])
    rover = Rover(manage(along + noise), yaw=0, drift_sigma=0).drive()
    assert rover.manager.done and rover.distance < 62
    assert np.percentile([abs(goal.bearing) for goal in rover.goals], 95) < math.radians(10)


@pytest.mark.parametrize(
    "places",
    [
        [8j - 8j * cmath.rect(1, step / 8) for step in range(51)],
        [*range(30), *(step + 0.5j for step in range(30, -1, -1))],
        [complex(20 * math.sin(step / 20), 8 * math.sin(step / 10)) for step in range(126)],
    ],
    ids=["loop", "out and back", "figure of eight"],
)
def test_a_recording_is_not_cut_short(places):
    rover = Rover(manage(places), yaw=0, drift_sigma=0).drive()
    assert rover.manager.done and max(map(rover.nearest, places[::2])) < 2.5


def test_a_winding_trail_between_two_waypoints():
    def trail(place):
        return math.atan(
            0.55 * math.cos(place.real * math.pi / 40) + 7 * math.sin(place.real * math.pi / 40) - place.imag
        )

    rover = Rover(manage([0, 120]), yaw=0.5).drive(road=trail)
    assert rover.manager.done and rover.nearest(120) < 4 and rover.nearest(20 + 7j) < 0.5


def test_a_road_that_leads_out_of_the_corridor_is_left_once():
    rover = Rover(manage([0, 100]), yaw=0.3)
    turning_back = []
    while not rover.manager.done and rover.steps < 3000:
        rover.drive(1, road=lambda place: 0.3 if abs((place * cmath.rect(1, -0.3)).imag) < 1 else None)
        turning_back.append("edge" in rover.manager.progress.reason)
    assert rover.manager.done and max(place.imag for place in rover.track) < 12
    assert sum(a != b for a, b in pairwise(turning_back)) == 2


def test_well_outside_the_corridor_it_stops_until_told():
    rover = Rover(manage([0, 60]), dropouts=False).drive(20)
    rover.place += 30j
    assert "outside the route's corridor" in rover.drive(10).manager.progress.reason
    assert (rover.goals[-1].x, rover.goals[-1].y) == (0, 0)
    rover.manager.resume()
    assert rover.drive().manager.done


def test_pause_and_skip():
    manager = manage([0, 30, 30j, -30])
    assert manager.skip() and manager.return_home()
    rover = Rover(manager).drive(5)
    manager.pause()
    assert rover.drive(1).goals[-1] == STAND and manager.progress.state is Stage.PAUSED
    assert manager.skip() is None and manager.progress.target == 2
    manager.resume()
    assert rover.drive().manager.progress.missed == (1,) and rover.nearest(30) > 20 and rover.nearest(30j) < 4
    assert manager.skip() == "the route is finished"


@pytest.mark.parametrize("seconds", [1, 10, 100])
def test_home_is_reached_by_the_way_that_it_came(seconds):
    rover = Rover(manage([0, 30, 30 + 30j]), drift_sigma=0.3).drive(seconds)
    out, rover.track = rover.track, [rover.place]
    rover.manager.return_home()
    assert rover.drive().manager.progress.reason == "home again" and abs(rover.place) < 2.5
    assert max(min(abs(place - passed) for passed in out) for place in rover.track[::10]) < 2.5


def restarted(rover, tmp_path, age=5.0, places=(5, 30, 30 + 30j), round_trip=True):
    file = StateFile(tmp_path / "new/state.json")
    file.write(rover.manager.save(), 1e9)
    rover.manager, rover.track = manage(places, round_trip=round_trip), [rover.place]
    rover.manager.restore(file.read(), 1e9 + age)
    return rover.drive(1).manager.progress


@pytest.fixture
def under_way():
    return Rover(manage([5, 30, 30 + 30j], round_trip=True), place=-5 + 0j, drift_sigma=0.3, dropouts=False).drive(100)


@pytest.mark.parametrize("returning", [False, True])
def test_a_restart_resumes_and_keeps_home(under_way, tmp_path, returning):
    if returning:
        under_way.manager.return_home()
    assert restarted(under_way.drive(10), tmp_path).target == (HOME if returning else 2)
    assert under_way.drive().manager.done and abs(under_way.place + 5) < 2.5
    assert (under_way.nearest(30 + 30j) > 10) == returning


@pytest.mark.parametrize("change", [{"places": (5, 30, 31 + 30j)}, {"round_trip": False}])
def test_another_route_starts_afresh(under_way, tmp_path, change):
    assert restarted(under_way, tmp_path, **change).target == 0


def test_a_finished_route_starts_afresh(under_way, tmp_path):
    assert restarted(under_way.drive(), tmp_path).target == 0


@pytest.mark.parametrize(("age", "moved", "words"), [(1e5, 0, "is old"), (-1e5, 0, "is old"), (5, 40, "been moved")])
def test_doubtful_progress_waits_for_a_person(under_way, tmp_path, age, moved, words):
    under_way.place += moved
    assert words in restarted(under_way, tmp_path, age).reason and under_way.goals[-1] == STAND
    assert restarted(under_way, tmp_path).state is Stage.PAUSED
    under_way.manager.resume()
    assert under_way.drive(1).manager.progress.target == 2
    under_way.manager.restart()
    assert under_way.drive(1).manager.progress.target == 0


def test_a_rover_that_was_carried_home_starts_afresh(under_way, tmp_path):
    under_way.place = -5 + 0j
    progress = restarted(under_way, tmp_path)
    assert (progress.state, progress.target) == (Stage.FOLLOWING, 0)


def test_a_state_file_that_cannot_be_used(under_way, tmp_path):
    good = under_way.manager.save().model_dump_json()
    for content in ("", good[:-9], "[" * 9999, good.replace('"version":1', '"version":2')):
        (tmp_path / "state").write_text(content)
        file = StateFile(tmp_path / "state")
        assert file.read() is None and "starts afresh" in file.problem
    file = StateFile(tmp_path / "state/below")
    file.write(under_way.manager.save(), 0)
    assert "not being saved" in file.problem


def test_gaps_are_never_driven_unasked():
    apart = route([0, 20], [50, 70])
    with pytest.raises(RouteError, match="track 2 begins 30 m from the end of track 1"):
        WaypointManager(Robot(), RouteSettings(), apart)
    with pytest.raises(RouteError, match="has only 2"):
        WaypointManager(Robot(), RouteSettings(track=3), apart)
    for tracks, settings, target, metres in (
        (apart, {"track": 2}, 2, 20),
        (apart, {"join_tracks": True}, 0, 70),
        (route([0, 20], [22, 70]), {}, 0, 70),
    ):
        progress = WaypointManager(Robot(), RouteSettings(**settings), tracks).progress
        assert (progress.target, round(progress.metres_left)) == (target, metres)


def test_far_away_points_are_named():
    with pytest.raises(RouteError, match=r"point 3 .* 5\.0 km from point 2"):
        manage([0, 20, 5020])
    for fix, words in ((Fix(FRAME.lon, FRAME.lat, 1), "look swapped"), (Fix(*degrees(3000j), 1), "3.0 km from the")):
        manager = manage([0, 20])
        manager.feed(fix, 0)
        assert manager.goal(0) is None and words in manager.progress.reason and "point 1" in manager.progress.reason


def test_the_stack_steers_by_the_route(frames):
    from forestnav_ros.parameters import Parameters
    from forestnav_ros.stack import Stack

    Stack(Robot(), Parameters()).feed(Fix(*degrees(0j), 1), 0)
    stack = Stack(Robot(), Parameters(), route=route([0, 20j]))
    stack.pilot.arm()
    assert "no goal yet" in stack.step(frames[0], 0).decision.reason
    for reading in (imu(0), Fix(*degrees(0j), 1)):
        stack.feed(reading, 0.1)
    stack.step(frames[1], 0.1)
    assert stack.pilot.inputs.goal.value.y == pytest.approx(20, abs=0.1)
