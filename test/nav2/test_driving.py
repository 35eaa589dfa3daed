"""Nav2 drives the simulated rover along a GPS route, through the waypoint manager and the pilot."""

from dataclasses import dataclass

import numpy as np
import pytest
from launcher import inside

from forestnav_ros import messages, topics
from forestnav_ros.robot import Robot
from forestnav_ros.sim.judge import judge, time_limit
from forestnav_ros.sim.scenarios import make_world
from forestnav_ros.sim.simulator import EPOCH

SCENARIO, SEEDS = "three-points", range(10)
ENDINGS = ("at the end of the route", "no way found")


@dataclass
class Drive:
    track: np.ndarray
    seconds: float
    reached: bool
    collided: bool
    ending: str
    log: str


def drive(ros, launch, seed):
    world, robot, rover = make_world(SCENARIO, seed), Robot(), f"seed_{seed}/sim"
    truth, decisions = ros.listen(inside(topics.TRUTH, rover)), ros.listen(inside(topics.DECISION, rover))
    arguments = f"scenario:={SCENARIO}", f"seed:={seed}", "nav2:=true", "localization:=true"
    process, limit = launch("sim", *arguments, namespace=f"seed_{seed}"), time_limit(world, robot, robot.limits.speed)
    seconds, ending = 0, ""
    while not ending:
        seconds += 1
        ros.until(lambda: truth and messages.stamp_of(truth[-1]) > EPOCH + seconds)  # noqa: B023
        said = ros.health(f"{rover}/waypoint_manager")[-1:]
        ending = next((words for words in said if words.startswith(ENDINGS)), "out of time" * (seconds > limit))
        if decisions and decisions[-1].status[0].name == "FAULT":
            ending = decisions[-1].status[0].message
    launch.stop(process)
    track = np.array([(pose.x, pose.y) for pose in map(messages.read_odometry, truth)])
    reached = ending == ENDINGS[0] and judge(world, robot, robot.limits.speed, track, seconds).reached
    return Drive(track, seconds, reached, ros.says(f"{rover}/simulator", "hit"), ending, ros.log(process))


@pytest.mark.timeout(3600)
def test_nine_of_ten_routes_are_driven_with_no_collision(ros, launch, capsys):
    clean = 0
    for seed in SEEDS:
        run = drive(ros, launch, seed)
        clean += run.reached and not run.collided
        with capsys.disabled():
            print(f"\nseed {seed}: {run.ending} after {run.seconds} s, reached {run.reached}, collided {run.collided}")
    assert clean >= 9
