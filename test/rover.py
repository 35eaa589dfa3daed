"""A pilot on a flat world of round trunks, with a perfect camera and wheels that do as they are told."""

import numpy as np
from scenes import CAMERA, EVERYWHERE

from forestnav_ros.pilot.pilot import Pilot
from forestnav_ros.pilot.readings import Odometry, RoadLines
from forestnav_ros.pilot.settings import PilotSettings
from forestnav_ros.road.ground import see_ground
from forestnav_ros.robot import Robot
from forestnav_ros.steering.actions import CLASSES
from forestnav_ros.steering.classifier import Steering

STEP = 0.05


def answer(action, confidence=0.97):
    return Steering(np.where(np.array(CLASSES) == action, confidence, (1 - confidence) / 3))


class Rover:
    def __init__(self, platform="driven", armed=True, odometry=True, trunks=(), **settings):
        self.pilot = Pilot(Robot(platform=platform), PilotSettings(**settings))
        self.time, self.pose, self.has_odometry, self.wheels_turn = 100.0, Odometry(0, 0, 0), odometry, True
        angles = np.linspace(0, 2 * np.pi, 90)
        ring = np.column_stack([np.cos(angles), np.sin(angles)])
        self.bark = np.vstack([np.zeros((0, 2)), *((x, y) + radius * ring for x, y, radius in trunks)])
        self.decisions, self.poses = [], []
        if armed:
            self.pilot.arm()

    def free(self):
        free, bark = EVERYWHERE.copy(), self.pose.to_base(self.bark)
        for u, v in CAMERA.to_pixels(bark[bark[:, 0] > 0.14]) * free.shape[::-1]:
            if 0 <= u < free.shape[1]:
                free[: round(v), max(int(u) - 2, 0) : int(u) + 3] = False
        return free

    def run(self, seconds, steering="GS", confidence=0.97, road=None, silent=(), also=None):
        """`road` and `also` take the rover and give lines in the world, and readings. Returns the new decisions."""
        before = len(self.decisions)
        for _ in range(round(seconds / STEP)):
            self.time += STEP
            readings = {
                "odometry": self.pose if self.has_odometry else None,
                "steering": answer(steering, confidence) if steering in list(CLASSES) else steering,
                "road": RoadLines([self.pose.to_base(line) for line in road(self)] if road else []),
                "ground": see_ground(self.free(), CAMERA),
            }
            for reading in [*(r for name, r in readings.items() if name not in silent), *(also(self) if also else ())]:
                if reading is not None:
                    self.pilot.feed(reading, self.time)
            self.decisions.append(decision := self.pilot.decide(self.time))
            if self.wheels_turn:
                x, y = self.pose.to_world(np.array([decision.speed * STEP, 0]))
                self.pose = Odometry(x, y, self.pose.yaw + decision.turn_rate * STEP)
            self.poses.append(self.pose)
        return self.decisions[before:]

    def tell(self, reading):
        self.pilot.feed(reading, self.time)

    @property
    def last(self):
        return self.decisions[-1]

    @property
    def moving(self):
        return bool(self.last.speed or self.last.turn_rate)

    def touched(self):
        return any((np.abs(pose.to_base(self.bark)) < (0.175, 0.15)).all(axis=1).any() for pose in self.poses)
