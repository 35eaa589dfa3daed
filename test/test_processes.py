"""Nodes that share a process, and processes that die."""

import multiprocessing
import os
import signal
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress

import psutil
import pytest
from rig import Rig
from rig.faults import OF_NODES, OF_ONE_PROCESS, OF_THE_WORLD, suffer
from std_msgs.msg import Bool

from forestnav_ros import topics
from forestnav_ros.nodes.base import ForestnavNode
from forestnav_ros.nodes.exchange import Exchange

FAULTS = {fault.name: fault for fault in OF_NODES + OF_ONE_PROCESS + OF_THE_WORLD}
NO_DEVICES = "camera.source:=/dev/no-such-camera", "indicator.device:=false", "terrain_sight.state_file:="


class Plain(ForestnavNode):
    def health(self):
        return b"\0", "running", {}


@pytest.fixture
def node(ros):
    made = Plain("plain", Exchange(ros.executor), context=ros.context, namespace=ros.namespace)
    ros.executor.add_node(made)
    yield made
    made.destroy_node()


def test_a_message_is_shared_within_a_process_and_arrives_once_when_another_listens(ros, node):
    publisher, every, newest = node.publisher(topics.RECORDING), [], []
    node.subscribe(topics.RECORDING, every.append)
    node.subscribe(topics.RECORDING, newest.append, depth=1)
    ros.until(lambda: publisher.get_subscription_count() == 2)
    sent = [Bool(data=False), Bool(data=True)]
    for message in sent:
        publisher.publish(message)
    ros.until(lambda: newest)
    assert list(map(id, every)) == list(map(id, sent)) and newest[0] is sent[1]

    outside = ros.listen(topics.RECORDING)
    ros.until(lambda: publisher.get_subscription_count() == 3)
    publisher.publish(Bool(data=False))
    ros.until(lambda: outside and len(every) == 3 and len(newest) == 2)
    ros.wait(0.1)
    assert [message.data for message in every] == [False, True, False] and len(outside) == 1


def test_timers_do_not_run_on_the_clock_that_can_be_set_back(node):
    assert node.every(1, lambda: None).clock is node.steady_clock


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


def test_no_node_outlives_a_killed_command(ros):
    process, decisions = ros.run("drive", *NO_DEVICES), ros.listen(topics.DECISION)
    ros.until(lambda: decisions)
    children = psutil.Process(process.pid).children()
    assert {child.name() for child in children} == {"together", "indicator"}
    os.kill(process.pid, signal.SIGKILL)
    ros.until(lambda: not any(map(is_alive, children)))
    ros.until(lambda: decisions[-1].status[0].message == "the pilot has shut down")


def test_a_node_that_refuses_its_first_start_ends_the_command(ros, tmp_path):
    (route := tmp_path / "route.csv").write_text("lat,lon\n50.9,-1.4\n50.901,-1.4\n")
    process = ros.run("drive", *NO_DEVICES, f"route:={route}", f"waypoint_manager.state_file:={route}")
    ros.until(lambda: process.poll() is not None)
    assert process.returncode == 1 and ros.log(process).count("would overwrite the route") == 1


def test_the_rover_stops_for_a_fault_says_why_and_goes_on():
    """In a new process, since the rig's OpenGL needs a thread of its own. How soon it stops is for `make faults`."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as apart:
        apart.submit(suffer_a_few).result()


def suffer_a_few():
    """A frozen recorder must not keep frames from the others."""
    with Rig("trail", 700_000, "one_process:=false", width=256, fps=10, jumps=True) as rig:
        for name in ("freeze recorder", "kill road_centre", "the clock jumps back", "unplug the camera"):
            assert rig.until(rig.is_driving), "".join(rig.log)
            verdict = suffer(rig, FAULTS[name], 1.5)
            assert not verdict.failures and (verdict.stood or not FAULTS[name].blinds), name
