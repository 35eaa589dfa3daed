"""What each mode starts, and the layout that RViz opens."""

from xml.etree import ElementTree

import pytest
import yaml

from forestnav_ros import topics
from forestnav_ros.errors import ForestnavError, SettingsError
from forestnav_ros.modes import MODES, own_arguments, plan
from forestnav_ros.resources import resource
from forestnav_ros.robot import load_robot
from forestnav_ros.stock.program import OnExit

EVERYTHING = dict.fromkeys(("motors", "joystick", "imu", "gps"), "true")


def program(planned, name):
    (found,) = [p for p in planned.programs if name in (p.executable, *p.arguments)]
    return found


def profile(folder, **content):
    (path := folder / "robot.yaml").write_text(yaml.safe_dump(content))
    return str(path)


@pytest.mark.parametrize("mode", sorted(set(MODES) - {"nav2"}))
def test_no_other_mode_needs_another_package_by_default(mode):
    assert plan(mode, {}).programs == []


def test_the_base_takes_its_figures_from_the_profile(tmp_path):
    robot = profile(
        tmp_path,
        wheels={"diameter": 0.2, "track": 0.4},
        limits={"speed": 0.55, "reverse_speed": 0.1, "turn_rate": 1},
        frames={"base": "chassis", "odom": "wheels"},
    )
    planned = plan("drive", {"motors": "true", "robot": robot, "motors_port": "/dev/a&b"})
    drive = program(planned, "diff_drive_controller").parameters
    assert (drive["wheel_radius"], drive["wheel_separation"]) == (0.1, 0.4)
    assert (drive["linear.x.min_velocity"], drive["linear.x.max_velocity"]) == (-0.1, 0.55)
    assert repr(drive["angular.z.max_velocity"]) == "1.0"  # The controller refuses an integer.
    assert (drive["odom_frame_id"], drive["base_frame_id"]) == ("wheels", "chassis")

    urdf = ElementTree.fromstring(program(planned, "robot_state_publisher").parameters["robot_description"])
    origins = {joint.get("name"): joint.find("origin").get("xyz") for joint in urdf.findall("joint[axis]")}
    assert origins == {drive["left_wheel_names"][0]: "0 0.2 0.1", drive["right_wheel_names"][0]: "0 -0.2 0.1"}
    assert [joint.get("name") for joint in urdf.findall("ros2_control/joint")] == list(origins)
    assert {parent.get("link") for parent in urdf.iter("parent")} == {"chassis", "camera_mount"}
    assert urdf.findtext(".//param[@name='port_name']") == "/dev/a&b"


@pytest.mark.parametrize("mode", ["drive", "collect"])
def test_a_dead_pilot_or_computer_stops_the_motors_in_time(mode):
    planned = plan(mode, {"motors": "true"})
    drive = program(planned, "diff_drive_controller").parameters
    limits = load_robot(planned.robot).limits
    assert 0 < drive["cmd_vel_timeout"] < 0.5 - limits.speed / limits.deceleration
    assert not [name for name in drive if "celeration" in name]
    assert planned.parameters.pilot.velocity_stamped
    urdf = ElementTree.fromstring(program(planned, "robot_state_publisher").parameters["robot_description"])
    assert [0 < 0.02 * int(p.text) < 0.5 for p in urdf.findall(".//param[@name='Bus Watchdog']")] == [True, True]
    assert program(planned, "ros2_control_node").on_exit is OnExit.END_ALL


def test_drivers_are_remapped_to_our_relative_names():
    planned = plan("drive", {**EVERYTHING, "namespace": "rover_1"})
    names = {new for p in planned.programs for new in p.remappings.values()}
    assert names == {topics.JOY.name, topics.IMU.name, topics.GPS.name}
    controller = program(planned, "diff_drive_controller")
    assert {"~/cmd_vel:=cmd_vel", "~/odom:=odom"} <= set(controller.arguments[-1].split())
    assert controller.parameters["tf_frame_prefix_enable"] is False


def test_every_driver_is_a_dependency():
    declared = {entry.text for entry in ElementTree.parse(resource("package.xml")).iter("exec_depend")}
    programs = plan("drive", EVERYTHING).programs
    controllers = {p.parameters["type"].partition("/")[0] for p in programs if "type" in p.parameters}
    assert {p.package for p in programs} | controllers | {"dynamixel_hardware_interface"} <= declared


@pytest.mark.parametrize("timeout", [0.1, 0.4])
def test_the_joystick_repeats_several_times_within_the_pilots_timeout(timeout):
    joy = program(plan("drive", {"joystick": "true", "pilot.timeout": str(timeout)}), "joy_node")
    assert joy.parameters["autorepeat_rate"] * timeout >= 4


