import math
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rover import STEP, Rover

from forestnav_ros.pilot.readings import Goal, Joystick, Odometry, SpeedLimit, State, TerrainCost
from forestnav_ros.pilot.track import Track
from forestnav_ros.road.ground import BLOCKED, Patch

AHEAD = np.linspace(0.6, 3, 20)


def road_at(y, slopes=(0,)):
    return lambda rover: [np.column_stack([rover.pose.x + AHEAD, y + k * (rover.pose.x + AHEAD)]) for k in slopes]


def goal_at(x, y):
    return lambda rover: [Goal(*rover.pose.to_base(np.array([x, y])))]


def side_changes(decisions):
    return len(list(groupby(np.sign([d.turn_rate for d in decisions if abs(d.turn_rate) > 0.02])))) - 1


def test_it_settles_on_the_road_centre():
    rover = Rover()
    rover.run(15, road=road_at(0.4))
    assert (rover.pose.y, rover.pose.yaw, rover.last.speed) == pytest.approx((0.4, 0, 0.5), abs=0.02)
    assert (rover.last.state, rover.last.reason) == (State.FOLLOW_ROAD, "following the road")
    assert max(pose.y for pose in rover.poses) < 0.46


@pytest.mark.parametrize("side", [1, -1])
def test_at_a_fork_it_takes_the_branch_toward_the_goal(side):
    rover = Rover()
    rover.run(6, road=road_at(0, (0.3, -0.3)), also=goal_at(20, side * 12))
    assert rover.pose.y * side > 0.4


def test_it_leaves_a_road_that_leads_away_and_reaches_the_goal():
    rover = Rover()
    assert rover.run(0.1, road=road_at(0), also=goal_at(-3, 2))[-1].action == "WAYPOINT"
    rover.run(12, also=goal_at(-3, 2))
    assert math.hypot(rover.pose.x + 3, rover.pose.y - 2) < 0.3
    assert (rover.last.reason, rover.moving) == ("at the goal", False)


def test_avoiding_outranks_the_road():
    decision = Rover().run(1, "TR", road=road_at(0.4))[-1]
    assert (decision.state, decision.action) == (State.AVOID, "TR")
    assert decision.turn_rate < 0 < decision.speed <= 0.25


@pytest.mark.parametrize("y", [-0.1, 0, 0.05])
def test_it_passes_a_trunk_on_the_road_after_losing_sight_of_it(y):
    rover = Rover(trunks=[(2, y, 0.1)])
    rover.run(14, road=road_at(0))
    assert not rover.touched()
    assert rover.pose.x > 4 and abs(rover.pose.y) < 0.1


def test_the_grid_keeps_a_trunk_that_is_behind():
    rover = Rover(trunks=[(1.5, 0.4, 0.08)])
    rover.run(6)
    grid = rover.pilot.grid.as_patch()
    assert rover.pose.x > 2.4
    assert grid.centres(grid.cells == BLOCKED).mean(axis=0) == pytest.approx((1.45, 0.38), abs=0.08)


@pytest.mark.parametrize("odometry", [True, False])
def test_it_does_not_hit_a_wall_that_the_classifier_misses(odometry):
    rover = Rover(odometry=odometry, trunks=[(2, y, 0.12) for y in np.arange(-4, 4, 0.15)])
    rover.run(12)
    assert not rover.touched()
    assert abs(rover.pose.yaw) > 1


@settings(max_examples=5)
@given(st.integers(0, 1000))
def test_it_threads_a_wood_inside_its_limits(seed):
    rng = np.random.default_rng(seed)
    rover = Rover(trunks=[(*rng.uniform((1.2, -1.5), (6, 1.5)), 0.08) for _ in range(10)])
    decisions = rover.run(22, also=goal_at(30, 0))
    speeds, turn_rates = np.array([(d.speed, d.turn_rate) for d in decisions]).T
    assert not rover.touched()
    assert rover.pose.x > 3
    assert speeds.max() <= 0.5 and np.abs(turn_rates).max() <= 1
    assert np.diff(speeds).max() <= 0.5 * STEP + 1e-9 and np.abs(np.diff(turn_rates)).max() <= 3 * STEP + 1e-9


