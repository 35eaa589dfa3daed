import math
from dataclasses import replace

import numpy as np
import pytest
from scenes import obstacles_of

from forestnav_ros.robot import Robot
from forestnav_ros.sim.judge import judge
from forestnav_ros.sim.land import Ground
from forestnav_ros.sim.obstacles import Kind
from forestnav_ros.sim.paths import length_of, shortest_path
from forestnav_ros.sim.scenarios import make_world

SEEDS = range(700_000, 700_004)
HALF_WIDTH = 0.15


def count_in(world, along, across, kinds):
    """In a rectangle that lies along the straight line, with its middle at these shares of the leg."""
    forward = world.goal / np.hypot(*world.goal)
    offsets = (world.obstacles.centre - world.goal / 2) @ np.array([forward, (-forward[1], forward[0])]).T
    inside = (along[0] < offsets[:, 0]) & (offsets[:, 0] < along[1])
    return (
        inside & (across[0] < offsets[:, 1]) & (offsets[:, 1] < across[1]) & np.isin(world.obstacles.kind, kinds)
    ).sum()


def test_the_shortest_path_round_a_trunk_is_the_textbook_one():
    path = shortest_path(obstacles_of((0, 0, 0.85)), np.array([-2, 0]), np.array([2, 0]), HALF_WIDTH)
    assert length_of(path) == pytest.approx(2 * math.sqrt(3) + math.pi / 3, rel=0.01)


def test_the_shortest_path_takes_no_gap_narrower_than_the_rover():
    def through(gap):
        logs = obstacles_of((0, gap / 2 + 0.1, 0.1, 0, 3), (0, -gap / 2 - 0.1, 0.1, 0, -3))
        return length_of(shortest_path(logs, np.array([-1, 0]), np.array([1, 0]), HALF_WIDTH))

    assert through(0.32) == 2
    assert through(0.28) > 6.5


def test_there_is_no_path_out_of_a_pen():
    pen = obstacles_of((-1, -1, 0.1, 1, -1), (1, -1, 0.1, 1, 1), (1, 1, 0.1, -1, 1), (-1, 1, 0.1, -1, -1))
    assert shortest_path(pen, np.zeros(2), np.array([5, 0]), HALF_WIDTH) is None


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("scenario", "width", "kinds", "least"),
    [("site-a", 20, [Kind.TREE], 100), ("site-b", 10, [Kind.TREE, Kind.STUMP, Kind.LOG], 25)],
)
def test_the_sites_are_as_dense_as_the_papers(scenario, width, kinds, least, seed):
    world = make_world(scenario, seed)
    assert count_in(world, (-10, 10), (-width / 2, width / 2), kinds) >= least
    for side in (1, -1):
        beside = sorted((side * width / 2, side * 3 * width / 2))
        assert count_in(world, (-10, 10), beside, kinds) >= 0.85 * least
    assert world.round_trip and np.hypot(*world.goal) >= 15
    assert (world.obstacles.gaps_along(world.home, world.goal) < 0.05).sum() >= 3
    assert shortest_path(world.obstacles, world.home, world.goal, 2 * HALF_WIDTH) is not None
    rise = np.ptp(world.land.height(np.array([world.home, world.goal]))) / np.hypot(*world.goal)
    assert math.degrees(math.atan(rise)) == pytest.approx(8 if scenario == "site-b" else 1, abs=1.5)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_trail_is_the_papers(seed):
    world = make_world("trail", seed)
    main, branch = world.trails
    first, last = (np.hypot(*(main.line - end).T).argmin() for end in (world.home, world.goal))
    assert length_of(main.line[first : last + 1]) == pytest.approx(120)
    assert 0.5 <= main.half_width.min() < main.half_width.max() <= 1
    assert (world.obstacles.gaps(main.line[first:last]).min(axis=0) < HALF_WIDTH).sum() >= 6
    assert np.hypot(*(main.line - branch.line[0]).T).min() < 0.3 < 3 < np.hypot(*(main.line - branch.line[-1]).T).min()
    assert len(world.route().points) == 2
    assert shortest_path(world.obstacles, world.home, world.goal, 2 * HALF_WIDTH) is not None


def test_there_is_no_way_round_the_fallen_tree_inside_the_corridor():
    world = make_world("blocked-trail", SEEDS[0])
    path = shortest_path(world.obstacles[-world.barriers :], world.home, world.goal, HALF_WIDTH)
    (x, y), (dx, dy) = path.T, world.goal / np.hypot(*world.goal)
    assert np.abs(x * dy - y * dx).max() > world.corridor


def test_the_patchwork_has_both_kinds_of_bad_ground_in_the_way():
    lines = [(world := make_world("patchwork", seed)).land.ground(np.linspace(0, world.goal, 200)) for seed in SEEDS]
    assert all(0.15 < np.isin(line, (Ground.STONES, Ground.MUD)).mean() < 0.6 for line in lines)
    assert set(np.concatenate(lines)) == {Ground.FLOOR, Ground.STONES, Ground.MUD}


def test_a_seed_gives_one_world():
    first, again, other = (make_world("site-b", seed).obstacles.circles() for seed in (SEEDS[0], *SEEDS[:2]))
    assert np.array_equal(first, again) and not np.array_equal(first, other)


@pytest.mark.parametrize(
    ("share", "back", "seconds", "reached"),
    [(1, 0, 100, True), (0.7, 0, 100, False), (1, 0.3, 100, False), (1, 0, 400, False)],
)
def test_the_judge_wants_every_waypoint_in_time(share, back, seconds, reached):
    world = make_world("site-a", SEEDS[0])
    track = np.outer([0, share, back], world.goal)
    verdict = judge(world, Robot(), 0.5, track, seconds)
    assert verdict.reached is reached
    assert verdict.distance <= length_of(verdict.shortest) < 1.05 * verdict.distance


@pytest.mark.parametrize(("order", "reached"), [((0, 1), True), ((1, 0), False), ((0,), False)])
def test_the_judge_wants_the_waypoints_between_in_their_order(order, reached):
    via = np.array([[10.0, 0.0], [0.0, 10.0]])
    world = replace(make_world("site-a", SEEDS[0]), via=list(via), round_trip=False)
    assert len(world.route().points) == 4
    assert judge(world, Robot(), 0.5, np.array([world.home, *via[list(order)], world.goal]), 50).reached is reached
