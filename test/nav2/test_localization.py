"""robot_localization, as localization:=true sets it up, on recorded sensors played faster than life."""

import math
from dataclasses import dataclass

import numpy as np
import pytest
from launcher import inside
from rosgraph_msgs.msg import Clock

from forestnav_ros import messages, topics
from forestnav_ros.nodes import convert, sensor_messages
from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.replay.bag import Bag
from forestnav_ros.robot import Robot
from forestnav_ros.route.geo import LocalFrame
from forestnav_ros.route.readings import Fix
from forestnav_ros.sim.paths import shortest_path
from forestnav_ros.sim.simulator import EPOCH, Simulator
from forestnav_ros.sim.world import GLOBE
from forestnav_ros.terrain.feel.joints import WheelJoints
from forestnav_ros.vision.body import Imu
from forestnav_ros.vision.rotations import from_degrees

SEEDS, SPEED = range(10), 5
KEPT = ("gps_gate", "robot_localization", "robot_state_publisher")


@dataclass
class Fused:
    times: np.ndarray
    places: np.ndarray
    log: str

    def at(self, times):
        return np.column_stack([np.interp(times, self.times, axis) for axis in self.places.T])


def fuse(ros, launch, sensed, frame, namespace, **arguments):
    """`sensed` is rows of time, topic and message."""
    process = launch.part("sim", KEPT, localization="true", namespace=f"{ros.namespace}/{namespace}", **arguments)
    listeners = {topics.CLOCK: 5, topics.ODOMETRY: 3, topics.IMU: 3, topics.GPS: 1}
    out = {topic: ros.publisher(inside(topic, f"{namespace}/sim"), 0) for topic in listeners}
    fused = ros.listen(inside(topics.FUSED_FIX, f"{namespace}/sim"))

    def tick(time=sensed[0][0]):
        out[topics.CLOCK].publish(Clock(clock=convert.header(time).stamp))

    ros.until(lambda: all(out[topic].get_subscription_count() >= count for topic, count in listeners.items()), tick)
    ros.wait(3, tick)
    began, ticked = ros.now(), 0
    for time, topic, message in sensed:
        if time - ticked > 0.04:
            ticked = time
            ros.until(lambda: ros.now() - began > (time - sensed[0][0]) / SPEED)  # noqa: B023
            tick(time)
        out[topic].publish(message)
    assert not launch.stop(process)
    places = np.column_stack(frame.to_metres(*np.array([(fix.latitude, fix.longitude) for fix in fused]).T))
    return Fused(np.array([messages.stamp_of(fix) for fix in fused]), places, ros.log(process))


def drive_the_trail(seed):
    """Round the obstacles, steered by the truth. Returns what was sensed, and rows of time, truth and fix."""
    simulator, sensed, rows, velocity = Simulator("trail", seed, Robot()), [], [], (0, 0)
    world = simulator.world
    for corner in shortest_path(world.obstacles, world.home, world.goal, 0.3)[1:]:
        while math.hypot(*(ahead := simulator.physics.pose.to_base(corner))) > 0.1 and simulator.time < 400:
            bearing = math.atan2(ahead[1], ahead[0])
            simulator.command(0.45 * (abs(bearing) < 0.2), np.clip(3 * bearing, -0.6, 0.6))
            for reading in simulator.tick():
                header = convert.header(time := EPOCH + simulator.time, "base_link")
                match reading:
                    case WheelJoints():
                        velocity = simulator.robot.wheels.motion(*reading.rates)
                    case Odometry():
                        odometry = sensor_messages.odometry(
                            reading, convert.header(time, "odom"), "base_link", velocity
                        )
                        sensed.append((time, topics.ODOMETRY, odometry))
                    case Imu():
                        sensed.append((time, topics.IMU, sensor_messages.imu(reading, time)))
                    case Fix():
                        sensed.append((time, topics.GPS, sensor_messages.fix(reading, header)))
                        rows.append((time, *simulator.physics.position[:2], *GLOBE.to_metres(reading.lat, reading.lon)))
    return sensed, np.array(rows)