def test_one_odd_frame_changes_nothing():
    rover = Rover()
    rover.run(2)
    assert {d.action for d in rover.run(STEP, "GB") + rover.run(1)} == {"GS"}


@pytest.mark.parametrize(("seconds", "most"), [(STEP, 0), (0.15, 0), (0.4, 6)])
def test_it_does_not_dither(seconds, most):
    rover = Rover()
    for _ in range(round(3 / seconds)):
        rover.run(seconds, "TL", 0.7)
        rover.run(seconds, "TR", 0.7)
    assert side_changes(rover.decisions) <= most


def test_it_slows_when_unsure():
    speeds = [Rover().run(2, confidence=confidence)[-1].speed for confidence in (0.3, 0.6, 0.95)]
    assert 0 < speeds[0] < speeds[1] < speeds[2] == 0.5


def test_going_back_is_a_turn_on_the_spot_to_one_side():
    rover = Rover()
    rover.run(0.5, "TR")
    decisions = rover.run(4, "GB")[-50:]
    assert {(d.action, d.speed, d.turn_rate) for d in decisions} == {("GB", 0, -0.6)}
    assert rover.run(2)[-1].speed > 0


@pytest.mark.parametrize(
    ("limit", "speed"),
    [
        (SpeedLimit(40, True), 0.2),
        (SpeedLimit(0.1, False), 0.1),
        (SpeedLimit(0, True), 0.5),
        (SpeedLimit(101, True), 0.5),
    ],
)
def test_speed_limits(limit, speed):
    rover = Rover()
    rover.tell(limit)
    assert rover.run(2)[-1].speed == pytest.approx(speed)


def test_it_backs_out_of_a_dead_end_only_the_way_it_came():
    alley = [(x, side * 0.27, 0.04) for x in np.arange(1.2, 2.4, 0.08) for side in (1, -1)]
    rover = Rover(trunks=alley)
    rover.run(3.4, also=lambda rover: [Joystick((0, 0.9), (0, 0, 0, 0, 1))])
    rover.run(0.3, also=lambda rover: [Joystick((0, 0), (0, 0, 0, 0, 1))])
    decisions = rover.run(7, "GB", also=lambda rover: [Joystick((0, 0), ())])
    assert min(d.speed for d in decisions) == -0.15
    assert not rover.touched()
    assert rover.pose.x < 1.2 and abs(rover.pose.y) < 0.05


def test_the_trail_cannot_be_used_twice_or_sideways_or_when_old():
    track = Track()
    track.add(Odometry(0, 0, 0), 0)
    assert not track.may_reverse(0)
    for x in np.arange(0, 0.5, 0.01):
        track.add(Odometry(x, 0, 0), 1)
    assert track.may_reverse(1) and not track.may_reverse(60)
    track.add(Odometry(0.49, 0, 1), 1)
    assert not track.may_reverse(1)
    for x in np.arange(0.49, -0.5, -0.01):
        track.add(Odometry(x, 0, 0), 2)
        assert not (track.may_reverse(2) and x < 0.09)


def test_the_pushed_platform_shows_one_action_each_cycle():
    rover = Rover("pushed", armed=False)
    decisions = rover.run(1) + rover.run(4, "TL") + rover.run(4, "GB")
    assert [(action, len(list(run))) for action, run in groupby(d.action for d in decisions)] == [
        ("GS", 80),
        ("TL", 80),
        ("GB", 20),
    ]
    assert not any(d.speed or d.turn_rate for d in decisions)


def test_the_pushed_platform_undoes_a_turn_once_at_most():
    rover = Rover("pushed")
    rover.run(2, "TL")
    shown = [rover.run(4, action)[-1].action for action in ("TR", "TL", "TL", "GS", "TL")]
    assert shown == ["TR", "TR", "TR", "GS", "TL"]


def test_the_pushed_platform_turns_to_the_next_waypoint_at_once():
    rover = Rover("pushed", cycle=0.5)
    shown = rover.run(1, also=goal_at(1, 0)) + rover.run(0.5, also=goal_at(-15, 0))
    assert [d.action for d in shown[::10]] == ["GS", "GS", "WAYPOINT"]


