"""`forestnav terrain`, and replays with what it writes."""

import json
import shutil
from collections import Counter

import numpy as np
import pytest
from terrain_drives import START, Rig

from forestnav_ros.field.bag import TrialBag
from forestnav_ros.pilot.readings import Odometry
from forestnav_ros.replay.recording import Choices, Frame
from forestnav_ros.replay.terrain_fit import Job, fit
from forestnav_ros.robot import Robot
from forestnav_ros.tables import read_table
from forestnav_ros.terrain.feel.model import load_model
from forestnav_ros.terrain.feel.window import Windows
from forestnav_ros.terrain.fitting.discover import discover
from forestnav_ros.terrain.fitting.samples import Samples

RIG, GROUNDS = Rig(imu_hz=20, joints=("motor_l", "motor_r")), ["paving", "gravel", "sand"]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A bag to learn from, with a camera; its model; and a short bag with no camera."""
    folder = tmp_path_factory.mktemp("terrain")
    bag = TrialBag(folder / "mixed", Robot())
    for time, reading in RIG.drive(GROUNDS * 2):
        bag.add(time, reading)
        if time % 4 == 0:
            bag.add(time, Odometry(0.5 * (time - START), np.sin((time - START) / 9), 0))
            bag.add(time, Frame(np.full((48, 64, 3), (40, 2 * (time - START), 90), np.uint8)))
    bag.close()
    fit(Job([folder / "mixed"], None, None, Choices(), 0), folder / "model")
    RIG.record(folder / "short", RIG.drive(GROUNDS, 6, seed=5))
    return folder


@pytest.fixture
def model(made, tmp_path):
    return shutil.copytree(made / "model", tmp_path / "model")


def terrains(folder):
    return [row["terrain"] for _, row in read_table(folder / "terrain.csv", ["time", "terrain", "confidence"])]


def test_grounds_are_found_without_labels_and_reported(forestnav, made, tmp_path):
    page = (made / "model/report.html").read_text()
    assert "3 classes" in page and "Stability" in page and page.count("data:image/jpeg") == 6 and "A map" in page
    forestnav("replay", made / "short", "--terrain-model", made / "model", "--out", tmp_path)
    found = terrains(tmp_path)
    on_each = [set(found[24 * number + 4 : 24 * number + 20]) for number in range(3)]
    assert sorted(map(list, on_each)) == [["class_1"], ["class_2"], ["class_3"]]
    assert "class_2" in (tmp_path / "report.html").read_text() and not (tmp_path / "frames.csv").exists()


def test_one_ground_at_many_speeds_is_one_class():
    cutter = Windows(Robot())
    windows = [window for time, reading in RIG.drive(["gravel"] * 8, 8) if (window := cutter.feed(reading, time))]
    assert not discover(Samples(windows, np.zeros(len(windows))))[0].any()


def test_a_replay_with_a_camera_shows_the_terrain_too_and_leaves_nothing_stale(forestnav, made, tmp_path):
    forestnav("replay", made / "mixed", made / "short", "--out", tmp_path)
    for page in ("report.html", "mixed/report.html"):
        assert "Terrain by feel" in (tmp_path / page).read_text()
    assert set(terrains(tmp_path / "mixed")) == {"unknown"}
    forestnav("replay", made / "short", "--out", tmp_path / "mixed")
    assert not (tmp_path / "mixed/frames.csv").exists()


def test_names_and_merges_are_kept_from_a_new_fit(forestnav, made, model, tmp_path):
    name = '<b>wet, "soft"'
    forestnav("terrain", "name", model, f"class_1={name}")
    forestnav("terrain", "merge", model, "class_2", "class_3", "--into", "hard")
    forestnav("replay", made / "short", "--terrain-model", model, "--out", tmp_path / "out")
    assert set(terrains(tmp_path / "out")) - {"unknown"} == {name, "hard"}
    for page in (model / "report.html", tmp_path / "out/report.html"):
        assert "&lt;b&gt;wet" in page.read_text() and "<b>" not in page.read_text()
    assert "named or merged" in forestnav("terrain", "fit", made / "mixed", "--out", model, fails=True)
    assert set(load_model(model).classes) == {name, "hard"}


@pytest.mark.parametrize(
    ("change", "words"),
    [("class_9=x", "unknown class"), ("class_1=Unknown", "new ground"), ("class_1==A1", "formula"), ("x", "OLD=NEW")],
)
def test_a_bad_name_changes_nothing(forestnav, model, change, words):
    assert words in forestnav("terrain", "name", model, change, fails=True) and not load_model(model).edited


def test_another_robots_model_is_refused(forestnav, made, tmp_path):
    replay = ("replay", "--terrain-model", made / "model", "--out", tmp_path / "out")
    other = Rig().record(tmp_path / "other", Rig().drive(["sand"], 4))
    assert "IMU at 20 Hz, not at 50 Hz" in forestnav(*replay, other, fails=True)
    (profile := tmp_path / "robot.yaml").write_text("wheels: {diameter: 0.33}")
    assert "wheels.diameter 0.1, not 0.33" in forestnav(*replay, made / "short", "--robot", profile, fails=True)
    assert "different robots" in forestnav("terrain", "fit", made / "mixed", other, *replay[3:], fails=True)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        ({"format": 2}, "format 2"),
        ({"centre": [1]}, "do not fit"),
        ({"effects": [[1], []]}, "damaged"),
        (None, "damaged"),
    ],
)
def test_a_damaged_model_is_named(forestnav, made, model, tmp_path, damage, words):
    file = model / "model.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | damage) if damage else file.read_text()[:999])
    assert words in forestnav("replay", made / "short", "--terrain-model", model, "--out", tmp_path / "o", fails=True)


def test_what_cannot_be_fitted_is_explained_and_nothing_is_overwritten(forestnav, made, tmp_path):
    def error(*words):
        return forestnav("terrain", "fit", *words, "--out", tmp_path / "out", fails=True)

    assert "either bags" in error() and "does not exist" in error(tmp_path / "none")
    assert "a fit takes 32 s" in error(made / "short") and "holds no bags" in error("--labelled", tmp_path)
    (tmp_path / "out").mkdir()
    (tmp_path / "out/model.json").write_text("mine")
    assert "not from an earlier" in error(made / "mixed") and (tmp_path / "out/model.json").read_text() == "mine"


def test_a_real_run_that_was_held_out_is_known(forestnav, data, tmp_path):
    runs = {"asphalt": "run_06", "ice": "run_00", "sandy_loam": "run_09"}
    for name, learned in runs.items():
        (tmp_path / "train" / name).mkdir(parents=True)
        (tmp_path / "train" / name / learned).symlink_to(data / "terrain/train" / name / learned)
    forestnav("terrain", "fit", "--labelled", tmp_path / "train", "--out", tmp_path / "model")
    model = load_model(tmp_path / "model")
    assert model.figure("sandy_loam", "roughness") > 0.15 > model.figure("ice", "roughness")
    forestnav(
        "replay", data / "terrain/train/ice/run_05", "--terrain-model", tmp_path / "model", "--out", tmp_path / "o"
    )
    assert Counter(terrains(tmp_path / "o")).most_common(1)[0][0] == "ice"
