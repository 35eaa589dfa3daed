"""Each safety rule, through the real nodes."""

import itertools
import math
import signal
from dataclasses import replace

import numpy as np
import pytest
from geometry_msgs.msg import PoseWithCovarianceStamped
from nav2_msgs.msg import SpeedLimit
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Joy
from std_msgs.msg import Bool
from std_srvs.srv import SetBool

from forestnav_ros import messages, topics
from forestnav_ros.nodes import convert, sensor_messages
from forestnav_ros.nodes.base import qos_profile
from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.pilot.settings import PilotSettings
from forestnav_ros.topics import Qos
from forestnav_ros.vision.body import Imu
from forestnav_ros.vision.rotations import from_degrees


class Rig:
    """The three nodes, with a camera that looks along an open trail."""

    def __init__(self, ros, frames, **parameters):
        self.ros, self.pictures = ros, itertools.cycle(frames[:20])
        self.nodes = {name: ros.start(name) for name in ("steering_classifier", "road_centre")}
        self.nodes["pilot"] = ros.start("pilot", velocity_stamped=True, **parameters)
        self.velocities = ros.listen(replace(topics.CMD_VEL, type="geometry_msgs/TwistStamped"))
        self.decisions, self.camera = ros.listen(topics.DECISION), ros.publisher(topics.IMAGE, listeners=2)
        self.sent = {}

    def sends(self, topic, make, listeners=1):
        self.sent[topic] = self.sent.get(topic, (None,))[0] or self.ros.publisher(topic, listeners), make

    def tick(self):
        if (picture := next(self.pictures)) is not None:
            self.camera.publish(convert.image(picture, convert.header(self.ros.now())))
        for publisher, make in self.sent.values():
            publisher.publish(make())

    def arm(self):
        return self.ros.call(SetBool, "pilot/arm", data=True)

    def until(self, condition):
        return self.ros.until(condition, self.tick)

    def drives(self):
        self.velocities.clear()
        self.until(lambda: self.velocities and self.velocities[-1].twist.linear.x > 0.05)

    def stops(self, action, words):
        self.decisions.clear()
        self.until(lambda: any(d.status[0].name == action and words in d.status[0].message for d in self.decisions))
        self.until(lambda: self.velocities and self.velocities[-1].twist == type(self.velocities[-1].twist)())
        self.until(lambda: self.ros.says("pilot", words))

    def stays_stopped(self):
        self.velocities.clear()
        self.until(lambda: len(self.velocities) > 15)
        assert not any(velocity.twist.linear.x for velocity in self.velocities)

    def last_motion(self):
        return max(messages.stamp_of(velocity) for velocity in self.velocities if velocity.twist.linear.x)


def test_holds(ros, frames):
    rig = Rig(ros, frames, hold_limit=120)
    rig.stops("STOP", "not armed")
    rig.stays_stopped()
    assert rig.arm().success
    rig.drives()
    assert messages.stamp_of(rig.velocities[-1]) == pytest.approx(ros.now(), abs=5)

    open_trail = rig.pictures
    for picture, words in (
        (None, "frames have stopped"),
        (frames[0] * 0, "covered"),
        (frames[9], "repeats its frames"),
    ):
        rig.pictures = itertools.repeat(picture)
        rig.tick()
        since = ros.now()
        rig.stops("STOP", words)
        assert rig.last_motion() < since + 0.5
        rig.pictures = open_trail
        rig.drives()

    for name, words in (("steering_classifier", "steering is stale"), ("road_centre", "road centre is stale")):
        rig.nodes[name].send_signal(signal.SIGSTOP)
        since = ros.now()
        rig.stops("STOP", words)
        assert rig.last_motion() < since + 0.5
        rig.nodes[name].send_signal(signal.SIGCONT)
        rig.drives()

    goal = PoseWithCovarianceStamped()
    goal.pose.pose.position.x, goal.pose.covariance[7] = 20.0, 9.0
    rig.sends(topics.GOAL, lambda: goal)
    rig.stops("STOP", "too uncertain")
    goal.pose.covariance[7] = 1.0
    rig.drives()

    rig.sends(topics.SPEED_LIMIT, lambda: SpeedLimit(speed_limit=math.nan))
    rig.stops("STOP", "not a valid number")
    rig.sends(topics.SPEED_LIMIT, lambda: SpeedLimit(speed_limit=20.0, percentage=True))
    rig.until(lambda: rig.velocities[-1].twist.linear.x == pytest.approx(0.1))

    rig.nodes["pilot"].send_signal(signal.SIGINT)
    rig.until(lambda: "shut down" in rig.decisions[-1].status[0].message and not rig.velocities[-1].twist.linear.x)


def test_faults(ros, frames):
    rig = Rig(ros, frames, hold_limit=4, stuck_after=1)

    def recovers():
        rig.stays_stopped()
        rig.until(lambda: rig.arm().success)
        rig.drives()

    rig.stops("STOP", "not armed")
    ros.until(lambda: ros.says("road_centre", "running"), rig.tick)
    recovers()
    stop = ros.publisher(topics.EMERGENCY_STOP, qos=qos_profile_sensor_data)
    rig.sent["stop"] = stop, lambda: Bool(data=True)
    rig.stops("FAULT", "emergency stop")
    assert rig.arm().message == "the emergency stop is still pressed"
    rig.sent["stop"] = stop, lambda: Bool(data=False)
    recovers()

    def leaning(degrees):
        return lambda: sensor_messages.imu(Imu("imu", from_degrees(degrees, 0, 0), np.zeros(3), np.zeros(3)), ros.now())

    rig.sends(topics.IMU, leaning(30), listeners=2)
    rig.stops("FAULT", "tilted")
    rig.sends(topics.IMU, leaning(0.1))
    ros.wait(2, rig.tick)
    recovers()

    open_trail, rig.pictures = rig.pictures, itertools.repeat(None)
    rig.stops("FAULT", "held for 4 s")
    rig.pictures = open_trail
    recovers()

    rig.sends(topics.ODOMETRY, lambda: sensor_messages.odometry(Odometry(0, 0, 0), convert.header(ros.now()), ""))
    rig.stops("FAULT", "stuck")
    rig.stays_stopped()


def test_the_joystick_drives_a_plain_twist_base_until_it_falls_silent(ros):
    ros.start("pilot")
    velocities, joy = ros.listen(topics.CMD_VEL), ros.publisher(topics.JOY)
    held = Joy(axes=[0.0, 1.1], buttons=[int(n == PilotSettings().deadman_button) for n in range(16)])
    ros.until(lambda: velocities and velocities[-1].linear.x == 0.5, lambda: joy.publish(held))
    ros.until(lambda: velocities[-1].linear.x == 0)
    assert max(velocity.linear.x for velocity in velocities) == 0.5


def test_a_stop_latched_before_the_pilot_started(ros):
    ros.publisher(topics.EMERGENCY_STOP, 0, qos_profile(Qos.LATCHED)).publish(Bool(data=True))
    ros.start("pilot")
    ros.until(lambda: ros.says("pilot", "emergency stop"))
    assert not ros.call(SetBool, "pilot/arm", data=True).success


def test_the_pushed_platform_publishes_no_velocity(ros, tmp_path):
    (tmp_path / "robot.yaml").write_text("platform: pushed")
    ros.start("pilot", robot=tmp_path / "robot.yaml")
    ros.until(lambda: ros.says("pilot", "no frames yet"))
    assert not ros.node.count_publishers("cmd_vel")
