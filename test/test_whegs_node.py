"""The back's node, over DDS."""

import math

import numpy as np
import pytest

pytest.importorskip("rclpy")

from sensor_msgs.msg import JointState
from std_msgs.msg import Bool
from test_whegs import make_back, nose_up, run

from forestnav_ros import topics
from forestnav_ros.nodes import convert
from forestnav_ros.nodes.sensor_messages import OUTGOING
from forestnav_ros.pilot.readings import Decision, State
from forestnav_ros.steering.actions import Action
from forestnav_ros.vision.rotations import from_degrees
from forestnav_ros.vision.transforms import Transform

MOUNT = 180, 0, 90


def test_it_bends_as_the_core_does_and_only_when_it_may(ros):
    ros.start("back", up_deg=10)
    commands = ros.listen(topics.BACK_COMMAND)
    imu, joints, pilot = map(ros.publisher, (topics.IMU, topics.JOINTS, topics.DECISION))
    stop, pose = ros.publisher(topics.EMERGENCY_STOP), np.eye(4)
    pose[:3, :3] = from_degrees(*MOUNT)
    (mounts := ros.publisher(topics.TF_STATIC)).publish(OUTGOING.transforms([Transform("base_link", "imu", pose)], 0))
    assert mounts.wait_for_all_acked()

    def sending(pitch, state=State.MANUAL):
        def send():
            imu.publish(message := OUTGOING.imu(nose_up(pitch, MOUNT), ros.now()))
            joints.publish(JointState(name=["left_wheel", "back_joint"], position=[9.0, -0.2]))
            pilot.publish(convert.decision(Decision(state, Action.STOP, ""), message.header, 0.0))

        return send

    def falls_silent(reason, meanwhile):
        ros.until(lambda: reason in "".join(ros.health("back")[-1:]), meanwhile)
        ros.wait(0.1, meanwhile)
        count = len(commands)
        ros.wait(0.2, meanwhile)
        return len(commands) == count

    assert falls_silent("disarmed", sending(0, State.DISARMED)) and not commands
    ros.until(lambda: commands and commands[-1].data[0] == math.radians(10), sending(0))
    settled = run(make_back(up_deg=10), nose_up(60), seconds=6)[-1]
    ros.until(lambda: abs(commands[-1].data[0] - settled) < 0.002, sending(60))
    (angles,) = np.array([command.data for command in commands]).T
    assert angles[0] == pytest.approx(-0.2, abs=0.11) and angles.max() == math.radians(10)

    stop.publish(Bool(data=True))
    assert falls_silent("emergency stop", sending(0))
    stop.publish(Bool(data=False))
    ros.until(lambda: ros.health("back")[-1] == "running", sending(0))
    assert falls_silent("not valid", sending(math.nan))
    assert np.isfinite([command.data for command in commands]).all()


def test_a_missing_model_is_named(ros, tmp_path):
    node = ros.start("back", model=tmp_path / "none.json")
    ros.until(lambda: node.poll() is not None)
    assert node.returncode == 1 and "none.json: No such file" in ros.log(node)
