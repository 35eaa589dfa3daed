"""The scan, the grid of costs and the speed limit, from drawn ground and through the real nodes."""

import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from launcher import inside
from rover import answer
from scenes import CAMERA, EVERYWHERE, band, mask

from forestnav_ros import topics
from forestnav_ros.nav2.inputs import NavInputs, RoadCover
from forestnav_ros.nav2.scan import BETWEEN_RAYS, scan_of
from forestnav_ros.nav2.settings import InputSettings
from forestnav_ros.nodes import convert, sensor_messages
from forestnav_ros.pilot.readings import Hazards, Odometry, TerrainCost
from forestnav_ros.road.ground import BLOCKED, UNKNOWN, Patch, see_ground, see_road
from forestnav_ros.robot import Robot
from forestnav_ros.stock.nav2 import from_profile
from forestnav_ros.vision.health import Blindness

HERE = Odometry(0, 0, 0)
TRUNK = EVERYWHERE & ~mask(lambda x, y: (x > 1) & (np.abs(y / x - 0.1) < 0.08))
ROAD = mask(lambda x, y: band(x, y, width=0.5))


def bearings(scan):
    return scan.first_bearing + BETWEEN_RAYS * np.arange(len(scan.ranges))


class Watcher:
    def __init__(self, **settings):
        self.inputs, self.time = NavInputs(Robot(), InputSettings(**settings)), 100.0

    def see(self, free=EVERYWHERE, frames=4, pose=HERE, steering=None, also=(), late=0):
        """Returns the last frame's scans."""
        for _ in range(frames):
            self.time += 0.1
            if pose:
                self.inputs.move(pose, self.time)
            readings = (see_ground(free, CAMERA), *also, steering or answer("GS"))
            scans = [scan for reading in readings for _, scan in self.inputs.see(reading, self.time - late, self.time)]
        return scans

    def cost(self, x, y):
        return int(self.inputs.costs.as_patch().at(np.array([x, y])))

    @property
    def limit(self):
        return self.inputs.share_of_top_speed(self.time)


def test_a_trunk_is_marked_where_it_stands_and_clears_when_it_goes():
    watcher = Watcher()
    (scan,) = watcher.see(TRUNK)
    hit = np.isfinite(scan.ranges)
    assert scan.ranges[hit] == pytest.approx(1, abs=0.08) and bearings(scan)[hit].mean() == pytest.approx(0.1, abs=0.03)
    assert np.isinf(scan.ranges[(bearings(scan) < -0.05) & (bearings(scan) > -0.3)]).all()
    assert watcher.cost(1.02, 0.1) == BLOCKED
    (scan,) = watcher.see(frames=6)
    assert not np.isfinite(scan.ranges).any() and watcher.cost(1.02, 0.1) < 50


@given(st.floats(0.6, 1.4), st.floats(-0.4, 0.4), st.floats(0.02, 0.5))
def test_a_free_ray_crosses_no_ground_that_is_hidden_or_out_of_view(distance, middle, half_width):
    hidden = lambda x, y: (x > distance) & (np.abs(y / (x - 0.12) - middle) < half_width)  # noqa: E731
    patch = see_ground(EVERYWHERE & ~mask(hidden), CAMERA)
    scan = scan_of(patch, patch.centres(patch.cells == BLOCKED))
    free = np.exp(1j * bearings(scan)[np.isinf(scan.ranges)])[:, None] * np.linspace(0.7, 1.45, 20)
    inner = (free.real > distance + 0.1) & (np.abs(free.imag / (free.real - 0.12) - middle) < half_width - 0.04)
    assert not inner.any() and (np.abs(np.angle(free - 0.12)) < math.radians(25)).all()
    assert scan.nearest > 0.45 and (scan.ranges[np.isfinite(scan.ranges)] >= scan.nearest).all()


def test_nav2_is_set_up_to_clear_and_mark_only_within_the_scan():
    (scan,), values = Watcher().see(), from_profile(Robot())
    assert values["raytrace_min_range"] == pytest.approx(scan.nearest, abs=0.01)
    assert 1.2 < values["obstacle_max_range"] < values["raytrace_max_range"] < scan.furthest - 0.1


def test_one_frame_of_grass_is_neither_marked_nor_called_free():
    watcher = Watcher()
    watcher.see()
    (scan,) = watcher.see(TRUNK, frames=1)
    assert np.isnan(scan.ranges[np.abs(bearings(scan) - 0.1) < 0.03]).all()


def test_what_depth_refuses_is_marked_though_it_looks_free():
    watcher = Watcher()
    (scan,) = watcher.see(also=[Hazards(Patch(np.full((4, 4), BLOCKED, np.int8), (1.0, -0.2), 0.1))])
    assert scan.ranges[np.abs(bearings(scan)) < 0.15] == pytest.approx(1, abs=0.06) and watcher.cost(1.2, 0) == BLOCKED


@pytest.mark.parametrize("pose", [HERE, Odometry(0.02, 0.013, 0.3), None])
def test_no_ray_slips_through_a_thin_strip_of_water(pose):
    water = Hazards(Patch(np.full((40, 4), BLOCKED, np.int8), (0.65, -1.0), 0.05))
    (scan,) = Watcher().see(pose=pose, also=[water])
    assert (scan.ranges[np.abs(bearings(scan)) < 0.28] < 0.8).all()


