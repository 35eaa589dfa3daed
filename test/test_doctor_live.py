"""The doctor, listening to real nodes over DDS."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

rclpy = pytest.importorskip("rclpy")

from geometry_msgs.msg import Twist, TwistStamped  # noqa: E402
from nav_msgs.msg import Odometry  # noqa: E402
from rclpy.qos import qos_profile_sensor_data  # noqa: E402
from ros_harness import COMMAND  # noqa: E402
from sensor_msgs.msg import Image  # noqa: E402

from forestnav_ros.doctor.findings import Level  # noqa: E402
from forestnav_ros.doctor.live import check_live  # noqa: E402
from forestnav_ros.doctor.survey import Survey  # noqa: E402
from forestnav_ros.nodes.convert import header  # noqa: E402
from forestnav_ros.nodes.listener import fill  # noqa: E402


def test_a_miswired_rover_is_explained(ros):
    """The base takes the other type and never times out; the camera's clock is behind; a viewer's QoS is wrong."""
    ros.start("pilot")
    ros.node.declare_parameter("cmd_vel_timeout", 0.0)
    ros.node.create_subscription(TwistStamped, "cmd_vel", print, 10)
    camera = ros.node.create_publisher(Image, "camera/image_raw", qos_profile_sensor_data)
    ros.node.create_subscription(Image, "camera/image_raw", print, 10)
    ros.until(lambda: ros.health("pilot"))
    expected = {
        "motor timeout": (Level.FAULT, "cmd_vel_timeout"),
        "frames stamps": (Level.FAULT, "behind"),
        f"{ros.namespace}/cmd_vel": (Level.FAULT, "pilot.velocity_stamped:=true"),
        f"{ros.namespace}/camera/image_raw": (Level.WARNING, "best effort"),
        f"{ros.namespace}/pilot": (Level.WARNING, "not armed"),
    }
    for seconds in (4, 8, 16):  # A busy machine may need longer to discover everything.
        survey = Survey(ros.namespace)
        with ThreadPoolExecutor() as pool:
            listening = pool.submit(fill, survey, seconds)
            ros.until(listening.done, lambda: camera.publish(Image(header=header(ros.now() - 60))))
        listening.result()
        said = [(f.check, f.level, f.found + f.fix) for f in check_live(survey, 0.35)]
        missed = [
            c for c, (level, words) in expected.items() if not any(s[:2] == (c, level) and words in s[2] for s in said)
        ]
        if not missed:
            break
    assert not missed, said


def test_the_command_hears_a_sound_base_and_sends_it_nothing(ros):
    velocities, talkers = [], set()
    ros.node.declare_parameter("cmd_vel_timeout", 0.25)
    ros.node.create_subscription(Twist, "cmd_vel", velocities.append, 10)
    odometry = ros.node.create_publisher(Odometry, "odom", 10)
    unknown = rclpy.create_node("other_base", namespace=ros.namespace, context=ros.context)
    unknown.create_subscription(Twist, "cmd_vel", velocities.append, 10)
    ros.executor.add_node(unknown)

    def meanwhile():
        odometry.publish(Odometry(header=header(ros.now())))
        talkers.update(info.node_name for info in ros.node.get_publishers_info_by_topic(f"{ros.namespace}/cmd_vel"))

    for seconds in ("4", "8", "16"):
        doctor = ros.launch(*COMMAND, "doctor", "--json", "--namespace", ros.namespace, "--seconds", seconds)
        ros.until(lambda process=doctor: process.poll() is not None, meanwhile)
        log = ros.log(doctor)
        findings = json.JSONDecoder().raw_decode(log[log.index("{\n") :])[0]["findings"]
        said = {(f["check"], f["level"]): f for f in findings}
        if heard := {("odometry", "ok"), ("motor timeout", "ok"), ("motor timeout", "warning")} <= set(said):
            break
    unknown.destroy_node()
    assert heard, log
    assert "cannot be confirmed" in said["motor timeout", "warning"]["found"]
    assert "Lift the wheels" in said["motor timeout", "warning"]["fix"]
    assert not velocities and not talkers
