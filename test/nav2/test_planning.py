"""Nav2's planner, fed only by perception.launch.py from the simulator's camera."""

import math
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped
from launcher import inside
from nav2_msgs.action import ComputePathToPose
from rclpy.action import ActionClient
from scenes import obstacles_of

from forestnav_ros import topics
from forestnav_ros.nodes import convert, sensor_messages
from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.robot import Robot
from forestnav_ros.sim.camera import SimCamera
from forestnav_ros.sim.land import Ground, Trail, make_land, with_patches
from forestnav_ros.sim.look import make_look
from forestnav_ros.sim.world import World
from forestnav_ros.stock.nav2 import SERVERS
from forestnav_ros.vision.rotations import from_degrees

HOME, FAR_OFF, SEED = Odometry(0, 0, 0), (-9, 9, 0.1), 700_000


class Bench:
    """A camera that is carried about, and Nav2 as nav2.launch.py sets it up, with nothing to drive."""

    def __init__(self, ros, launch):
        self._ros, self.pose, self._camera = ros, HOME, None
        launch("perception", "nav2_inputs.unseen_cost:=30", "nav2_inputs.size:=17")
        launch.part("nav2", tuple(SERVERS.values()))
        self._images, self._odometry = ros.publisher(topics.IMAGE, 3), ros.publisher(topics.ODOMETRY, 2)
        self._tf = ros.publisher(inside(topics.TF))
        self._planner = ActionClient(ros.node, ComputePathToPose, "compute_path_to_pose")

    def look_at(self, world, poses, seconds):
        rng = np.random.default_rng(SEED)
        self._world = world
        self._camera = camera = SimCamera(world, make_look(rng), Robot().camera, 256, rng)
        for self.pose in poses:
            self._ros.wait(seconds / len(poses), self._sense)
        return closing(camera)

    def _sense(self):
        now, place = self._ros.now(), np.array([self.pose.x, self.pose.y])
        odometry = sensor_messages.odometry(self.pose, convert.header(now, "odom"), "base_link")
        self._odometry.publish(odometry)
        self._tf.publish(sensor_messages.odometry_transform(odometry))
        position, rotation = (
            np.append(place, self._world.land.height(place)),
            from_degrees(0, 0, math.degrees(self.pose.yaw)),
        )
        self._images.publish(convert.image(self._camera.frame(position, rotation, np.zeros(3), 0), convert.header(now)))

    def plan(self, x, y):
        """Asks until the planner is active and has an answer."""
        goal = ComputePathToPose.Goal(goal=PoseStamped(header=convert.header(0, "odom"), pose=convert.pose(x, y, 0)))
        self._ros.until(self._planner.server_is_ready, self._sense)
        for _ in range(60):
            self._ros.wait(1, self._sense)
            handle = self._answer(self._planner.send_goal_async(goal))
            if handle.accepted and (poses := self._answer(handle.get_result_async()).result.path.poses):
                return np.array([(pose.pose.position.x, pose.pose.position.y) for pose in poses])
        pytest.fail("\n".join(["no plan", *map(self._ros.log, self._ros.processes)]))

    def _answer(self, future):
        self._ros.until(future.done, self._sense)
        return future.result()


def flat_world(trunks=(FAR_OFF,), trails=()):
    land = make_land(np.random.default_rng(SEED), np.array([[0, 0], [4, 0]]), np.zeros(2), list(trails), hills=0)
    land.heights[:] = 0
    return World(land, list(trails), obstacles_of(*trunks), HOME, np.array([4, 0]), False, 10)


def test_it_routes_round_a_trunk_and_the_marks_clear_when_that_goes(ros, launch):
    bench, trunk = Bench(ros, launch), (1.2, 0, 0.12)
    with bench.look_at(flat_world([trunk]), [HOME], 2):
        path = bench.plan(4, 0)
        assert np.hypot(*(path - trunk[:2]).T).min() > trunk[2] + Robot().footprint.width / 2
    with bench.look_at(flat_world(), [HOME], 4):
        assert np.abs(bench.plan(4, 0)[:, 1]).max() < 0.15


def test_it_picks_the_trail_over_rough_ground(ros, launch):
    """The trail bends round a patch of stones that lies on the straight line."""
    along = np.linspace(-4, 7, 111)
    trail = Trail(np.column_stack([along, 1.3 * np.sin(np.clip(along, 0, 2.8) * np.pi / 2.8)]), np.full(111, 0.5))
    world = flat_world(trails=[trail])
    land = with_patches(np.random.default_rng(SEED), world.land, np.array([[1.4, -0.2]]), np.array([0.8]))
    land.patches[:] = np.abs(land.patches)
    world = replace(world, land=land)
    sweep = [Odometry(0, 0, yaw) for yaw in np.radians([*range(0, 70, 5), *range(70, -30, -5)])]
    bench = Bench(ros, launch)
    with bench.look_at(world, sweep, 10):
        ground = land.ground(bench.plan(2.8, 0))
    assert (land.ground(np.linspace((0, 0), (2.8, 0))) == Ground.STONES).mean() > 0.5
    assert (ground == Ground.STONES).mean() < 0.05 and (ground == Ground.TRAIL).mean() > 0.8
