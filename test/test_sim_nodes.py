from dataclasses import replace

import numpy as np

from forestnav_ros import messages, modes, topics
from forestnav_ros.pilot.pilot import TOLD_TO_STAND
from forestnav_ros.robot import Robot
from forestnav_ros.sim.judge import judge
from forestnav_ros.sim.scenarios import make_world
from forestnav_ros.sim.simulator import EPOCH

SEED = 700_001


def in_sim(topic):
    return replace(topic, name=f"sim/{topic.name.lstrip('/')}")


def test_a_trial_runs_through_the_real_nodes(ros):
    truth, decisions = ros.listen(in_sim(topics.TRUTH)), ros.listen(in_sim(topics.DECISION))
    strays = [ros.listen(topic) for topic in (topics.CMD_VEL, in_sim(topics.CMD_VEL), topics.CLOCK, topics.TF)]
    ros.run("sim", "scenario:=short-trail", f"seed:={SEED}", "speed:=5")
    for seconds in range(10, 200, 10):
        ros.until(lambda: truth and messages.stamp_of(truth[-1]) > EPOCH + seconds)  # noqa: B023
        if decisions[-1].status[0].message == TOLD_TO_STAND:
            break
    track = np.array([(pose.x, pose.y) for pose in map(messages.read_odometry, truth)])
    assert judge(make_world("short-trail", SEED), Robot(), 0.5, track, seconds).reached
    assert set(ros.health("sim/simulator")) == {"running"}
    assert not any(strays)


def test_the_person_pushes_as_the_rings_say(ros):
    truth = ros.listen(in_sim(topics.TRUTH))
    ros.run("sim", "scenario:=short-trail", f"seed:={SEED}", "speed:=8", "platform:=pushed")
    ros.until(lambda: truth and np.hypot(truth[-1].pose.pose.position.x, truth[-1].pose.pose.position.y) > 1.2)
    assert messages.stamp_of(truth[-1]) - EPOCH > 8


def test_the_simulation_keeps_to_this_machine_and_its_own_clock():
    plan = modes.plan("sim", {})
    assert plan.environment["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
    assert not plan.parameters.waypoint_manager.state_file and not plan.parameters.indicator.device
    assert all(plan.parameters_of(node)["use_sim_time"] for node in plan.nodes)
