"""What nav2:=true and localization:=true start, the GPS gate, and the doctor's checks of both."""

import math
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from sensor_msgs.msg import NavSatFix

from forestnav_ros import messages, topics
from forestnav_ros.doctor.live import check_live
from forestnav_ros.doctor.survey import Arrival, Endpoint, Survey
from forestnav_ros.errors import SettingsError
from forestnav_ros.modes import plan
from forestnav_ros.nodes import convert, sensor_messages
from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.resources import resource
from forestnav_ros.robot import Robot
from forestnav_ros.route.gate import Gate
from forestnav_ros.route.geo import LocalFrame
from forestnav_ros.route.locator import Locator
from forestnav_ros.route.readings import NO_FIX, Fix, FusedFix, FusedHeading
from forestnav_ros.route.settings import GateSettings
from forestnav_ros.stock.nav2 import nav2
from forestnav_ros.stock.urdf import IMU_FRAME, urdf
from forestnav_ros.vision.body import Body, Imu
from forestnav_ros.vision.rotations import from_degrees
from forestnav_ros.vision.transforms import Transform


def parameters(planned, executable):
    file = next(program.parameter_file for program in planned.programs if program.executable == executable)
    return yaml.safe_load(Path(file).read_text())


def test_the_shipped_file_holds_the_default_profiles_values():
    shipped, fitted = resource("config/nav2.yaml"), nav2(Robot(), resource("config/nav2.yaml"), "/")[0].parameter_file
    assert yaml.safe_load(Path(fitted).read_text()) == {
        f"/{k}": v for k, v in yaml.safe_load(shipped.read_text()).items()
    }


def test_nav2_takes_the_profile_and_the_namespace_and_never_reaches_the_motors(tmp_path):
    (tmp_path / "robot.yaml").write_text("footprint: {width: 0.6}\nlimits: {speed: 1}\nframes: {base: body, odom: o}")
    planned = plan("nav2", {"robot": str(tmp_path / "robot.yaml"), "namespace": "a", "localization": "true"})
    servers, filters = parameters(planned, "planner_server"), parameters(planned, "ekf_node")
    costmap = servers["/a/global_costmap"]["global_costmap"]["ros__parameters"]
    assert (costmap["robot_radius"], costmap["robot_base_frame"], costmap["global_frame"]) == (0.35, "body", "o")
    assert costmap["ground_layer"]["map_topic"] == f"/a/{topics.COSTS.name}"
    assert repr(servers["/a/controller_server"]["ros__parameters"]["FollowPath"]["desired_linear_vel"]) == "1.0"
    assert [filters[f"/a/ekf_{name}"]["ros__parameters"]["world_frame"] for name in ("local", "global")] == ["o", "map"]
    assert all(p.remappings["cmd_vel"].startswith("nav2/") for p in planned.programs if p.package.startswith("nav2"))
    assert servers["/a/collision_monitor"]["ros__parameters"]["cmd_vel_out_topic"] == topics.NAV2_VEL.name
    assert planned.parameters.pilot.nav2 and planned.remappings["/tf"] == "/a/tf"


def test_a_lidar_keeps_its_own_ranges(tmp_path):
    lidar = "        lidar: {topic: /scan, obstacle_max_range: 10.0}\n        camera:\n"
    (tmp_path / "nav2.yaml").write_text(resource("config/nav2.yaml").read_text().replace("        camera:\n", lidar))
    servers = parameters(plan("nav2", {"nav2_params": str(tmp_path / "nav2.yaml")}), "planner_server")
    layer = servers["/local_costmap"]["local_costmap"]["ros__parameters"]["obstacle_layer"]
    assert (layer["lidar"]["obstacle_max_range"], layer["camera"]["obstacle_max_range"]) == (10, 1.45)


def test_each_cameras_calibration_is_sought_beside_its_picture():
    remappings = plan("perception", {"image": "/a/image", "depth": "/b/image"}).remappings
    assert [remappings[t.name] for t in (topics.CAMERA_INFO, topics.DEPTH_INFO)] == ["/a/camera_info", "/b/camera_info"]


