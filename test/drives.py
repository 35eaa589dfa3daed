"""Made-up drives whose true actions are known."""

import math
from typing import NamedTuple

import numpy as np
from makers import START, header, jpeg, message, odometry, write_bag

RATE = 200


class Move(NamedTuple):
    action: str
    metres: float
    degrees: float
    seconds: float


def pushes(rng, count):
    """The paper's separate moves, each a little off, with a pause after most."""
    moves = [Move("", 0, 0, 1)]
    for action in rng.choice(["GS", "TL", "TR", "GB"], count, p=[0.5, 0.2, 0.2, 0.1]):
        metres, degrees, seconds = {"GS": (0.5, 0, 1.2), "TL": (0, 15, 0.7), "TR": (0, -15, 0.7), "GB": (0, 180, 3)}[
            action
        ]
        degrees = degrees * rng.uniform(0.85, 1.15) * (rng.choice([1, -1]) if action == "GB" else 1) + rng.normal(
            0, 1.5
        )
        moves.append(Move(action, metres + rng.uniform(0, 0.03), degrees, seconds * rng.uniform(0.8, 1.3)))
        moves.append(Move("", 0, 0, rng.uniform(0.4, 1.5)))
    return moves


def teleoperation(rng, count):
    """No pauses: straights that wander, between bends and an occasional turn round."""
    moves = []
    for action in rng.choice(["TL", "TR", "GB"], count // 2, p=[0.42, 0.42, 0.16]):
        moves.append(Move("GS", (seconds := rng.uniform(1.5, 4)) * 0.4, rng.normal(0, 3), seconds))
        degrees = 180 if action == "GB" else rng.uniform(15, 80) * (1 if action == "TL" else -1)
        seconds = math.radians(abs(degrees)) / rng.uniform(0.3, 0.8)
        moves.append(Move(action, seconds * (0.05 if action == "GB" else 0.3), degrees, seconds))
    return [*moves, Move("GS", 1, 0, 2.5)]


class Drive:
    def __init__(self, moves, smooth=False, rng=None):
        counts = [round(move.seconds * RATE) for move in moves]
        shapes = [np.ones(n) / n if smooth else np.hanning(n) / np.hanning(n).sum() for n in counts]
        advances = np.concatenate([shape * move.metres for shape, move in zip(shapes, moves, strict=True)])
        turns = np.concatenate([shape * math.radians(move.degrees) for shape, move in zip(shapes, moves, strict=True)])
        if smooth:
            advances, turns = (np.convolve(values, np.ones(60) / 60, "same") for values in (advances, turns))
        if rng:  # Rough ground shakes the heading, in step with the speed.
            turns = turns + np.convolve(rng.normal(0, 0.8, len(turns)), np.ones(30) / 30, "same") * advances
        self.times, self.truth = np.arange(len(turns)) / RATE, np.repeat([move.action for move in moves], counts)
        self.distance, self.yaw = advances.cumsum(), turns.cumsum()
        self.x, self.y = (advances * np.cos(self.yaw)).cumsum(), (advances * np.sin(self.yaw)).cumsum()

    def joints(self, at):
        angles = (self.distance[at] + np.array([-0.13, 0.13]) * self.yaw[at]) / 0.05
        angles = (angles * 2400 / math.tau).round() * math.tau / 2400
        names = ["left_wheel_joint", "right_wheel_joint"]
        return message("sensor_msgs/JointState", header=header(START + self.times[at]), name=names, position=angles)

    def odometry(self, at):
        return odometry(START + self.times[at], self.x[at], self.y[at], self.yaw[at])

    def record(self, path, picture, wheels="odometry", rate=50, fps=10, heard=lambda time: True):
        """`picture` takes the true action and the frame's number."""
        samples = [at for at in range(0, len(self.times), RATE // rate) if heard(self.times[at])]
        records = [(f"/{wheels}", START + self.times[at] + 0.003, getattr(self, wheels)(at)) for at in samples]
        for number, at in enumerate(range(0, len(self.times), RATE // fps)):
            time = START + self.times[at]
            records.append(("/camera", time + 0.06, jpeg(picture(self.truth[at], number), time)))
        return write_bag(path, records)

    def truth_at(self, stamp):
        return self.truth[round((float(stamp) - START) * RATE)]
