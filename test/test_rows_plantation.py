import numpy as np
import pytest

from forestnav_ros.robot import Robot
from forestnav_ros.route.manager import WaypointManager
from forestnav_ros.route.readings import Fix
from forestnav_ros.route.settings import RouteSettings
from forestnav_ros.rows.lines import resampled
from forestnav_ros.sim.judge import lane_coverage
from forestnav_ros.sim.scenarios import make_world
from forestnav_ros.sim.world import GLOBE


@pytest.mark.parametrize("seed", range(700_000, 700_004))
def test_the_planned_route_covers_the_true_lanes_and_clears_the_true_trees(seed):
    world = make_world("plantation", seed)
    route = resampled(np.array([world.home, *world.targets]), 0.1)
    assert lane_coverage(world, route) > 0.97 and world.obstacles.gaps(route).min() > 0.7
    assert 0.4 < lane_coverage(world, route[: len(route) // 2]) < 0.6


@pytest.mark.parametrize("seed", [700_000, 700_001])
def test_the_manager_keeps_to_a_planned_route_round_the_headlands(seed):
    world = make_world("plantation", seed)
    manager, pose, track = WaypointManager(Robot(), RouteSettings(), world.route()), world.start, []
    for step in range(3000):
        manager.feed(pose, now := step / 5)
        if step % 5 == 0:
            manager.feed(Fix(*map(float, GLOBE.to_degrees(pose.x, pose.y)), 0.03), now)
        if goal := manager.goal(now):
            pose = pose.advanced(0.1 * (abs(goal.bearing) < 0.5), float(np.clip(goal.bearing, -0.2, 0.2)))
        track.append((pose.x, pose.y))
        if manager.done:
            break
    assert manager.done and lane_coverage(world, np.array(track)) > 0.97
    assert world.obstacles.gaps(np.array(track)).min() > 0.7