@pytest.mark.parametrize("fused", [False, True])
@pytest.mark.parametrize("base", ["encoders", "motors"])
def test_one_node_owns_each_transform(base, fused):
    planned = plan("field", {base: "true", "nav2": "true", "localization": str(fused), "encoders.publish_tf": "true"})
    owners = [
        "encoders" in planned.nodes and planned.parameters.encoders.publish_tf,
        *(program.parameters.get("enable_odom_tf") or program.name == "ekf_local" for program in planned.programs),
    ]
    assert sum(map(bool, owners)) == 1 and ("gps_gate" in planned.nodes) == fused
    assert [program.package for program in planned.programs].count("robot_state_publisher") == 1


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"nav2": "true", "platform": "pushed"}, "platform: driven"),
        ({"nav2": "true", "nav2_params": str(resource("config/robot.yaml"))}, "no section for controller_server"),
        ({"localization": "true", "localization_params": "/nowhere.yaml"}, "cannot read"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_starts(arguments, words):
    with pytest.raises(SettingsError, match=words):
        plan("field", arguments)


def test_the_urdf_mounts_the_sensors_as_the_profile_does():
    mounts = {"camera": {"pitch_deg": 12, "yaw_deg": 5, "left": 0.1}, "imu": {"roll_deg": 90, "yaw_deg": -90}}
    robot = Robot.parse({**mounts, "footprint": {"base_height": 0.05}}, "")
    by_profile, by_urdf = Body(robot), Body(Robot.parse({"footprint": {"base_height": 0.05}}, ""))
    for joint in ElementTree.fromstring(urdf(robot)).findall("joint"):
        place, angles = (np.array(joint.find("origin").get(name).split(), float) for name in ("xyz", "rpy"))
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = from_degrees(*np.degrees(angles)), place
        by_urdf.feed(Transform(joint.find("parent").get("link"), joint.find("child").get("link"), matrix), 0)
    wanted, got = (body.camera(robot.frames.camera, (64, 48)) for body in (by_profile, by_urdf))
    assert np.allclose(wanted.rotation, got.rotation) and np.allclose(wanted.position, got.position)
    assert np.allclose(by_profile.imu_mount(IMU_FRAME), by_urdf.imu_mount(IMU_FRAME), atol=1e-7)


def facing(yaw_deg):
    return Imu("base_link", from_degrees(0, 0, yaw_deg), np.zeros(3), np.array([0, 0, 9.8]))


@pytest.mark.parametrize("compass", [True, False])
def test_the_gate_finds_the_heading_with_a_wrong_compass_or_none(compass):
    gate, frame, refusals = Gate(Robot(), GateSettings(compass=compass)), LocalFrame(48, 12), []
    for tick in range(400):
        gate.feed(facing(-25), tick / 10)
        gate.feed(Odometry(tick / 20, 0, 0), tick / 10)
        if tick % 10 == 0:
            refusals.append(gate.refusal(Fix(*frame.to_degrees(0, tick / 20), 1), tick / 10))
    assert gate.heading(40) == pytest.approx(math.pi / 2, abs=0.05)
    assert refusals[-1] is None and (compass or "heading is not known" in refusals[0])


def test_a_filter_that_has_gone_astray_is_not_followed():
    locator = Locator(Robot(), GateSettings(), frame := LocalFrame(48, 12))
    for now, (east, followed) in enumerate([(3, 3), (40, 0), (2, 2)]):
        for reading in (Fix(48, 12, 1), FusedFix(Fix(*frame.to_degrees(east, 0), 0.2)), FusedHeading(0, 0, 0)):
            locator.feed(reading, now)
        assert locator.pose(now).position == pytest.approx(followed, abs=0.01)


def test_the_gate_drops_bad_fixes_and_believes_a_lasting_change():
    gate, frame, passed = Gate(Robot(), GateSettings()), LocalFrame(48, 11.9999), []
    bad = {0: Fix(0, 0, 1), 1: NO_FIX, 8: Fix(0, 0, 1), 9: Fix(48, 12, 50), 10: Fix(48.001, 12, 1), 11: Fix(-48, 12, 1)}
    for second in range(40):
        for tick in range(10):
            gate.feed(facing(0.01), second + tick / 10)
            gate.feed(Odometry((second + tick / 10) / 2, 0, 0), second + tick / 10)
        fix = bad.get(second) or Fix(*frame.to_degrees(second / 2, 40 * (second >= 25)), 1)
        passed.append(not gate.refusal(fix, second + 0.95))
    assert np.flatnonzero(np.logical_not(passed)).tolist() == sorted([*bad, 2, 25, 26, 27, 28])


def test_the_gate_completes_a_fix_for_navsat_transform(ros):
    ros.start("gps_gate")
    good, gps = ros.listen(topics.GATED_FIX), ros.publisher(topics.GPS)
    headings, imu = ros.listen(topics.HEADING), ros.publisher(topics.IMU)

    def sense(fix):
        imu.publish(sensor_messages.imu(facing(30), ros.now()))
        gps.publish(fix)

    ros.until(lambda: ros.says("gps_gate", "has no fix"), lambda: sense(NavSatFix()))
    bare = NavSatFix(header=convert.header(5, "/gps"), latitude=48.0, longitude=12.0, altitude=math.nan)
    bare.status.status = 0
    assert not good and ros.until(lambda: good and headings, lambda: sense(bare))
    assert np.allclose(messages.read_imu(headings[0]).orientation, facing(30).orientation)
    assert (good[0].latitude, good[0].altitude, good[0].position_covariance[0]) == (48, 0, messages.UNSTATED_SIGMA**2)
    assert good[0].header == convert.header(5, "gps")


def sound_robot():
    def end(node, topic, kind="diagnostic_msgs/DiagnosticArray", reliable=True, latched=False):
        return Endpoint(f"/{node}", topic, kind, reliable, latched)

    inputs = [(f"/{topic.name}", topic.type) for topic in (topics.SCAN, topics.COSTS, topics.PACE)]
    survey = Survey("/", health={"/nav2_inputs": (0, "running")})
    survey.publishers = [end("nav2_inputs", "/diagnostics"), *(end("nav2_inputs", *sent) for sent in inputs)]
    survey.publishers.append(end("controller_server", "/cmd_vel", "geometry_msgs/Twist"))
    survey.subscribers = [end("controller_server", *sent) for sent in inputs]
    survey.links = {("odom", "footprint"): [Arrival(t, t) for t in range(20)], ("footprint", "base_link"): []}
    survey.sim_time = {"/nav2_inputs": False, "/controller_server": False}
    return survey, end


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda s, end: None, None),
        (lambda s, end: s.links.pop(("footprint", "base_link")), "none joins odom and base_link on /tf"),
        (lambda s, end: s.links.update({("odom", "base_link"): []}), "base_link has the parents footprint and odom"),
        (lambda s, end: s.links["odom", "footprint"].reverse(), "two nodes seem to publish odom to footprint"),
        (lambda s, end: s.sim_time.update({"/controller_server": True}), "true in /controller_server, and false in"),
        (lambda s, end: s.sim_time.update(dict.fromkeys(s.sim_time, True)), "nothing publishes the clock"),
        (lambda s, end: s.links.update({("map", "odom"): [Arrival(99, 1)]}), "map to odom is stamped 98.0 s behind"),
        (lambda s, end: s.subscribers.pop(0), "nothing reads /ground/scan"),
        (lambda s, end: s.subscribers.append(end("rviz", "/ground/scan", topics.SCAN.type, latched=True)), "volatile"),
        (
            lambda s, end: s.subscribers.append(end("base", "/cmd_vel", "geometry_msgs/TwistStamped")),
            "enable_stamped_cmd_vel to true",
        ),
    ],
)
def test_the_doctor_names_the_usual_faults(spoil, words):
    survey, end = sound_robot()
    spoil(survey, end)
    said = [f.found + f.fix for f in check_live(survey, 0.35) if f.level != "ok" and f.check != "motor timeout"]
    assert [words in sentence for sentence in said] == ([True] if words else []), said
