"""The simulator in real time, as the devices of a rover: webcam, encoder board, IMU, GPS, gamepad and motors."""

import math
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import cv2
import numpy as np
from board import Board
from sensor_msgs.msg import Joy

from forestnav_ros import topics
from forestnav_ros.hardware.settings import EncoderSettings
from forestnav_ros.nodes import convert, sensor_messages
from forestnav_ros.nodes.base import qos_profile
from forestnav_ros.robot import Robot
from forestnav_ros.route.readings import Fix
from forestnav_ros.sim.simulator import Simulator
from forestnav_ros.vision.body import Imu
from rig.webcam import Webcam

RATE = 50
"""Of the physics and the IMU, in Hz."""
GAMEPAD_EVERY = 3
"""Ticks."""
MOVER, FILMER = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
"""OpenGL serves only the thread that first used it, so every world is filmed by the same one."""


class World:
    def __init__(self, node, folder, scenario, seed, width, fps, extras):
        """Frames are drawn `width` wide, and enlarged. The `extras` are a gamepad and a depth camera."""
        self.simulator = Simulator(scenario, seed, Robot(), width, ticks_per_s=RATE)
        self.webcam, self.board = Webcam(folder / "camera"), Board(folder / "board", self._counts)
        self.clock = np.lib.format.open_memmap(folder / "clock.npy", "w+", float, (1,))
        """Seconds by which the rover's clock is ahead."""
        self.unplugged, self.spoiled = set(), set()
        """Topics that are silent, and topics that carry NaN."""
        self.on_tick, self._jumped = [], 0.0
        self._node, self._fps, self._extras, self._publishers = node, fps, extras, {}
        self._angles, self._stop = (0.0, 0.0), threading.Event()
        for topic in (topics.IMU, topics.GPS, *((topics.SPEED_LIMIT,) if extras else ())):
            self.publisher(topic)

    def start(self):
        self.webcam.plug()
        self.board.plug()
        self._working = [MOVER.submit(self._move), FILMER.submit(self._film)]

    def close(self):
        self._stop.set()
        for work in self._working:
            work.result()
        self.board.unplug()
        self.webcam.unplug()

    def now(self):
        return time.time() + float(self.clock[0])

    def jump(self, seconds):
        self._jumped = seconds
        self.clock[0] += seconds

    def age_of(self, stamp):
        """In true seconds, on whichever side of the last jump it was made."""
        age = self.now() - stamp
        return min(age, age - self._jumped, key=abs)

    def command(self, twist):
        if topics.CMD_VEL not in self.unplugged:
            self.simulator.command(twist.linear.x, twist.angular.z)

    def publisher(self, topic):
        if topic not in self._publishers:
            kind, qos = sensor_messages.message_type(topic.type), qos_profile(topic.qos, publishing=True)
            self._publishers[topic] = self._node.create_publisher(kind, topic.name, qos)
        return self._publishers[topic]

    def _send(self, topic, message):
        if topic not in self.unplugged:
            self.publisher(topic).publish(message)

    def _counts(self):
        left, right = (angle / math.tau * EncoderSettings().ticks_per_turn for angle in self._angles)
        return -left, right

    def _beats(self, rate):
        """A late beat is made up for, but not a whole second of them."""
        due, count = time.monotonic(), 0
        while not self._stop.wait(due - time.monotonic()):
            yield count
            due, count = max(due + 1 / rate, time.monotonic() - 0.1), count + 1

    def _move(self):
        for tick in self._beats(RATE):
            joints, _, *others = self.simulator.tick()
            self._angles = joints.angles
            for reading in others:
                self._publish(reading)
            if self._extras and tick % GAMEPAD_EVERY == 0:
                self._send(topics.JOY, Joy(axes=[self._or_nan(topics.JOY, 0.0)] * 2, buttons=[0] * 8))
            for callback in tuple(self.on_tick):
                callback()

    def _or_nan(self, topic, value):
        return value * math.nan if topic in self.spoiled else value

    def _publish(self, reading):
        match reading:
            case Imu():
                reading = replace(reading, acceleration=self._or_nan(topics.IMU, reading.acceleration))
                self._send(topics.IMU, sensor_messages.imu(reading, self.now()))
            case Fix():
                message = sensor_messages.fix(reading, convert.header(self.now(), "base_link"))
                message.latitude = self._or_nan(topics.GPS, message.latitude)
                self._send(topics.GPS, message)

    def _film(self):
        cv2.setNumThreads(1)
        for _ in self._beats(self._fps):
            self.webcam.show(self.simulator.frame())
            if self._extras:
                depth = self._or_nan(topics.DEPTH, self.simulator.camera.depth())
                self._send(topics.DEPTH, convert.image(depth, convert.header(self.now(), Robot().frames.camera)))
        self.simulator.close()
