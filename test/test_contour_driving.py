"""Hazards in the pilot's grid, and depth through replay and the simulator."""

import json
from contextlib import closing
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from depth_scenes import compressed, depth_of, ditch, imu, level, millimetres, packed, ramp, stereo_pair
from makers import START, header, jpeg, message, odometry, raw, rows, write_bag
from rover import Rover

from forestnav_ros.contour.settings import ContourSettings
from forestnav_ros.parameters import Parameters
from forestnav_ros.pilot.readings import Goal, Hazards, Odometry, State
from forestnav_ros.road.ground import BLOCKED, Patch
from forestnav_ros.robot import Robot
from forestnav_ros.sim.hills import has_a_way, survey
from forestnav_ros.sim.loop import Loop
from forestnav_ros.sim.mishaps import Mishaps, mishap_of
from forestnav_ros.sim.scenarios import WAY, make_world
from forestnav_ros.sim.simulator import Simulator
from forestnav_ros.stack import Stack

SEED = 700_000


def hazards(value=BLOCKED, x=(1.0, 1.5), y=(-0.3, 0.6)):
    patch = Patch(np.zeros((80, 80), np.int8), (-2.0, -2.0), 0.05)
    xs, ys = patch.centres(patch.cells == 0).T.reshape(2, 80, 80)
    patch.cells[(xs > x[0]) & (xs < x[1]) & (ys > y[0]) & (ys < y[1])] = value
    return Hazards(patch)


UNSEEN = Hazards(Patch(np.full((1, 1), -1, np.int8), (0.0, 0.0), 0.05))


def goal_of(rover):
    return Goal(*rover.pose.to_base(np.array([6.0, 0])))


def test_the_rover_goes_round_a_pond_that_only_depth_shows():
    def wet(x, y):
        return np.hypot(x - 2.2, y - 0.1) < 0.6

    def by_depth(rover):
        for reading in (rover.pose, imu(), goal_of(rover)):
            adviser.feed(reading, rover.time)
        advice = adviser.look(depth_of(level, rover.pose, wet=wet, size=(48, 64)), rover.time)
        return [goal_of(rover), Hazards(advice.patch)]

    rover, blind, adviser = Rover(), Rover(), ContourSettings().load(Robot())
    rover.run(11, also=by_depth)
    blind.run(5, also=lambda rover: [goal_of(rover)])
    assert rover.pose.x > 2.5 and min(np.hypot(pose.x - 2.2, pose.y - 0.1) for pose in rover.poses) > 0.6 + 0.15
    assert wet(blind.pose.x, blind.pose.y)


def test_only_depth_clears_a_hazard_however_free_it_looks():
    def blocked():
        grid = rover.pilot.grid.as_patch()
        return (grid.cells == BLOCKED).sum() * grid.resolution**2

    rover = Rover(armed=False)
    rover.run(0.1, also=lambda _: [hazards()])
    rover.run(1, also=lambda _: [UNSEEN])
    assert blocked() == pytest.approx(0.5 * 0.9)
    rover.run(0.1, also=lambda _: [hazards(0)])
    assert not blocked()


@pytest.mark.parametrize(("value", "has_odometry"), [(70, True), (BLOCKED, False)])
@pytest.mark.parametrize("side", [1, -1])
def test_the_rover_leans_away_from_what_the_agent_passes_over_or_refuses(value, has_odometry, side):
    rover, patch = Rover(odometry=has_odometry), hazards(value, (0.7, 1.2), sorted((-0.1 * side, 0.8 * side)))
    rover.run(0.6, also=lambda _: [Goal(6, 0), patch])
    assert rover.last.state is State.AVOID and side * rover.pose.yaw < -0.02


def test_depth_that_falls_silent_is_a_hold_and_then_a_fault():
    rover = Rover(hold_limit=1)
    assert rover.run(0.5)[-1].speed and rover.run(0.5, also=lambda _: [UNSEEN])[-1].speed
    assert rover.run(0.45)[-1].reason == "depth is stale" and not rover.moving
    assert rover.run(0.2, also=lambda _: [UNSEEN])[-1].speed
    assert rover.run(1.5)[-1].state is State.FAULT
    rover.pilot.arm()
    assert rover.run(0.1)[-1].state is State.HOLD


