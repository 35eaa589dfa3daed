import math

import pytest
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Imu, NavSatFix
from std_srvs.srv import Trigger

from forestnav_ros import topics
from forestnav_ros.messages import UNSTATED_SIGMA, read_fix
from forestnav_ros.nodes.convert import pose
from forestnav_ros.route.geo import LocalFrame

FRAME = LocalFrame(50.9, -1.4)


def fix(east, north, variance=1.0, status=0):
    lat, lon = FRAME.to_degrees(east, north)
    message = NavSatFix(latitude=float(lat), longitude=float(lon))
    message.status.status, message.position_covariance[[0, 4]] = status, variance
    return message


def test_reading_a_fix():
    assert read_fix(fix(0, 0, 4.0)).sigma == 2 and read_fix(fix(0, 0, 0.0)).sigma == UNSTATED_SIGMA
    assert not read_fix(fix(0, 0, status=-1)).valid and not read_fix(NavSatFix()).valid


def test_the_node_guides_obeys_and_resumes(ros, tmp_path):
    places = (FRAME.to_degrees(*place) for place in ((0, 0), (20, 0), (0, 30)))
    (tmp_path / "route.csv").write_text("".join(f"{lat:.8f},{lon:.8f}\n" for lat, lon in places))
    parameters = {"route": tmp_path / "route.csv", "state_file": f"{tmp_path}/{{node}}.json"}
    node = ros.start("waypoint_manager", **parameters)
    goals, paths, positions = map(ros.listen, (topics.GOAL, topics.ROUTE, topics.POSITION))
    gps, imu, fused_fix, fused_pose = map(ros.publisher, (topics.GPS, topics.IMU, topics.FUSED_FIX, topics.FUSED_POSE))

    def sense():
        gps.publish(fix(0, 0))
        imu.publish(Imu(orientation=pose(0, 0, math.pi / 2).orientation))

    def fuse():
        fused_fix.publish(fix(0, 2, 0.25))
        fused_pose.publish(Odometry())

    def aims_at(x, y, meanwhile=sense):
        goals.clear()
        ros.until(lambda: goals and math.dist((x, y), (at(goals[-1].pose))) < 0.1, meanwhile)

    def at(stamped):
        return stamped.pose.position.x, stamped.pose.position.y

    def call(name):
        return ros.call(Trigger, f"waypoint_manager/{name}")

    assert not call("skip").success
    ros.until(lambda: ros.says("waypoint_manager", "waiting for a GPS fix"), lambda: gps.publish(fix(0, 0, status=-1)))
    assert not goals
    aims_at(0, -20)
    assert goals[-1].header.frame_id == "base_link" and 0.5 < goals[-1].pose.covariance[0] < 2
    ros.until(lambda: paths and paths[-1].poses and positions, sense)
    assert at(paths[-1].poses[-1]) == pytest.approx((30, 0), abs=0.1) and positions[-1].latitude == pytest.approx(50.9)
    assert "paused" in call("pause").message
    aims_at(0, 0)
    assert call("skip").success and call("resume").success
    aims_at(30, 0)
    aims_at(0, 28, fuse)

    assert ros.stop(node) == 0 and len(list(tmp_path.glob("*.waypoint_manager.json"))) == 1
    ros.start("waypoint_manager", **parameters)
    ros.wait(0.1)
    aims_at(30, 0)
    assert call("return_home").message == "home again; points missed: 1"


def test_the_node_refuses_to_start_without_a_route(ros):
    node = ros.start("waypoint_manager")
    ros.until(lambda: node.poll() is not None)
    assert node.returncode == 1 and "needs a route" in ros.log(node)