@pytest.mark.timeout(1800)
def test_the_fused_position_beats_raw_gps_and_holds_through_dropouts(ros, launch, capsys):
    raw, ours, drifts = [], [], []
    for seed in SEEDS:
        sensed, rows = drive_the_trail(seed)
        rows = rows[2:-1]
        errors = fuse(ros, launch, sensed, GLOBE, f"seed_{seed}").at(rows[:, 0]) - rows[:, 1:3]
        fixed = np.isfinite(rows[:, 3])
        raw.append(np.sqrt(((rows[fixed, 3:] - rows[fixed, 1:3]) ** 2).sum(axis=1).mean()))
        ours.append(np.sqrt((errors[fixed] ** 2).sum(axis=1).mean()))
        # From the first second without a fix, when the last one has been taken in, until the next fix.
        for start in np.flatnonzero(fixed[:-1] & ~fixed[1:]) + 1:
            drifts.append(np.hypot(*(errors[start : start + 11] - errors[start]).T).max())
    with capsys.disabled():
        print(f"\nRMS error: raw {np.round(raw, 2)}, fused {np.round(ours, 2)}; drifts {np.round(sorted(drifts), 2)}")
    assert np.mean(np.square(ours)) < np.mean(np.square(raw))
    assert len(drifts) > 2 * len(SEEDS) and max(drifts) < 0.5


def test_a_real_drive_has_no_jump(ros, launch, data, tmp_path, capsys):
    """The Husky's IMU stands on its side, and its compass is 80° to 140° off."""
    (tmp_path / "husky.yaml").write_text("imu: {roll_deg: 90, yaw_deg: -90}")
    names = {"/fix": topics.GPS, "/husky_velocity_controller/odom": topics.ODOMETRY, "/imu/data": topics.IMU}
    with Bag(data / "bags/robot_localization/test1.bag") as bag:
        sensed = [(time, names[name], as_rclpy(names[name].type, data)) for name, time, data in bag.messages(names)]
    fixes = [(time, fix.latitude, fix.longitude) for time, topic, fix in sensed if topic is topics.GPS]
    times, *degrees = np.array(fixes).T
    frame = LocalFrame(*fixes[0][1:])
    fused = fuse(ros, launch, sensed, frame, "husky", robot=str(tmp_path / "husky.yaml"))
    top_speed = max(abs(message.twist.twist.linear.x) for _, topic, message in sensed if topic is topics.ODOMETRY)
    jumps = np.hypot(*np.diff(fused.places, axis=0).T) - top_speed * np.diff(fused.times)
    apart = np.hypot(*(fused.at(times) - np.column_stack(frame.to_metres(*degrees))).T)
    with capsys.disabled():
        print(f"\nLargest jump {jumps.max():.2f} m; from GPS {np.median(apart):.1f} m, at most {apart.max():.1f} m")
    assert fused.times[-1] - fused.times[0] > 390
    assert jumps.max() < 0.5 and np.median(apart) < 3


def as_rclpy(kind, message):
    made = sensor_messages.message_type(kind)()

    def copy(source, target):
        for name in target.get_fields_and_field_types():
            if hasattr(inner := getattr(target, name), "get_fields_and_field_types"):
                copy(getattr(source, name), inner)
            else:
                setattr(target, name, getattr(source, name))

    copy(message, made)
    return made


def test_bad_fixes_and_the_seams_of_utm_move_nothing(ros, launch):
    """North-east over the equator at the edge of a zone, from a receiver that lies at the start and on the way."""
    frame, sensed = LocalFrame(-0.0001, 11.9999), []
    lies = {0: Fix(0, 0, 1), 1: Fix(math.nan, math.nan, 1), 20: Fix(0, 0, 1), 25: Fix(0.01, 12, 1), 30: Fix(0, 12, 80)}
    for tick in range(1200):
        time, along = EPOCH + tick / 20, tick / 40
        imu = Imu("base_link", from_degrees(0, 0, 45), np.zeros(3), np.array([0, 0, 9.8]))
        odometry = sensor_messages.odometry(Odometry(along, 0, 0), convert.header(time, "odom"), "base_link", (0.5, 0))
        sensed += [(time, topics.IMU, sensor_messages.imu(imu, time)), (time, topics.ODOMETRY, odometry)]
        if tick % 20 == 0:
            fix = lies.get(tick // 20) or Fix(*frame.to_degrees(*[along / math.sqrt(2)] * 2), 1)
            message = sensor_messages.fix(Fix(1, 1, fix.sigma), convert.header(time, "gps"))
            message.latitude, message.longitude = float(fix.lat), float(fix.lon)
            sensed.append((time, topics.GPS, message))
    fused = fuse(ros, launch, sensed, frame, "seams")
    assert fused.times[-1] > EPOCH + 58
    assert np.abs(fused.places - (fused.times[:, None] - EPOCH) / 2 / math.sqrt(2)).max() < 0.5
