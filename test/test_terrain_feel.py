"""The core of terrain by feel, and its node."""

import math
import subprocess
import sys
from dataclasses import replace
from time import sleep

import numpy as np
import pytest
from terrain_drives import START, Rig, answers, fitted

from forestnav_ros import messages, topics
from forestnav_ros.hardware.bag_messages import new_message
from forestnav_ros.outgoing import Outgoing
from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.robot import Robot
from forestnav_ros.tables import read_table
from forestnav_ros.terrain.feel.feel import Feel
from forestnav_ros.terrain.feel.joints import WheelJoints
from forestnav_ros.terrain.felt import UNKNOWN, Felt
from forestnav_ros.vision.body import Imu

KNOWN = ["paving", "gravel", "sand"]
ON_ITS_SIDE = ((0, 1, 0), (0, 0, 1), (1, 0, 0))


@pytest.fixture(scope="module")
def model():
    return fitted(Rig(), KNOWN)


def settled(felts, number, seconds):
    """The answers on a drive's `number`th ground, after two seconds to notice it."""
    return [felt for felt in felts if number * seconds + 1 <= felt.since - START < (number + 1) * seconds - 1.1]


@pytest.mark.parametrize(
    "rig", [Rig(), Rig(imu_hz=20), Rig(imu_hz=200, currents=False), Rig(wheels=False), Rig(mount=ON_ITS_SIDE)]
)
def test_grounds_are_known_with_whatever_sensors_there_are(rig):
    felts = answers(Feel(Robot(), fitted(rig, KNOWN)), rig.drive(KNOWN, 8, seed=1))
    for number, ground in enumerate(KNOWN):
        assert np.mean([felt.terrain == ground for felt in settled(felts, number, 8)]) > 0.85
    assert len(felts) == pytest.approx(4 * 23, abs=1)


def test_speed_is_not_taken_for_ground():
    slow_gravel_fast_paving = fitted(Rig(), ["gravel", "paving"], {"gravel": (0.2, 0.5), "paving": (0.9, 1.8)})
    felts = answers(Feel(Robot(), slow_gravel_fast_paving), Rig().drive(["gravel"], speeds=(1.0, 1.2)))
    assert np.mean([felt.terrain == "gravel" for felt in felts]) > 0.9


def test_new_ground_is_unknown_and_a_standstill_holds_the_answer(model):
    felts = answers(Feel(Robot(), model), Rig().drive(["rocks", "sand", None], 10, seed=2))
    assert {felt.terrain for felt in settled(felts, 0, 10)} == {UNKNOWN}
    assert np.mean([felt.terrain == "sand" for felt in settled(felts, 1, 10)]) > 0.8
    last = [felt for felt in felts if felt.moving][-1]
    assert {replace(felt, since=0) for felt in settled(felts, 2, 10)} == {replace(last, since=0, moving=False)}


