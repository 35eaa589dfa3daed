"""What can go wrong with a rover, done to the rig, and the verdict on how the stack met it."""

import contextlib
import math
import os
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
from nav2_msgs.msg import SpeedLimit

from forestnav_ros import topics
from forestnav_ros.nodes import convert, sensor_messages
from forestnav_ros.pilot.readings import Goal, Odometry
from forestnav_ros.stock import motors
from forestnav_ros.vision.transforms import Transform

BLIND_LIMIT_S = 0.5
STILL_SPEED, STILL_TURN_RATE = 0.03, 0.15
GOES_ON_WITHIN_S = 30


@dataclass(frozen=True)
class Fault:
    name: str
    cause: Callable
    """A generator of the rig, which brings the fault about, yields, and ends it."""
    says: tuple[str, ...] = ()
    """The stack must say one of these."""
    blinds: bool = False
    """Whether the rover must stop."""
    at_least_s: float = 1.5
    deaths: int = 0


@dataclass(frozen=True)
class Verdict:
    blind_s: float
    """From the fault until the rover stands; zero if it need not."""
    oldest_frame_s: float
    """The greatest age of a frame on which the wheels were being driven."""
    back_s: float
    """From the end of the fault until it drives."""
    stood: bool
    failures: list[str]
    """All but being late."""

    @property
    def is_good(self):
        return not self.failures and max(self.blind_s, self.oldest_frame_s) <= BLIND_LIMIT_S


def _process(rig, node):
    return next(process for process in rig.processes()[1:] if process.name() == node[:15])


def _kill(node, rig):
    _process(rig, node).kill()
    yield


def _freeze(node, rig):
    (process := _process(rig, node)).suspend()
    yield
    process.resume()


def _unplug(device, rig):
    getattr(rig.world, device).unplug()
    yield
    getattr(rig.world, device).plug()


def _camera(state, rig):
    setattr(rig.world.webcam, state, True)
    yield
    setattr(rig.world.webcam, state, False)


def _topic(state, topic, rig):
    getattr(rig.world, state).add(topic)
    yield
    getattr(rig.world, state).remove(topic)


def _jump(seconds, rig):
    rig.world.jump(seconds)
    yield


def _send(topic, make, rig, mend=None):
    """From a publisher of its own, ten times a second, beside the topic's real one."""
    publisher, world = rig.world.publisher(topic), rig.world
    world.on_tick.append(send := lambda: world.simulator.ticks % 5 or publisher.publish(make(world.now())))
    yield
    world.on_tick.remove(send)
    time.sleep(0.05)
    if mend:
        publisher.publish(mend)


def _fill_disk(rig):
    disk = Path(f"/proc/{rig.stack.pid}/root{rig.home}")
    assert shutil.disk_usage(disk).total < 3e9, "the rig has no small disk of its own"
    with (disk / "filler").open("wb", buffering=0) as filler:
        for size in (2**power for power in range(26, 11, -1)):
            with contextlib.suppress(OSError):
                while True:
                    os.posix_fallocate(filler.fileno(), os.fstat(filler.fileno()).st_size, size)
    yield
    (disk / "filler").unlink()


def _nan_odometry(now):
    return sensor_messages.odometry(Odometry(math.nan, 0, 0), convert.header(now, "odom"), "base_link")


def _nan_goal(now):
    return sensor_messages.goal(Goal(math.nan, 0), convert.header(now, "base_link"))


def _nan_mount(now):
    return sensor_messages.transforms([Transform("base_link", "camera_optical_frame", np.full((4, 4), math.nan))], now)


