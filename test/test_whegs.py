"""The back's core: its limits, its bad input and its file."""

import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forestnav_ros.errors import ModelError, SettingsError
from forestnav_ros.pilot.readings import Decision, State
from forestnav_ros.robot import Orientation, Robot
from forestnav_ros.steering.actions import Action
from forestnav_ros.vision.body import Imu
from forestnav_ros.vision.rotations import from_degrees
from forestnav_ros.whegs.back import LONGEST_STEP_S, PERIOD_S, Back, JointAngle
from forestnav_ros.whegs.chassis import Chassis, load_chassis
from forestnav_ros.whegs.climbers import Climber, climb, survivors
from forestnav_ros.whegs.controller import GENES, load_controller
from forestnav_ros.whegs.interlock import Interlock
from forestnav_ros.whegs.settings import BackSettings


def nose_up(degrees, mount=(0, 0, 0), fused=True, heading=0):
    rotation = from_degrees(0, -degrees, heading) @ from_degrees(*mount)
    return Imu("imu", rotation if fused else None, np.zeros(3), 9.81 * rotation[2])


def make_back(robot=None, **settings):
    return Back(load_controller(), robot or Robot(), BackSettings(**{"joint": ""} | settings))


def run(back, imu, start=0.0, seconds=2.0):
    commands = []
    for now in np.arange(start, start + seconds, PERIOD_S):
        back.feed(imu, now)
        commands.append(back.command(now))
    return commands


def test_it_lifts_the_front_on_the_level_and_lowers_it_over_an_edge():
    assert run(make_back(), nose_up(0))[-1] > 0.1
    assert run(make_back(), nose_up(60))[-1] < -0.3
    assert set(run(make_back(), nose_up(-35))) == {0}


@pytest.mark.parametrize("fused", [True, False])
def test_the_mount_and_the_heading_change_nothing(fused):
    robot = Robot(imu=Orientation(roll_deg=180, pitch_deg=20, yaw_deg=90))
    mounted = run(make_back(robot), nose_up(50, (180, 20, 90), fused, heading=130))
    assert mounted == pytest.approx(run(make_back(), nose_up(50)), abs=1e-6)


def test_a_reversed_joint_gets_the_other_sign():
    plain, mirrored = make_back(joint="j", down_deg=10), make_back(joint="j", down_deg=10, reversed=True)
    plain.feed(JointAngle(0.4), 0)
    mirrored.feed(JointAngle(-0.4), 0)
    assert run(mirrored, nose_up(60)) == [-angle for angle in run(plain, nose_up(60))]


anything = st.lists(st.floats() | st.floats(-10, 10), min_size=6, max_size=6)


@given(st.lists(st.tuples(st.floats(-1, 1), st.floats(-180, 180) | anything), max_size=40))
def test_no_input_or_clock_takes_it_past_its_limits(events):
    back, now, last = make_back(up_deg=3, down_deg=5, rate_deg=40), 0.0, 0.0
    for step, event in events:
        now += step
        back.feed(nose_up(event) if isinstance(event, float) else Imu("imu", None, *np.reshape(event, (2, 3))), now)
        if (angle := back.command(now)) is not None:
            assert math.radians(-5) <= angle <= math.radians(3)
            assert abs(angle - last) <= math.radians(40) * min(max(step, 0), LONGEST_STEP_S) + 1e-9
            last = angle


@pytest.mark.parametrize("value", [math.nan, math.inf, 1e300, 0.0])
def test_it_keeps_still_on_bad_readings_and_then_goes_on_from_there(value):
    back = make_back()
    run(back, nose_up(0, fused=False))
    during = run(back, Imu("imu", None, np.zeros(3), np.full(3, value)), start=2)
    assert set(during[14:]) == {None} and "not valid" in back.trouble
    assert run(back, nose_up(0, fused=False), start=4)[0] == pytest.approx(during[0], abs=0.05)


def test_it_keeps_still_upside_down():
    assert set(run(back := make_back(), nose_up(170))) == {None} and "upside down" in back.trouble


def test_it_sets_off_from_where_the_joint_is():
    back = make_back(joint="spine")
    back.feed(JointAngle(math.nan), 0)
    assert set(run(back, nose_up(0))) == {None} and "spine" in back.trouble
    back.feed(JointAngle(-1.0), 2)
    assert run(back, nose_up(0), start=2)[0] == pytest.approx(-1, abs=0.06)
    assert back.command(4, "stopped") is None
    back.feed(JointAngle(-0.5), 4)
    assert run(back, nose_up(0), start=4)[0] == pytest.approx(-0.5, abs=0.06)


def test_the_interlock_follows_the_pilot():
    interlock = Interlock(needs_pilot=True)
    assert "silent" in interlock.objection(0)
    for state in State:
        interlock.hear(Decision(state, Action.STOP, ""), 1)
        assert bool(interlock.objection(1)) == (state in (State.DISARMED, State.FAULT, State.HOLD))
    assert "silent" in interlock.objection(2) and not Interlock(needs_pilot=False).objection(2)


def test_a_climber_finds_the_top_and_the_best_replace_the_worst():
    def closeness(genes):
        return -float(np.square(np.subtract(genes, 1)).mean())

    assert closeness(climb((0.0,) * GENES, [closeness], 1500, np.random.default_rng(0))) > -0.02
    assert survivors([Climber("a", 0.1), Climber("b", 0.9), Climber("c", 0.5)]) == ["b", "c", "b"]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"format": 2}, "has format 2"),
        ({"genes": [0.0]}, "damaged.*genes"),
        ({"genes": [math.nan] * GENES}, "damaged.*genes"),
        ({"chassis": {"bend_deg": 400}}, "damaged.*bend_deg"),
    ],
)
def test_a_wrong_file_is_refused(tmp_path, change, words):
    with pytest.raises(ModelError, match="cannot read"):
        load_controller(tmp_path)
    (tmp_path / "back.json").write_text(json.dumps(load_controller().model_dump() | change))
    with pytest.raises(ModelError, match=words):
        load_controller(tmp_path)


def test_a_chassis_comes_from_a_file_and_changes(tmp_path):
    (file := tmp_path / "mine.yaml").write_bytes(b"\xef\xbb\xbfMass: 5\r\nspokes: 4\r\n")
    assert load_chassis(file, {"spokes": "5"}, Chassis(track=0.4)) == Chassis(mass=5, spokes=5, track=0.4)
    for change, words in [("wheg_radius", "hit each other"), ("thickness", "reach the ground"), ("trak", "'track'")]:
        with pytest.raises(SettingsError, match=words):
            load_chassis(None, {change: "0.2"}, Chassis())
