"""A made-up robot, which drives over grounds at any speed: each ground's shaking grows and rises in pitch with it."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.signal import lfilter

from forestnav_ros import topics
from forestnav_ros.hardware.bag_messages import new_message, serialised
from forestnav_ros.hardware.bag_writer import BagWriter
from forestnav_ros.outgoing import Outgoing
from forestnav_ros.robot import Robot
from forestnav_ros.terrain.feel.joints import WheelJoints
from forestnav_ros.terrain.feel.window import Windows
from forestnav_ros.terrain.fitting.learn import LABELLED_MARGIN, learn
from forestnav_ros.terrain.fitting.samples import Samples
from forestnav_ros.vision.body import Imu

START, RADIUS, SPEEDS = 1_700_000_000.0, 0.1, (0.4, 1.2)
GROUNDS = {
    "paving": (0.3, -0.3, 1.0),
    "gravel": (1.2, -0.3, 1.3),
    "grass": (0.5, 0.5, 1.6),
    "sand": (0.4, 0.85, 3.0),
    "rocks": (4.0, 0.7, 1.8),
}
"""The size of the shaking at 1 m/s, how slow it is, and the motors' current."""


@dataclass(frozen=True)
class Rig:
    imu_hz: int = 50
    wheels: bool = True
    currents: bool = True
    mount: tuple = ((1, 0, 0), (0, 1, 0), (0, 0, 1))
    joints: tuple = ("front_left_wheel", "front_right_wheel")

    def drive(self, grounds, seconds=16, seed=0, speeds=SPEEDS):
        """Times and readings. Each ground lasts `seconds`, in which the speed changes once; None is a standstill."""
        rng, events, half = np.random.default_rng(seed), [], seconds * self.imu_hz // 2
        for number, ground in enumerate(np.repeat(np.array(grounds, object), 2)):
            (size, memory, current), speed = GROUNDS.get(ground, (0, 0, 0)), rng.uniform(*speeds) if ground else 0
            memory *= 1.1 - 0.2 * speed
            shakes = lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.normal(0, size * speed, (half, 6)), axis=0)
            values = (shakes + rng.normal(0, 0.03, (half, 6))) * (0.6, 0.6, 1, 0.15, 0.15, 0.05) + (0, 0, 9.81, 0, 0, 0)
            for place, (acceleration, turn_rates) in enumerate(values.reshape(half, 2, 3) @ np.array(self.mount)):
                time = START + (number * half + place) / self.imu_hz
                if self.wheels and place % (self.imu_hz // 10) == 0:
                    rates, drawn = rng.normal([[speed / RADIUS], [current * (1 + 0.3 * speed)]], 0.05, (2, 2)).tolist()
                    events.append((time, WheelJoints((0, 0), tuple(rates), tuple(drawn) if self.currents else None)))
                events.append((time, Imu("imu", None, turn_rates, acceleration)))
        return events

    def message(self, outgoing, time, reading):
        if isinstance(reading, Imu):
            return topics.IMU, outgoing.imu(reading, time)
        joints = outgoing.joints(reading, time)
        joints.name = list(self.joints)
        return topics.JOINTS, joints

    def record(self, folder, events):
        folder.mkdir(parents=True)
        kinds = [replace(topic, name=f"/{topic.name}") for topic in (topics.IMU, topics.JOINTS)]
        writer, outgoing = BagWriter(folder, kinds), Outgoing(new_message)
        for topic in kinds:
            writer.declare(topic)
        for time, reading in events:
            topic, message = self.message(outgoing, time, reading)
            writer.add(f"/{topic.name}", round(time * 1e9), serialised(message))
        writer.close()
        return folder


def answers(feel, events):
    return [felt for time, reading in events if (felt := feel.feed(reading, time))]


def fitted(rig, grounds, speeds=None):
    """A model from a labelled run on each ground."""
    runs = []
    for seed, ground in enumerate(grounds, 100):
        cutter, events = Windows(Robot()), rig.drive([ground] * 6, 6, seed, (speeds or {}).get(ground, SPEEDS))
        runs.append([window for time, reading in events if (window := cutter.feed(reading, time))])
    labels = np.repeat(np.arange(len(runs)), [len(run) for run in runs])
    samples = Samples([window for run in runs for window in run], labels)
    return learn(samples, labels, grounds, Robot(), 0, LABELLED_MARGIN)