STOPPED = ("frames have stopped", "steering is stale")
SILENCES = {
    "camera": STOPPED,
    "steering_classifier": ("steering is stale",),
    "road_centre": ("the road centre is stale", "free ground is stale"),
    "contour": ("depth is stale",),
    "encoders": ("odometry is stale",),
    "waypoint_manager": ("the goal is stale",),
    "pilot": ("the pilot is silent",),
    "terrain_feel": (),
    "terrain_sight": (),
    "recorder": (),
    "indicator": (),
}
"""What is said when each node falls silent. The rover needs those with nothing to say neither to see nor to stop."""
NAN = ("is not a valid number",)
OF_NODES = [
    *(
        Fault(f"kill {node}", partial(_kill, node), says or ("has died",), bool(says), deaths=1)
        for node, says in SILENCES.items()
    ),
    *(Fault(f"freeze {node}", partial(_freeze, node), says, bool(says)) for node, says in SILENCES.items()),
]
OF_ONE_PROCESS = [
    Fault("kill the one process", partial(_kill, "together"), SILENCES["pilot"], True, deaths=1),
    Fault("freeze the one process", partial(_freeze, "together"), SILENCES["pilot"], True),
]
OF_THE_WORLD = [
    Fault("unplug the camera", partial(_unplug, "webcam"), ("no camera at", "stopped sending"), True),
    Fault("unplug the encoders", partial(_unplug, "board"), ("no encoder board", "was unplugged"), True),
    Fault("unplug the IMU", partial(_topic, "unplugged", topics.IMU), ("the IMU is stale",), True),
    Fault("unplug the depth camera", partial(_topic, "unplugged", topics.DEPTH), ("depth is stale",), True),
    Fault("unplug the gamepad", partial(_topic, "unplugged", topics.JOY), ("the joystick is stale",), True),
    Fault("unplug the GPS", partial(_topic, "unplugged", topics.GPS)),
    Fault("unplug the motors", partial(_topic, "unplugged", topics.CMD_VEL), ("stuck",), True, at_least_s=6),
    Fault("cover the lens", partial(_camera, "covered"), ("the lens is covered",), True),
    Fault("cover the lens for long", partial(_camera, "covered"), ("held for 10 s",), True, at_least_s=11),
    Fault("the camera repeats a frame", partial(_camera, "repeats"), ("repeats its frames",), True),
    Fault("the clock jumps forward", partial(_jump, 86_400)),
    Fault("the clock jumps back", partial(_jump, -3_600)),
    Fault("the clock steps back", partial(_jump, -0.3)),
    Fault("NaN from the IMU", partial(_topic, "spoiled", topics.IMU), NAN, True),
    Fault("NaN from the gamepad", partial(_topic, "spoiled", topics.JOY), NAN, True),
    Fault("NaN from the GPS", partial(_topic, "spoiled", topics.GPS)),
    Fault("NaN for depth", partial(_topic, "spoiled", topics.DEPTH), ("depth camera is covered",), True),
    Fault("NaN among the odometry", partial(_send, topics.ODOMETRY, _nan_odometry)),
    Fault("NaN among the goals", partial(_send, topics.GOAL, _nan_goal)),
    Fault("NaN for the camera's mount", partial(_send, topics.TF_STATIC, _nan_mount)),
    Fault(
        "NaN for the speed limit",
        partial(_send, topics.SPEED_LIMIT, lambda _: SpeedLimit(speed_limit=math.nan), mend=SpeedLimit()),
        NAN,
        True,
    ),
    Fault("fill the disk", _fill_disk, ("recording has stopped",), at_least_s=3),
]


def _oldest_frame(decisions):
    """A command drives the wheels until the next one, or until the motors time out."""
    driving = [(a, b) for a, b in pairwise(decisions) if a.decision.speed or a.decision.turn_rate]
    return max((min(b.time, a.time + motors.TIMEOUT_S) - a.frame for a, b in driving), default=0)


def suffer(rig, fault, seconds):
    """Brings the fault about while the rover drives, ends it, and lets the operator arm the rover if it asks."""
    physics, motion, lines = rig.world.simulator.physics, [], len(rig.log)

    def note():
        moving = abs(physics.speed) > STILL_SPEED or abs(physics.inertial[0, 2]) > STILL_TURN_RATE
        motion.append((time.monotonic(), moving))

    rig.world.on_tick.append(note)
    steps, start = fault.cause(rig), time.monotonic()
    next(steps)
    time.sleep(max(seconds, fault.at_least_s))
    end = time.monotonic()
    next(steps, None)
    goes_on = rig.until(lambda: rig.is_driving() and rig.is_whole(end), GOES_ON_WITHIN_S)
    rig.world.on_tick.remove(note)

    # A killed node is back before a long fault would have ended.
    blind_until = min(end, start + 2) if fault.deaths else end
    blind = max((t - start for t, moving in motion if moving and t < blind_until and fault.blinds), default=0)
    oldest = _oldest_frame([heard for heard in list(rig.decisions) if heard.time > start - motors.TIMEOUT_S])
    said, log = [words for t, words in list(rig.said) if t > start], "".join(rig.log[lines:])
    checks = {
        "did not say why": not fault.says or any(why in words for why in fault.says for words in said),
        f"did not go on: {sorted(set(said[-12:]))}": goes_on,
        f"another node died:\n{log}": log.count("has died") == fault.deaths and "Traceback" not in log,
    }
    stood, failures = not all(moving for _, moving in motion), [what for what, held in checks.items() if not held]
    return Verdict(blind, oldest, time.monotonic() - end, stood, failures)
