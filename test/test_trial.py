import json
import os
import subprocess
import sys
from contextlib import closing

import cv2
import numpy as np
import pytest
from makers import rows

from forestnav_ros.parameters import Parameters
from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.replay.folder import read_summary
from forestnav_ros.robot import Robot
from forestnav_ros.sim.loop import Loop
from forestnav_ros.sim.simulator import Simulator
from forestnav_ros.training.simulated import load_simulated

COMMAND = [sys.executable, "-c", "from forestnav_ros.cli import main; raise SystemExit(main())"]
SEED = 700_001


def columns(path, *names):
    return np.array([[float(row[name]) for name in names] for row in rows(path)])


def test_a_trial_crosses_the_forest_and_its_bag_replays(forestnav, tmp_path):
    assert "1 of 1 runs" in forestnav("trial", "short-trail", "--seeds", SEED, "--out", tmp_path, "--bag", "--video")
    (run,), folder = rows(tmp_path / "runs.csv"), tmp_path / str(SEED)
    assert list(run)[:7] == ["seed", "reached", "collisions", "distance_m", "shortest_m", "turning_rate", "lifts"]
    assert (run["reached"], run["collisions"], run["lifts"]) == ("1", "0", "0")
    track, trunks = columns(folder / "track.csv", "x", "y"), columns(folder / "trunks.csv", "x", "y", "radius")
    assert float(run["distance_m"]) == pytest.approx(np.hypot(*np.diff(track, axis=0).T).sum(), abs=0.02)
    assert 20 < float(run["shortest_m"]) < float(run["distance_m"]) < 1.15 * float(run["shortest_m"])
    assert (np.linalg.norm(track[:, None] - trunks[:, :2], axis=2) - trunks[:, 2]).min() > 0.15
    assert cv2.VideoCapture(str(folder / "video.mp4")).get(cv2.CAP_PROP_FRAME_COUNT) == len(track) - 1
    assert "simulated" in (tmp_path / "report.html").read_text()

    assert "never overwritten" in forestnav("trial", "site-a", "--out", tmp_path, fails=True)
    forestnav("replay", folder / "bag", "--out", tmp_path / "replayed")
    replayed = read_summary(tmp_path / "replayed")["trial"]
    assert replayed["distance_m"] == pytest.approx(float(run["distance_m"]), rel=0.03)


def test_the_blind_rover_fails_alike_on_one_core_and_on_two(forestnav, tmp_path):
    for jobs in ("1", "2"):
        forestnav(
            "trial", "site-b", "--method", "blind", "--seeds", "700000-700001", "--out", tmp_path / jobs, "--jobs", jobs
        )
    assert rows(tmp_path / "1/runs.csv") == rows(tmp_path / "2/runs.csv")
    assert all(int(run["collisions"]) for run in rows(tmp_path / "1/runs.csv"))
    forestnav("trial", "site-b", "--method", "blind", "--seeds", 700_001, "--out", tmp_path / "1")
    assert [path.parent.name for path in tmp_path.glob("1/*/track.csv")] == ["700001"]


def test_the_papers_method_is_pushed_one_action_each_cycle(forestnav, tmp_path):
    forestnav("trial", "short-trail", "--method", "paper", "--seeds", SEED, "--out", tmp_path)
    (run,) = json.loads((tmp_path / "summary.json").read_text())["runs"]
    actions = run["actions"]
    assert sum(actions.values()) == pytest.approx(run["duration_s"] / 4, abs=1.5)
    assert actions["WAYPOINT"] == sum(actions.values()) // 10
    assert run["turning_rate"] == pytest.approx((actions["TL"] + actions["TR"]) / actions["GS"], abs=1e-4)
    assert run["distance_m"] == pytest.approx(0.5 * actions["GS"], rel=0.1)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("site_a",), "did you mean 'site-a'"),
        (("trail", "--seeds", "9-3"), "as 0-29"),
        (("trail", "--seeds", "1000000000"), "nine digits"),
        (("trail", "--set", "waypoint_manager.round_trip=true"), "the scenario sets"),
        (("trail", "--method", "blind", "--pushed"), "driven"),
        (("trail", "--steering-model", "nowhere.tflite"), "no model file"),
    ],
)
def test_mistakes_are_named_and_leave_nothing(forestnav, tmp_path, words, message):
    assert message in forestnav("trial", *words, "--out", tmp_path / "out", fails=True)
    assert not (tmp_path / "out").exists()


def test_without_opengl_it_names_the_package(tmp_path):
    environment = {**os.environ, "__EGL_VENDOR_LIBRARY_FILENAMES": str(tmp_path / "none.json")}
    done = subprocess.run(
        [*COMMAND, "trial", "site-a", "--out", tmp_path / "out"], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 69 and "apt install libegl1" in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize("drive", [False, True])
def test_simulate_writes_frames_with_masks_and_actions(forestnav, tmp_path, monkeypatch, drive):
    monkeypatch.setattr("forestnav_ros.training.sim_frames.DRIVE_S", 6)
    forestnav("simulate", "--seeds", 1, "--out", tmp_path, *["--drive"] * drive)
    frames = load_simulated([tmp_path])
    assert 0 < len(frames) <= 15 if drive else {frame.action for frame in frames} >= {0, 1, 2}
    picture, labels = frames[0].read()
    assert picture.shape[:2] == labels.shape and {2, 7} <= set(np.unique(labels))


def test_the_pushed_platform_is_lifted_over_the_fallen_tree():
    with closing(Simulator("blocked-trail", SEED, Robot(platform="pushed"))) as simulator:
        world, tree = simulator.world, simulator.world.obstacles.centre[-1]
        line, forward = world.trails[0].line, world.goal / np.hypot(*world.goal)
        x, y = line[np.hypot(*(line - tree).T).argmin() - 10]
        simulator.physics.place(Odometry(x, y, np.arctan2(*forward[::-1])))
        loop, shown = Loop(simulator, Parameters()), {}
        for step in loop:
            if loop.method.manager.progress.target == 0:
                loop.method.manager.skip()  # It would go back to the trail's start.
            shown[step.decision.cycle] = step.decision.action
            if (simulator.physics.position[:2] - tree) @ forward > 1.5:
                break
        actions = list(shown.values())
        assert (actions.count("LIFT"), actions[: actions.index("LIFT")].count("GB")) == (1, 3)
        assert not (loop.ending or simulator.physics.collisions)
