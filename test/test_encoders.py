import binascii
import math
import random
import time

import numpy as np
import pytest
from board import Board
from hypothesis import given
from hypothesis import strategies as st

from forestnav_ros import messages, topics
from forestnav_ros.hardware.encoder_link import LineReader, Ticks
from forestnav_ros.hardware.settings import EncoderSettings
from forestnav_ros.hardware.wheel_odometry import WheelOdometry
from forestnav_ros.robot import Wheels

TICK = math.pi * 0.1 / 2400


def line(*values):
    body = ",".join(map(str, values)).encode()
    return b"$%s*%04X\n" % (body, binascii.crc_hqx(body, 0))


def roll(readings, boots=None):
    """Left and right totals, 20 ms apart."""
    odometry = WheelOdometry(Wheels(), EncoderSettings(left_reversed=False))
    return [
        odometry.add(Ticks(boots[n] if boots else 1, n, 20 * n, *ticks), n / 50) for n, ticks in enumerate(readings)
    ]


@pytest.mark.parametrize("boots", [None, [1, 1, 1, 2, 2]], ids=["unannounced", "announced"])
def test_a_large_first_reading_and_a_reset_to_zero_are_no_jump(boots):
    states = roll([(n, n) for n in (500_000, 500_050, 500_100, 0, 50)], boots)
    assert [state.pose.x / TICK for state in states] == pytest.approx([0, 50, 100, 100, 150])
    assert [state.velocity[0] for state in states] == pytest.approx([0, *[50 * TICK / 0.02] * 4])


def test_the_count_wraps():
    assert roll([(2147483640,) * 2, (-2147483646,) * 2])[-1].pose.x == pytest.approx(10 * TICK)


@given(st.lists(st.binary(max_size=30), min_size=4, max_size=4), st.integers(1, 40))
def test_lines_are_found_among_noise_in_any_pieces(noise, piece):
    sent = [(7, n, 20 * n, -n, 2**31 - n) for n in range(4)]
    stream, reader = b"".join(junk + line(*values) for junk, values in zip(noise, sent, strict=True)), LineReader()
    assert [ticks for at in range(0, len(stream), piece) for ticks in reader.feed(stream[at : at + piece])] == sent


def test_no_garbled_line_gets_through():
    good = line(7, 1, 20, 123456, -654321)
    for at in range(len(good) - 1):
        for byte in set(b"0159,-$*A\n") - {good[at]}:
            assert LineReader().feed(good[:at] + bytes([byte]) + good[at + 1 :]) == []


def test_stamps_follow_the_board_s_clock_through_jitter_drift_and_its_wrap():
    odometry, rng, errors = WheelOdometry(Wheels(), EncoderSettings()), np.random.default_rng(0), []
    for n in range(3000):
        ticks = Ticks(1, n, (2**29 - 30_000 + round(n * 20 * 0.999)) % 2**29, 0, 0)
        errors.append(odometry.add(ticks, n / 50 + rng.exponential(0.004)).time - n / 50)
    assert np.abs(errors[50:]).max() < 0.005


def test_the_covariance_matches_the_spread_of_slipping_wheels():
    rng, steps, ends = np.random.default_rng(0), np.array([[300, 330]] * 40), []
    for _ in range(200):
        slipped = steps + rng.normal(0, 0.03 * np.sqrt(steps * TICK)) / TICK
        ends.append(
            list(vars(roll(np.vstack([[0, 0], slipped.cumsum(axis=0)]).round().astype(int).tolist())[-1].pose).values())
        )
    claimed = roll(np.vstack([[0, 0], steps.cumsum(axis=0)]).tolist())[-1].pose_covariance
    assert np.sqrt(claimed.diagonal()) == pytest.approx(np.std(ends, axis=0), rel=0.2)


class Push:
    """100 m along an S, at 4 m/s to keep the test short."""

    SPEED, LENGTH, SWAY = 4.0, 100.0, 0.5

    def __init__(self):
        self.distance, self._since = 0.0, None

    def go(self):
        self._since = time.monotonic()

    def wait(self):
        self.distance, self._since = self.driven(), None

    def driven(self):
        return min(self.distance + (self.SPEED * (time.monotonic() - self._since) if self._since else 0), self.LENGTH)

    def yaw(self, distance):
        return self.SWAY * np.sin(2 * np.pi * distance / 70)

    def ticks(self):
        distance = self.driven()
        return -(distance - 0.13 * self.yaw(distance)) / TICK, (distance + 0.13 * self.yaw(distance)) / TICK


def test_the_firmware_through_a_bad_line_to_the_node(ros, tmp_path):
    rng, push = random.Random(0), Push()

    def bad_line(data):
        at, luck = rng.randrange(len(data)), rng.random()
        if luck < 0.2:
            return [] if luck < 0.1 else [data[:at] + bytes([data[at] ^ 1 << rng.randrange(8)]) + data[at + 1 :]]
        return (piece for piece in (data[:at], data[at:]) if not time.sleep(0.001))

    board = Board(tmp_path / "encoders", push.ticks, bad_line)
    ros.start("encoders", "/tf:=tf", port=board.link, publish_tf=True)
    odoms, joints = ros.listen(topics.ODOMETRY), ros.listen(topics.JOINTS)
    transforms = ros.listen(topics.Topic("tf", topics.TF.type, topics.TF.qos, "", ""))
    ros.until(lambda: ros.says("encoders", "there is no encoder board at"))
    try:
        board.plug()
        ros.until(lambda: odoms)
        push.go()
        ros.until(lambda: push.driven() > 30)
        board.halt()
        board.boot()
        ros.until(lambda: push.driven() > 55)
        board.line = lambda data: []
        ros.wait(0.3)
        board.line = bad_line
        ros.until(lambda: push.driven() > 70)
        push.wait()  # An unplugged board has no power, so what the wheels do meanwhile is lost to anyone.
        ros.wait(0.2)
        board.unplug()
        ros.until(
            lambda: (
                len([m for m in ros.health("encoders") if m == "running"]) and ros.health("encoders")[-1] != "running"
            )
        )
        board.plug()
        ros.until(lambda: ros.health("encoders")[-1] == "running")
        push.go()
        ros.until(lambda: push.driven() == push.LENGTH)
        ros.wait(0.4)
    finally:
        board.unplug()

    along = (np.arange(10_000) + 0.5) / 100
    end = np.array([np.cos(push.yaw(along)).sum(), np.sin(push.yaw(along)).sum()]) / 100
    times = np.array([messages.stamp_of(odom) for odom in odoms])
    track = np.array([(odom.pose.pose.position.x, odom.pose.pose.position.y) for odom in odoms])
    assert np.hypot(*(track[-1] - end)) < 1
    assert (np.diff(times) > 0).all() and times[-1] == pytest.approx(ros.now(), abs=2)
    assert (np.hypot(*np.diff(track, axis=0).T) < push.SPEED * (np.diff(times) + 0.05)).all()
    assert np.median([odom.twist.twist.linear.x for odom in odoms]) == pytest.approx(push.SPEED, rel=0.03)
    assert np.linalg.eigvalsh(odoms[-1].pose.covariance.reshape(6, 6)).min() > 0
    assert odoms[-1].pose.covariance[35] > odoms[100].pose.covariance[35] > 0
    assert np.mean(joints[-1].position) * 0.05 == pytest.approx(100, rel=0.01)
    assert transforms[-1].transforms[0].transform.translation.x == track[-1, 0]