def test_collect_with_motors_is_driven_by_joystick_and_shows_the_recorder():
    assert plan("collect", {}).nodes == ("camera", "encoders", "recorder", "indicator")
    planned = plan("collect", {"motors": "true"})
    assert planned.nodes == ("camera", "recorder", "pilot", "indicator")
    assert program(planned, "joy_node").package == "joy"
    assert planned.parameters.indicator.shows == "recorder"
    assert "pilot" in plan("collect", {"joystick": "true", "encoders": "false"}).nodes


@pytest.mark.parametrize(
    ("mode", "given", "robot", "words"),
    [
        ("collect", {"motors": "true", "encoders": "true"}, {}, "both publish the odometry"),
        ("drive", {"motors": "true", "encoders": "true"}, {}, "both publish the odometry"),
        ("drive", {"motors": "true"}, {"platform": "pushed"}, "platform: driven"),
        ("drive", {"motors": "true"}, {"limits": {"speed": 0.5}}, "to 0.26 or less"),
        ("drive", {"motors": "true"}, {"limits": {"turn_rate": 6}}, "lower limits.turn_rate"),
        ("drive", {"motors": "maybe"}, {}, "true or false"),
        ("drive", {"gps": "true", "gps_baud": "fast"}, {}, "such as 9600"),
        ("replay", {"motors": "true"}, {}, "unknown argument"),
    ],
)
def test_what_cannot_work_is_refused(tmp_path, mode, given, robot, words):
    with pytest.raises(SettingsError, match=words):
        plan(mode, {**given, "robot": profile(tmp_path, **robot)})


@pytest.mark.parametrize("model", ["contour.agent", "back.model"])
def test_a_missing_model_is_refused_before_it_can_end_the_shared_process(tmp_path, model):
    with pytest.raises(ForestnavError, match="gone"):
        plan("drive", {"back": "true", model: str(tmp_path / "gone.json")})


@pytest.mark.parametrize(
    ("mode", "typed", "meant"),
    [
        ("replay", "sorce", "source"),
        ("drive", "motor", "motors"),
        ("drive", "IMU", "imu"),
        ("drive", "gsp", "gps"),
        ("drive", "pilto.timeout", "pilot.timeout"),
    ],
)
def test_a_near_miss_on_the_command_line_is_refused(mode, typed, meant):
    with pytest.raises(SettingsError, match=f"did you mean '{meant}'"):
        own_arguments(mode, {typed: "1"}, [typed])


def test_the_arguments_of_an_including_launch_file_pass():
    theirs = dict.fromkeys(("use_namespace", "use_sim_time", "params_file", "robot_name", "use_rviz", "map"), "x")
    ours = {"motors": "true", "pilot.timeout": "0.2"}
    assert own_arguments("drive", {**theirs, **ours, "models": "x"}, [*theirs, *ours]) == ours


@pytest.mark.parametrize(("argument", "package"), [("motors", "controller_manager"), ("rviz", "rviz2")])
def test_run_points_to_ros2_launch_for_other_packages(forestnav, argument, package):
    error = forestnav("run", "drive", f"{argument}:=true", fails=True)
    assert package in error and "ros2 launch forestnav_ros drive.launch.py" in error


@pytest.mark.parametrize(
    ("name", "frame", "count", "nav2s"), [("forestnav", "base_link", 13, 0), ("nav2", "odom", 8, 3)]
)
def test_the_rviz_layout_shows_our_topics(name, frame, count, nav2s):
    layout = yaml.safe_load(resource(f"rviz/{name}.rviz").read_text())["Visualization Manager"]
    assert layout["Global Options"]["Fixed Frame"] == frame
    table, takes = {topic.name: topic for topic in topics.ALL}, {"Map": "OccupancyGrid", "Pose": "PoseStamped"}
    displays = [display for display in layout["Displays"] if "Topic" in display]
    ours = [display for display in displays if display["Topic"]["Value"] in table]
    assert (len(displays), len(displays) - len(ours)) == (count, nav2s)
    assert not any(display["Topic"]["Value"].startswith("/") for display in displays)
    for display in ours:
        topic, kind = table[display["Topic"]["Value"]], display["Class"].removeprefix("rviz_default_plugins/")
        assert topic.type.endswith(f"/{takes.get(kind, kind)}")
        assert (display["Topic"]["Durability Policy"] == "Volatile") == (topic.qos is not topics.Qos.LATCHED)


def test_a_recording_cannot_be_the_camera_of_a_drive():
    with pytest.raises(SettingsError, match="must never steer a rover"):
        plan("drive", {"camera.source": str(resource("bags/sample"))})
