"""A trial's figures, from decisions and odometry."""

import math

import numpy as np
import pytest

from forestnav_ros.field.score import TrialScore
from forestnav_ros.pilot.readings import Decision, Odometry, State
from forestnav_ros.steering.actions import Action

GOING = Decision(State.GO_STRAIGHT, Action.GS, "open", 0.5)
DISARMED = Decision(State.DISARMED, Action.STOP, "not armed")
FAULT = Decision(State.FAULT, Action.FAULT, "held too long")


def hold(reason):
    return Decision(State.HOLD, Action.STOP, reason)


def figures(decisions, poses):
    score = TrialScore()
    for number, (decision, pose) in enumerate(zip(decisions, poses, strict=True)):
        score.add(number / 10, decision, None if pose is None else Odometry(*pose))
    return score.figures()


def driven(poses):
    return figures([GOING] * len(poses), poses)


def straight(metres):
    return [(x, 0.0, 0.0) for x in np.linspace(0, metres, round(20 * metres) + 1)]


def test_each_pushed_cycle_counts_once():
    actions = ["GS", "GS", "TL", "GS", "TR", "WAYPOINT", "GB", "GB", "GB", "LIFT", "GS"]
    decisions = [Decision(State.AVOID, Action(a), "", cycle=n) for n, a in enumerate(actions, 1) for _ in range(40)]
    found = figures(decisions, [None] * len(decisions))
    assert found["actions"] == {"GS": 4, "TL": 1, "TR": 1, "GB": 3, "WAYPOINT": 1, "LIFT": 1}
    assert (found["turning_rate"], found["lifts"], found["distance_m"], found["duration_s"]) == (0.5, 1, None, 43.9)


def test_driven_motion_is_put_in_the_papers_units():
    spin = [(5.0, 0.0, math.remainder(yaw, math.tau)) for yaw in np.linspace(0, 1.5 * math.pi, 60)]
    back = [(5.0, 0.0, yaw) for yaw in np.linspace(-math.pi / 2, -math.pi, 20)]
    found = driven(straight(5) + spin + back)
    assert [found["actions"][name] for name in ("GS", "TL", "TR")] == [10, 18, 6]
    assert (found["distance_m"], found["turning_rate"]) == (5, 2.4)


def test_noise_adds_no_distance_and_no_turns():
    poses = np.array([(0.0, 0.0, 0.0)] * 2000 + straight(20))
    found = driven(poses + np.random.default_rng(0).normal(0, (0.015, 0.015, 0.03), poses.shape))
    assert found["distance_m"] == pytest.approx(20, rel=0.02) and found["turning_rate"] == 0


def test_a_circle_keeps_its_length():
    circle = [(math.sin(a), 1 - math.cos(a), a) for a in np.linspace(0, math.tau, 126)]
    assert driven(circle)["distance_m"] == pytest.approx(math.tau, rel=0.01)


@pytest.mark.parametrize("silence", [0, 50])
def test_a_reset_adds_nothing(silence):
    first = [(3.0, x, math.pi / 2) for x, _, _ in straight(4)]
    found = driven(first + [None] * silence + [(math.nan, 0, 0)] + straight(2))
    assert (found["distance_m"], found["turning_rate"]) == (6, 0)


def test_a_gap_in_the_odometry_loses_no_distance():
    poses = straight(6)
    assert driven(poses[:20] + [None] * 60 + poses[80:])["distance_m"] == 6


def test_stops_count_from_setting_off_and_the_trial_ends_with_the_last():
    plan = [hold("no frames yet"), DISARMED, GOING, hold("dark"), hold("stale"), GOING, hold("dark"), FAULT, DISARMED]
    decisions = [decision for decision in plan for _ in range(10)]
    found = figures(decisions, straight(10)[: len(decisions)])
    assert (found["stops"], found["stop_reasons"]) == (2, {"dark": 2})
    assert (found["duration_s"], found["distance_m"]) == (4, 2)


def test_there_is_no_turning_rate_without_a_step():
    assert TrialScore().figures()["turning_rate"] is None
    assert driven([(0.0, 0.0, yaw / 10) for yaw in range(20)])["turning_rate"] is None