@pytest.mark.parametrize(("between", "lifts"), [(0, True), (1, True), (5, False)])
def test_three_gbs_at_one_obstacle_call_for_a_lift(between, lifts):
    rover = Rover("pushed", cycle=0.5, smoothing=0, waypoint_every=100)
    for action in ["GB", *["GS"] * between] * 2 + ["GB", "GS"]:
        rover.run(0.5, action, also=goal_at(20, 0))
    assert (rover.last.action == "LIFT") is lifts


@pytest.mark.parametrize(("y", "action"), [(0.1, "TR"), (-0.1, "TL"), (0.5, "GS")])
def test_the_pushed_platform_turns_early_for_a_trunk_that_the_classifier_lets_by(y, action):
    assert Rover("pushed", trunks=[(1.4, y, 0.06)]).run(STEP)[-1].action == action


def test_it_finds_the_way_round_a_long_log():
    rover = Rover(trunks=[(2, y, 0.1) for y in np.arange(-1.2, 1.5, 0.1)])
    rover.run(30, also=goal_at(5, 0))
    assert not rover.touched()
    assert rover.last.reason == "at the goal"


def test_it_looks_before_it_bends_round_into_ground_beside_its_view():
    rover = Rover()
    rover.run(3)
    decisions = rover.run(8, also=lambda rover: [Goal(5, 3)])  # Always 31° to the left, so it circles.
    assert any(d.turn_rate and not d.speed for d in decisions)
    assert rover.pose.yaw > 1 and rover.last.state is not State.FAULT


def test_it_does_not_turn_straight_back_into_what_only_the_classifier_saw():
    rover = Rover()
    rover.run(1, also=goal_at(10, 0))
    ahead = rover.pose.x + 0.7
    rover.run(2, "GB", also=goal_at(10, 0))
    rover.run(9, confidence=0.8, also=goal_at(10, 0))
    assert rover.pose.x > ahead + 0.3
    assert min(math.hypot(pose.x - ahead, pose.y) for pose in rover.poses) > 0.25


def test_it_finds_a_branch_toward_the_goal_that_its_view_missed():
    def in_view(rover):
        return [
            line for line in road_at(0, (0, 0.8))(rover) if abs(math.atan2(*rover.pose.to_base(line[-1])[::-1])) < 0.39
        ]

    rover = Rover()
    assert "looking for a branch toward the goal" in {
        d.reason for d in rover.run(6, road=in_view, also=goal_at(20, 16))
    }
    assert rover.pose.y > 0.7


def costly_between(low, high):
    """Ground from x = 2 to 3, and between these values of y, that the terrain node finds as bad as can be."""

    def readings(rover):
        patch = Patch(np.zeros((60, 60), np.int8), (0.0, -1.5), 0.05)
        x, y = rover.pose.to_world(patch.centres(patch.cells == 0)).T
        patch.cells.flat[(x > 2) & (x < 3) & (y > low) & (y < high)] = 100
        return [TerrainCost(patch), *goal_at(6, 0)(rover)]

    return readings


def test_it_slows_before_bad_ground_that_it_must_cross():
    rover = Rover()
    speeds = np.array([d.speed for d in rover.run(28, also=costly_between(-20, 20))])
    x = np.array([pose.x for pose in rover.poses])
    assert speeds[x < 1.5].max() == 0.5 == speeds[x > 4].max()
    assert max(abs(pose.y) for pose in rover.poses) < 4
    assert speeds[x > 2 - 0.175][0] < 0.35


@pytest.mark.parametrize("side", [1, -1])
def test_it_passes_bad_ground_on_the_cheaper_side(side):
    rover = Rover()
    rover.run(10, also=costly_between(*sorted((0.3 * side, -1.2 * side))))
    assert min(side * pose.y for pose in rover.poses if 2 < pose.x < 3) > 0.4


def test_the_pushed_platform_turns_to_the_goal_every_tenth_cycle():
    rover = Rover("pushed", cycle=0.5)
    shown = rover.run(10, also=goal_at(5, 5))[::10]
    assert [cycle for cycle, d in enumerate(shown, 1) if d.action == "WAYPOINT"] == [10, 20]
    assert shown[9].reason == "turn to the goal, 45° left"