def test_once_depth_has_been_heard_nothing_is_free_without_it():
    watcher, level = Watcher(), Hazards(Patch(np.zeros((4, 4), np.int8), (1.0, -0.2), 0.1))
    assert watcher.see(also=[level]) and not watcher.see(frames=11) and watcher.limit == 0.01
    assert watcher.see(also=[level])
    assert not watcher.see(also=[Hazards(Patch(np.zeros((0, 0), np.int8), (0.0, 0.0), 0.1))])
    assert not Watcher(needs_depth=True).see()


def test_late_frames_give_no_scan():
    watcher = Watcher()
    assert watcher.see(late=0.5) and not watcher.see(late=1.5) and "late" in watcher.inputs.problem(watcher.time)


def test_the_road_is_cheapest_and_rough_ground_dearest():
    watcher, rough = Watcher(), Patch(np.full((4, 4), 100, np.int8), (1.0, -0.7), 0.1)
    pose = Odometry(10, 5, math.pi / 2)
    watcher.see(frames=10, pose=pose, also=[RoadCover(see_road(ROAD, EVERYWHERE, CAMERA)), TerrainCost(rough)])
    costs = [watcher.cost(*pose.to_world(np.array(p))) for p in ((2, 0), (2, 0.5), (1.2, -0.45), (-1, 0), (1, 1))]
    assert costs[:2] == [0, 25] and 80 < costs[2] < 99 and costs[3:] == [UNKNOWN, UNKNOWN]


def test_unseen_ground_can_be_given_a_cost_but_is_never_free():
    watcher = Watcher(unseen_cost=30, size=17)
    watcher.see(TRUNK, frames=10, also=[RoadCover(see_road(ROAD, TRUNK, CAMERA))])
    assert [watcher.cost(*place) for place in ((2.5, 0.22), (-8, 8), (0.8, 0), (1.02, 0.12))] == [30, 30, 0, BLOCKED]


def test_the_speed_limit_falls_with_doubt_and_before_rough_ground():
    watcher = Watcher()
    assert watcher.limit == 0.01
    watcher.see(frames=20)
    assert watcher.limit == 1
    watcher.see(frames=20, steering=answer("GS", 0.6))
    assert 0.3 < watcher.limit < 0.6
    watcher.see(frames=20, also=[TerrainCost(Patch(np.full((20, 20), 100, np.int8), (-1.0, -1.0), 0.1))])
    assert 0.4 <= watcher.limit < 0.5
    watcher.time += 1.1
    assert watcher.limit == 0.01


@pytest.mark.parametrize("steering", [*Blindness, answer("GS", math.nan)])
def test_a_blind_camera_gives_no_scan_and_clears_nothing(steering):
    watcher = Watcher()
    watcher.see(TRUNK)
    assert watcher.see(frames=1, steering=steering) == watcher.see(frames=9, steering=steering) == []
    assert watcher.limit == 0.01 and watcher.cost(1.02, 0.1) == BLOCKED
    assert watcher.see()


def test_it_goes_on_after_the_clock_jumps_back():
    watcher = Watcher()
    watcher.see(TRUNK)
    watcher.time -= 50
    assert watcher.see(frames=2) and watcher.limit > 0.5


def test_perception_adds_the_inputs_and_publishes_no_velocity_or_transform(ros, frames):
    ros.run("perception", "image:=front/image", "terrain_sight.state_file:=")
    scans, costs, limits, lines = map(ros.listen, (topics.SCAN, topics.COSTS, topics.PACE, topics.ROAD_CENTRE))
    camera, tf = ros.publisher(replace(topics.IMAGE, name="front/image"), 3), ros.publisher(inside(topics.TF))
    pictures = itertools.cycle(frames[:20])

    def sense(picture=None):
        odometry = sensor_messages.odometry(Odometry(7, 0, 0), convert.header(ros.now(), "odom"), "base_link")
        tf.publish(sensor_messages.odometry_transform(odometry))
        camera.publish(convert.image(next(pictures) if picture is None else picture, convert.header(ros.now())))

    ros.until(
        lambda: scans and costs and 0 in costs[-1].data and lines and limits and limits[-1].speed_limit > 50, sense
    )
    scan, grid = scans[-1], convert.read_grid(costs[-1])
    assert scan.header.frame_id == "base_link" and math.inf in scan.ranges
    assert scan.angle_max == pytest.approx(scan.angle_min + scan.angle_increment * (len(scan.ranges) - 1))
    assert costs[-1].header.frame_id == "odom" and list(grid.at(np.array([(8, 0), (6, 0)]))) == [0, UNKNOWN]
    assert all(limit.percentage and 0 < limit.speed_limit <= 100 for limit in limits)

    nodes = [node for node, space in ros.node.get_node_names_and_namespaces() if space == ros.namespace]
    sent = [ros.node.get_publisher_names_and_types_by_node(node, ros.namespace) for node in set(nodes) - {"test"}]
    assert len(sent) >= 5 and not [kind for node in sent for _, (kind,) in node if "Twist" in kind or "TF" in kind]

    ros.until(lambda: ros.says("nav2_inputs", "covered"), lambda: sense(np.zeros_like(frames[0])))
    scans.clear()
    ros.wait(0.5, lambda: sense(np.zeros_like(frames[0])))
    assert not scans and limits[-1].speed_limit == 1
