import numpy as np
import pytest

from forestnav_ros.rows.lines import resampled
from forestnav_ros.sim.judge import lane_coverage
from forestnav_ros.sim.scenarios import make_world


@pytest.mark.parametrize("seed", range(700_000, 700_004))
def test_the_planned_route_covers_the_true_lanes_and_clears_the_true_trees(seed):
    world = make_world("plantation", seed)
    route = resampled(np.array([world.home, *world.targets]), 0.1)
    assert lane_coverage(world, route) > 0.97 and world.obstacles.gaps(route).min() > 0.7
    assert 0.4 < lane_coverage(world, route[: len(route) // 2]) < 0.6
