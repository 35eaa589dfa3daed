"""The chassis in MuJoCo, and the two commands."""

import csv
import json
import math

import numpy as np
import pytest

from forestnav_ros.sim.whegs import evolve
from forestnav_ros.sim.whegs.course import Course, Ending
from forestnav_ros.whegs.chassis import Chassis
from forestnav_ros.whegs.controller import load_controller

SEEDS = range(700_000, 700_006)
TINY = "--climbers", 3, "--mutations", 1, "--trials", 1, "--set", "speed=0.6"


def test_the_shipped_back_clears_a_step_that_fixed_ones_do_not():
    controller = load_controller()
    course = Course(controller.chassis)

    def cleared(back, height):
        return sum(course.attempt(back, height, seed).ending is Ending.CLEARED for seed in SEEDS)

    assert controller.chassis == Chassis() and cleared(0.0, 0.1) == len(SEEDS)
    assert cleared(controller.genes, 0.21) >= 5
    assert max(cleared(math.radians(angle), 0.21) for angle in (-15, 0, 15)) <= 3


def test_the_chassis_has_the_mass_and_the_limits_that_it_is_given():
    chassis, seen = Chassis(mass=4, motor_torque=1, servo_torque=3, spokes=4), []
    course = Course(chassis)

    def watch(data):
        seen.append((data.ctrl[0], *data.actuator_force))

    first = course.attempt(load_controller().genes, 0.2, SEEDS[0], watch)
    commands, servo, *motors = np.transpose(seen)
    assert course.model.body("rear").subtreemass[0] == pytest.approx(4)
    assert abs(servo).max() <= 3 and np.abs(motors).max() == pytest.approx(1)
    assert 0 < abs(np.diff(commands)).max() <= math.radians(chassis.bend_rate_deg) * 0.02 + 1e-9
    assert course.attempt(load_controller().genes, 0.2, SEEDS[0]) == first


def test_an_interrupted_evolution_ends_as_an_unbroken_one_on_more_workers(forestnav, tmp_path, monkeypatch):
    whole, broken, real = tmp_path / "whole", tmp_path / "broken", evolve._round

    def interrupt(plan, number, start):
        if number and start[0]:
            raise KeyboardInterrupt
        return real(plan, number, start)

    forestnav("whegs", "evolve", "--out", whole, "--rounds", 2, "--jobs", 2, *TINY)
    with monkeypatch.context() as patch:
        patch.setattr(evolve, "_round", interrupt)
        forestnav("whegs", "evolve", "--out", broken, "--rounds", 2, "--jobs", 1, *TINY, fails=True)
    assert len(json.loads((broken / "summary.json").read_text())["fitness"]) == 1
    forestnav("whegs", "evolve", "--out", broken, "--rounds", 2, "--jobs", 1, *TINY)
    for name in ("back.json", "summary.json", "report.html"):
        assert (broken / name).read_bytes() == (whole / name).read_bytes()
    assert load_controller(whole).chassis.speed == 0.6

    assert "seed 0" in forestnav("whegs", "evolve", "--out", whole, "--seed", 1, *TINY, fails=True)
    assert "not from an earlier" in forestnav("whegs", "evaluate", "--out", whole, fails=True)
    (whole / "summary.json").unlink()
    assert "not from an earlier" in forestnav("whegs", "evolve", "--out", whole, *TINY, fails=True)
    assert load_controller(whole) == load_controller(broken)


def test_evaluate_gives_the_heights_that_its_attempts_show(forestnav, tmp_path):
    words = "--seeds", SEEDS[0], "--every", 3, "--set", "bend_deg=5", "--jobs", 1
    assert "as high as the best fixed angle" in forestnav("whegs", "evaluate", "--out", tmp_path, *words)
    summary = json.loads((tmp_path / "summary.json").read_text())
    with (tmp_path / "attempts.csv").open() as file:
        failed = {row["back"]: float(row["height_m"]) for row in csv.DictReader(file) if row["ending"] != "cleared"}
    heights = summary["fixed_heights_m"] | {"learned": summary["learned_height_m"]}
    assert {back: height - 0.01 for back, height in failed.items()} == pytest.approx(heights)
    assert {"-5", "0", "5"} < set(heights) and summary["fixed_height_m"] == max(summary["fixed_heights_m"].values())
    assert "<polyline" in (tmp_path / "report.html").read_text() and (tmp_path / "climb.png").exists()
