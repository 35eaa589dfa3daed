"""Every launch file, under `ros2 launch` from a colcon install, for two rovers at once."""

import json
import os
import re
import signal
import subprocess

import pytest
from launcher import CHECKOUT, inside
from ros_harness import COMMAND
from std_srvs.srv import SetBool

from forestnav_ros import messages, topics
from forestnav_ros.modes import MODES, plan
from forestnav_ros.nodes import convert, sensor_messages
from forestnav_ros.pilot.readings import Odometry, State

ROVERS = ("rover_1", "rover_2")
ARGUMENTS = {
    "field": {"localization": "true"},
    "nav2": {"localization": "true"},
    "replay": {"loop": "true"},
    "sim": {"speed": "0.25"},
}


def test_each_mode_has_a_launch_file():
    assert {path.name for path in (CHECKOUT / "launch").glob("*.py")} == {f"{mode}.launch.py" for mode in MODES}


@pytest.mark.parametrize("mode", MODES)
def test_two_rovers_start_and_shut_down_cleanly(ros, launch, mode):
    """No device is plugged in, so the nodes only say that they wait. Nav2 needs odometry to become active."""
    arguments = ARGUMENTS.get(mode, {})
    processes = [launch(mode, *(f"{k}:={v}" for k, v in arguments.items()), namespace=rover) for rover in ROVERS]
    planned = plan(mode, arguments)
    bases = [ros.publisher(inside(topics.ODOMETRY, rover), 0) for rover in ROVERS]

    def stand():
        for base in bases:
            base.publish(sensor_messages.odometry(Odometry(0, 0, 0), convert.header(ros.now(), "odom"), "base_link"))

    nodes = [f"{rover}{planned.resolved(node)}" for rover in ROVERS for node in planned.nodes]
    ros.until(lambda: all(map(ros.health, nodes)), stand)
    if mode == "nav2":
        ros.until(lambda: all("Managed nodes are active" in ros.log(process) for process in processes), stand)
    assert [launch.stop(process) for process in processes] == [[], []], ros.log(processes[0])


@pytest.mark.parametrize(("one_process", "name"), [(True, "together"), (False, "pilot")])
def test_a_dead_pilot_comes_back_disarmed(ros, launch, one_process, name):
    decisions = ros.listen(topics.DECISION)
    process = launch("field", f"one_process:={one_process}", "site:=1e3")
    ros.until(lambda: decisions)
    assert ros.call(SetBool, "pilot/arm", data=True).success
    ros.until(lambda: messages.read_decision(decisions[-1]).state is State.HOLD)
    os.kill(int(re.search(rf"\[{name}-\d+\]: process started with pid \[(\d+)", ros.log(process))[1]), signal.SIGKILL)
    ros.until(lambda: messages.read_decision(decisions[-1]).state is State.DISARMED)
    ros.until(lambda: ros.says("indicator", "the pilot is silent") and ros.says("recorder", "nothing to record"))


def test_two_rovers_under_nav2_keep_to_themselves(ros, launch):
    """Each drives off, on transforms of its own, and the doctor finds nothing wrong with how they are wired."""
    arguments = "scenario:=three-points", "nav2:=true", "terrain_sight.enabled:=false", "speed:=0.5"
    truths = [ros.listen(inside(topics.TRUTH, f"{rover}/sim")) for rover in ROVERS]
    processes = [launch("sim", *arguments, f"seed:={700_000 + n}", namespace=rover) for n, rover in enumerate(ROVERS)]
    for truth in truths:
        ros.until(lambda: truth and abs(complex(truth[-1].pose.pose.position.x, truth[-1].pose.pose.position.y)) > 1)  # noqa: B023
    assert not [name for name in ("/tf", "/tf_static", "/clock", "/cmd_vel") if ros.node.count_publishers(name)]
    doctor = [*COMMAND, "doctor", "--json", "--seconds=8", f"--namespace={ros.namespace}/{ROVERS[0]}/sim"]
    findings = json.loads(subprocess.run(doctor, capture_output=True).stdout)["findings"]
    wiring = [
        (f["check"], f["level"])
        for f in findings
        if f["check"] in ("transforms", "clocks", "Nav2") or "hear" in f["found"]
    ]
    assert wiring == [("transforms", "ok")], findings
    assert [launch.stop(process) for process in processes] == [[], []], ros.log(processes[0])