def test_it_holds_for_depth_that_is_needed_or_faces_no_ground():
    rover = Rover(needs_depth=True)
    assert "no depth yet" in rover.run(0.1)[-1].reason
    nothing = Hazards(replace(UNSEEN.patch, cells=np.zeros((0, 0), np.int8)))
    assert "faces no near ground" in rover.run(0.1, also=lambda _: [nothing])[-1].reason and not rover.moving
    assert rover.run(0.1, also=lambda _: [UNSEEN])[-1].speed


def test_without_depth_the_stack_decides_as_with_no_agent_at_all(frames):
    def decisions(enabled):
        stack = Stack(Robot(), Parameters().changed({"contour.enabled": enabled}))
        stack.pilot.arm()
        for number, picture in enumerate(frames[:15]):
            stack.feed(Odometry(0.03 * number, 0, 0), number / 10)
            stack.feed(imu(), number / 10)
            yield (result := stack.step(picture, number / 10)).decision, result.contour

    assert list(decisions(True)) == list(decisions(False))


@pytest.mark.parametrize("source", ["raw", "compressedDepth", "stereo"])
def test_replay_finds_each_source_of_depth_and_steers_by_it(forestnav, frames, tmp_path, source):
    depth, records, pair = depth_of(ditch), [], source == "stereo" and stereo_pair(ramp(30))
    for number in range(6):
        time = START + number / 10
        records += [("/odom", time, odometry(time, 0, 0, 0)), ("/front/colour", time, jpeg(frames[number], time))]
        if source == "raw":
            records.append(("/d/depth", time, raw(millimetres(depth), "16UC1", time)))
        elif source == "compressedDepth":
            records.append(("/d/depth/compressedDepth", time, compressed(*packed(depth), time)))
        else:
            for side, picture, info in zip(("left", "right"), *pair, strict=True):
                records.append((f"/s/{side}/image_raw", time, raw(picture[..., 0], "mono8", time)))
                records.append(
                    (f"/s/{side}/camera_info", time, message("sensor_msgs/CameraInfo", header=header(time), **info))
                )
    bag = write_bag(tmp_path / "bag", records)
    forestnav("replay", bag, "--out", tmp_path / "on")
    forestnav("replay", bag, "--out", tmp_path / "off", "--set", "contour.enabled=false")
    on, off = (rows(tmp_path / name / "frames.csv")[-1] for name in ("on", "off"))
    assert on["state"] == "avoid" != off["state"] and "contour_deg" in on
    assert "contour navigation" in [
        part["name"] for part in json.loads((tmp_path / "on/summary.json").read_text())["parts"]
    ]


def test_hills_have_a_way_through_and_water_and_steep_ground_near_the_straight_line():
    for seed in (SEED, SEED + 1):
        world = make_world("hills", seed)
        _, slopes, wet = survey(world.land)
        line = world.land.cells(np.linspace(world.home, world.goal, 400))
        assert wet[line].any() and slopes[line].max() > 25 and has_a_way(world, WAY) and not has_a_way(world, 12)
    assert not make_world("site-a", SEED).land.hazardous


@pytest.fixture(scope="module")
def simulator():
    with closing(Simulator("hills", SEED, Robot())) as made:
        yield made


def test_the_simulated_depth_has_holes_on_water_and_the_loop_feeds_it(simulator):
    x, y, radius, _ = simulator.world.land.ponds[0]
    simulator.physics.place(Odometry(x - radius - 0.1, y, 0))
    last = list(islice(Loop(simulator, Parameters()), 5))[-1]
    wet = simulator.camera.labels(simulator.physics.position, simulator.physics.rotation) == 4
    assert wet.mean() > 0.05 and np.isnan(last.depth.metres[wet]).mean() > 0.8
    assert (last.seen.contour.patch.cells == BLOCKED).sum() > 10
    assert next(iter(Loop(simulator, Parameters().changed({"contour.enabled": False})))).depth is None


def test_the_truth_ends_a_run_in_water_tipped_or_stuck(simulator):
    land, physics = simulator.world.land, simulator.physics
    places, slopes, wet = survey(land)
    physics.place(Odometry(*land.ponds[0, :2], 0))
    assert Mishaps(simulator).check(False) == "in water"
    physics.place(Odometry(*places[(slopes > 33) & ~wet][0], 0))
    assert mishap_of(Mishaps(simulator).check(False)) == "tipped"
    physics.place(simulator.world.start)
    for driving in (False, True):
        mishaps = Mishaps(simulator)
        endings = [simulator.tick() and mishaps.check(driving) for _ in range(85)]
        assert not any(endings[:79]) and mishap_of(endings[-1] or "") == ("stuck" if driving else None)