def test_an_answer_never_depends_on_later_readings(model):
    events = Rig().drive(KNOWN, 4)
    early = answers(Feel(Robot(), model), events[: len(events) // 2])
    assert early == answers(Feel(Robot(), model), events)[: len(early)]


@pytest.mark.parametrize(
    ("rig", "words"),
    [
        (Rig(imu_hz=100), "at 50 Hz, not at 100 Hz"),
        (Rig(wheels=False), "wheel joints, not an IMU alone"),
        (Rig(currents=False), "motor currents"),
        (Rig(mount=ON_ITS_SIDE), "another way up"),
    ],
)
def test_a_model_is_not_applied_to_other_sensors(model, rig, words):
    feel = Feel(Robot(), model)
    assert {felt.terrain for felt in answers(feel, rig.drive(["sand"], 2))} == {UNKNOWN} and words in feel.misfit


def test_bad_readings_and_clocks_do_no_harm(model):
    events = Rig().drive(["gravel"], 6)
    wild = [Imu("imu", None, np.full(3, bad), np.full(3, bad)) for bad in (math.nan, math.inf, 1e200)]
    wild += [WheelJoints((math.inf, 0), (math.nan, 1)), Odometry(math.nan, 0, 0), None]
    spoiled = [(time, one) for time, reading in events for one in (*wild, reading)]
    clean = answers(Feel(Robot(), model), events)
    assert answers(feel := Feel(Robot(), model), spoiled) == clean
    assert len(answers(feel, events)) == len(clean)  # The clock has jumped back.
    other_clock = [(time - 1000 * isinstance(reading, WheelJoints), reading) for time, reading in events]
    assert answers(Feel(Robot(), model), other_clock) == clean


def test_wheels_may_give_only_wrapped_angles_or_only_odometry():
    for wheels in (
        lambda time: WheelJoints((4 * time % math.tau,) * 2, (math.nan,) * 2),
        lambda time: Odometry(0.2 * time, 0, 0),
    ):
        feel = Feel(Robot())
        for time, imu in Rig(wheels=False).drive(["paving"], 2):
            answers(feel, [(time, wheels(time - START)), (time, imu)])
        assert feel.window.rates == pytest.approx((4, 4), rel=1e-3)


def test_a_wheel_that_spins_without_turning_the_rover_costs():
    def turning(start, grip):
        imu = Imu("imu", None, np.array([0, 0, 0.8 * grip]), np.array([0, 0, 9.81]))
        return [(start + n / 20, reading) for n in range(120) for reading in (WheelJoints((0, 0), (-2, 2)), imu)]

    feel = Feel(Robot())
    assert answers(feel, turning(0, 1))[-1].cost == 0 and answers(feel, turning(6, 0.3)[:80])[-1].cost > 0.9


@pytest.mark.parametrize("speed", [0.15, 0.5])
def test_with_no_model_stones_and_mud_cost_at_any_speed_and_slopes_do_not(speed):
    from forestnav_ros.sim.physics import Physics
    from forestnav_ros.sim.simulator import Simulator

    simulator, feel, costs = Simulator("site-b", 500000, Robot()), Feel(Robot()), []
    land = replace(simulator.world.land, patches=np.zeros_like(simulator.world.land.off_trail))
    cleared = replace(simulator.world, land=land, obstacles=simulator.world.obstacles[:0])
    simulator.physics = Physics(cleared, Robot(), np.random.default_rng(0))
    for patch in (0, 0, 0, 1, -1):
        land.patches[:], events = patch, []
        for _ in range(120):
            simulator.command(speed, 0.1 * speed)
            events += [(simulator.time, reading) for reading in simulator.tick()]
        costs.append(np.median([felt.cost for felt in answers(feel, events)]))
    assert max(costs[:3]) < 0.25 and min(costs[3:]) > 0.5


def test_the_message_holds_it_all():
    out, felt = Outgoing(new_message), Felt("wet <leaves>", 0.123456789, 1 / 3, False, START + 0.123456)
    assert messages.read_felt(out.felt(felt, out.header(1))) == felt
    assert messages.read_felt(out.felt(replace(felt, cost=math.nan), out.header(1))) is None


def test_the_node_answers_as_replay_does(ros, forestnav, model, tmp_path):
    from forestnav_ros.nodes.sensor_messages import OUTGOING

    (file := tmp_path / "model.json").write_text(model.model_dump_json())
    ros.start("terrain_feel", model=file)
    events = (rig := Rig()).drive(["gravel", "sand"], 4, seed=3)
    forestnav("replay", rig.record(tmp_path / "bag", events), "--terrain-model", file, "--out", tmp_path / "out")
    rows = [row for _, row in read_table(tmp_path / "out/terrain.csv", ["time"])]

    heard, publishers = ros.listen(topics.TERRAIN_FELT), {t: ros.publisher(t) for t in (topics.IMU, topics.JOINTS)}
    ros.until(lambda: ros.says("terrain_feel", "no IMU"))
    for time, reading in events:
        topic, message = rig.message(OUTGOING, time, reading)
        publishers[topic].publish(message)
        sleep(0.001)
    ros.until(lambda: len(heard) == len(rows))
    assert [messages.stamp_of(message) for message in heard] == pytest.approx(
        [float(r["time"]) for r in rows], abs=1e-5
    )
    # DDS keeps no order between topics, so a wheel reading may fall in the next window.
    same = [messages.read_felt(message).terrain == row["terrain"] for message, row in zip(heard, rows, strict=True)]
    assert sum(same) >= len(rows) - 2 and {"gravel", "sand"} <= {row["terrain"] for row in rows}


def test_running_needs_none_of_the_fitting_libraries():
    pytest.importorskip("rclpy")
    check = "import sys, forestnav_ros.nodes.terrain_feel; assert not {'sklearn', 'hmmlearn'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
