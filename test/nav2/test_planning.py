"""Nav2's planner, fed only by perception.launch.py from the simulator's camera."""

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
from forestnav_ros.sim.land import Ground, Trail, make_land, with_patches
from forestnav_ros.sim.scenarios import SCENARIOS
from forestnav_ros.sim.simulator import Simulator
from forestnav_ros.sim.world import World
from forestnav_ros.stock.nav2 import SERVERS

HOME, FAR_OFF, SEED = Odometry(0, 0, 0), (-9, 9, 0.1), 700_000


class Bench:
    """A simulated rover that the test drives, and Nav2 as nav2.launch.py sets it up."""

    def __init__(self, ros, launch, monkeypatch):
        self._ros, self._monkeypatch = ros, monkeypatch
        launch("perception", "nav2_inputs.unseen_cost:=30", "nav2_inputs.size:=17")
        launch.part("nav2", tuple(SERVERS.values()))
        listeners = {topics.IMAGE: 3, topics.ODOMETRY: 3, topics.IMU: 3, topics.JOINTS: 1, topics.TF: 4}
        self._out = {topic: ros.publisher(inside(topic), count) for topic, count in listeners.items()}
        self._planner = ActionClient(ros.node, ComputePathToPose, "compute_path_to_pose")

    def enter(self, world):
        self._monkeypatch.setitem(SCENARIOS, "bench", lambda rng: world)
        self.simulator = Simulator("bench", SEED, Robot())
        return closing(self.simulator)

    def drive(self, speed, turn_rate, until):
        self._ros.until(lambda: until(self.simulator.physics.pose), lambda: self._sense(speed, turn_rate))

    def _sense(self, speed=0, turn_rate=0):
        """The odometry is the truth, so that plans can be laid over the world."""
        self.simulator.command(speed, turn_rate)
        (joints, _, imu, *_), now = self.simulator.tick(), self._ros.now()
        velocity = self.simulator.robot.wheels.motion(*joints.rates)
        odometry = sensor_messages.odometry(
            self.simulator.physics.pose, convert.header(now, "odom"), "base_link", velocity
        )
        self._out[topics.ODOMETRY].publish(odometry)
        self._out[topics.TF].publish(sensor_messages.odometry_transform(odometry))
        self._out[topics.JOINTS].publish(sensor_messages.joints(joints, now))
        self._out[topics.IMU].publish(sensor_messages.imu(imu, now))
        if self.simulator.ticks % 2:
            self._out[topics.IMAGE].publish(convert.image(self.simulator.frame(), convert.header(now)))

    def plan(self, x, y):
        """Asks until the planner is active and has an answer."""
        goal = ComputePathToPose.Goal(goal=PoseStamped(header=convert.header(0, "odom"), pose=convert.pose(x, y, 0)))
        self._ros.until(self._planner.server_is_ready, self._sense)
        for _ in range(20):
            self._ros.wait(3, self._sense)
            handle = self._answer(self._planner.send_goal_async(goal))
            if handle.accepted and (poses := self._answer(handle.get_result_async()).result.path.poses):
                return np.array([(pose.pose.position.x, pose.pose.position.y) for pose in poses])
        pytest.fail("\n".join(["no plan", *map(self._ros.log, self._ros.processes)]))

    def _answer(self, future):
        self._ros.until(future.done, self._sense)
        return future.result()


def flat_world(trunks=(FAR_OFF,), trails=()):
    land = make_land(np.random.default_rng(SEED), np.array([[0, 0], [4, 0]]), np.zeros(2), list(trails), hills=0)
    return World(land, list(trails), obstacles_of(*trunks), HOME, np.array([4, 0]), False, 10)


def test_it_routes_round_a_trunk_and_the_marks_clear_when_that_goes(ros, launch, monkeypatch):
    bench, trunk = Bench(ros, launch, monkeypatch), (1.2, 0, 0.12)
    with bench.enter(flat_world([trunk])):
        assert np.hypot(*(bench.plan(4, 0) - trunk[:2]).T).min() > trunk[2] + Robot().footprint.width / 2
    with bench.enter(flat_world()):
        assert np.abs(bench.plan(4, 0)[:, 1]).max() < 0.15


def test_it_picks_the_trail_over_rough_ground(ros, launch, monkeypatch):
    """The trail bends round stones. The rover learns what they are by driving over them, then plans the way back."""
    along = np.linspace(-6, 7, 131)
    trail = Trail(np.column_stack([along, 1.3 * np.sin(np.clip(along, 0, 2.8) * np.pi / 2.8)]), np.full(131, 0.5))
    world = flat_world(trails=[trail])
    land = with_patches(np.random.default_rng(SEED), world.land, np.array([[1.4, -0.2]]), np.array([0.8]))
    land.patches[:] = np.abs(land.patches)
    bench = Bench(ros, launch, monkeypatch)
    with bench.enter(replace(world, land=land, start=Odometry(-3, 0, 0))):
        bench.drive(0.4, 0, lambda pose: pose.x > 2.9)
        bench.drive(0, 0.5, lambda pose: -2.5 < pose.yaw < -1)
        bench.drive(0, -0.5, lambda pose: 0 < pose.yaw < 2.3)
        ground = land.ground(bench.plan(0, 0))
    assert (land.ground(np.linspace((0, 0), (2.8, 0))) == Ground.STONES).mean() > 0.5
    assert (ground == Ground.STONES).mean() < 0.05 and (ground == Ground.TRAIL).mean() > 0.8, ground
