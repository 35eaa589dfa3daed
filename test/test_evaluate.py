"""Training's data sets and scores, which need no training library."""

import json
import sys

import cv2
import numpy as np
import pytest
from makers import colour_model
from PIL import Image

from forestnav_ros.errors import InputError
from forestnav_ros.labelling.classes import ROAD
from forestnav_ros.resources import resource
from forestnav_ros.training.augment import CHANCES
from forestnav_ros.training.photos import Photo, load_photos, read_scenes
from forestnav_ros.training.road_scores import detection_scores, match_boxes
from forestnav_ros.training.splits import split
from forestnav_ros.training.steering_scores import calibration_error
from forestnav_ros.training.views import load_examples
from forestnav_ros.training.windows import meets_rule

TRIANGLE = {"name": "polygon", "all_points_x": [0, 80, 40], "all_points_y": [60, 60, 20]}


@pytest.fixture
def photo_folder(tmp_path):
    (tmp_path / "images").mkdir()
    cv2.imwrite(str(tmp_path / "images/a.jpg"), np.zeros((60, 80, 3), np.uint8))
    return tmp_path


@pytest.mark.parametrize("kind", ["via 1", "via 2", "via project", "black and white", "palette"])
def test_each_kind_of_label_gives_the_same_road(photo_folder, kind):
    road = cv2.fillPoly(np.zeros((60, 80), np.uint8), [np.array([[0, 60], [80, 60], [40, 20]])], 1)
    regions = {"0": {"shape_attributes": TRIANGLE}} if kind == "via 1" else [{"shape_attributes": TRIANGLE}]
    if "via" in kind:
        export = {"a.jpg123": {"filename": "a.jpg", "regions": regions}}
        (photo_folder / "via.json").write_text(
            json.dumps({"_via_img_metadata": export} if "project" in kind else export)
        )
    else:
        (photo_folder / "labels").mkdir()
        image = Image.fromarray(road * 255 if kind == "black and white" else 7 - 4 * road)
        if kind == "palette":
            image.putpalette(list(range(30, 57)))
        image.save(photo_folder / "labels/a.png")
    assert (np.isin(load_photos(photo_folder)[0].labels, ROAD) == road).all()


@pytest.mark.parametrize(("mask", "words"), [(None, "cannot read .*labels"), ((9, 9), "9x9, but its picture is 80x60")])
def test_a_missing_or_misfit_mask(photo_folder, mask, words):
    (photo_folder / "labels").mkdir()
    if mask:
        cv2.imwrite(str(photo_folder / "labels/a.png"), np.ones(mask, np.uint8))
    with pytest.raises(InputError, match=words):
        load_photos(photo_folder)


@pytest.mark.parametrize(("free", "action"), [(np.s_[:], 0), (np.s_[:, :45], 1), (np.s_[:, 75:], 2), (np.s_[:30], 3)])
def test_the_rule(free, action):
    labels = np.full((90, 120), 7, np.uint8)
    labels[free] = 2
    assert np.flatnonzero(meets_rule(Photo("", "", labels, labels), np.array([[0, 0, 120, 90]]))).tolist() == [action]


@pytest.mark.parametrize("effect", [effect for effect, _ in CHANCES])
def test_each_augmentation_changes_the_picture_but_keeps_the_scene(frames, effect):
    changed = effect(np.random.default_rng(1), frames[0])
    assert (changed.shape, changed.dtype) == (frames[0].shape, np.uint8)
    assert 0.5 < np.corrcoef(changed.ravel(), frames[0].ravel())[0, 1] < 0.9999


def test_no_scene_is_on_two_sides_of_a_split(data):
    views = load_examples([data / "forest/train/views"])
    parts = split(views, 0.15, 0.15)
    assert sum(len({view.scene for view in part}) for part in parts) == len({view.scene for view in views}) == 79
    assert len(parts[2]) / len(views) == pytest.approx(0.7, abs=0.1)


def test_stretches_of_path_keep_neighbouring_frames_together(tmp_path):
    lines = ["file,action,path_m", *(f"{n}.jpg,GS,{n / 10}" for n in range(500))]
    for name in ("labels.csv", "automatic.csv", *(f"{n}.jpg" for n in range(500))):
        (tmp_path / name).write_text("\n".join(lines) if name.endswith("csv") else "")
    test, rest = ([int(view.path.stem) for view in part] for part in split(load_examples([tmp_path]), 0.2))
    assert len(test) == pytest.approx(100, abs=10) and np.abs(np.subtract.outer(test, rest)).min() > 3


def test_average_precision_and_calibration_on_worked_examples():
    a, b, elsewhere = np.array([[0, 0, 0.4, 0.4], [0.5, 0.5, 1, 1], [0, 0.6, 0.2, 1]])
    matches = match_boxes([(0.8, a), (0.9, a + 0.01), (0.7, b), (0.1, elsewhere)], [a, b])
    expected = {"box_precision": 2 / 3, "box_recall": 1, "box_f1": 0.8, "box_map50": (1 + 2 / 3) / 2}
    assert detection_scores(matches, 2) == pytest.approx(expected)
    assert calibration_error(np.array([[0.75, 0.25]] * 4), np.array([0, 0, 1, 1])) == pytest.approx(0.25)


def test_evaluate_steering_models(forestnav, tmp_path):
    for action, colour in {"GS": (0, 200, 0), "tl": (0, 0, 200), "TR": (0, 200, 0)}.items():
        (tmp_path / "views" / action).mkdir(parents=True)
        cv2.imwrite(str(tmp_path / "views" / action / "1.png"), np.full((8, 8, 3), colour, np.uint8))
    model = colour_model(tmp_path / "colour.tflite", [[0, 9, 0], [9, 0, 0], [0, 0, 9], [0, 0, 0]])
    forestnav(
        "evaluate", model, resource("models/steering.tflite"), "--data", tmp_path / "views", "--out", tmp_path / "out"
    )
    scores = json.loads((tmp_path / "out/summary.json").read_text())["models"]["colour"]["scores"]
    assert scores["confusion"] == [[1, 0, 0, 0], [0, 1, 0, 0], [1, 0, 0, 0], [0] * 4]
    assert [scores[name] for name in ("accuracy", "precision", "recall", "f1")] == pytest.approx(
        [2 / 3, 0.5, 2 / 3, 5 / 9]
    )
    assert "steering" in (tmp_path / "out/report.html").read_text()


def test_evaluate_road_models(forestnav, data, tmp_path):
    for kind, suffix in (("images", "jpg"), ("labels", "png")):
        (tmp_path / kind).mkdir()
        for name in (f"0001.{suffix}", f"0002.{suffix}"):
            (tmp_path / kind / name).symlink_to(data / "forest/train" / kind / name)
    models = [resource(f"models/{name}.tflite") for name in ("road", "yolov8n-seg")]
    forestnav("evaluate", *models, "--data", tmp_path, "--out", tmp_path / "out")
    for model in json.loads((tmp_path / "out/summary.json").read_text())["models"].values():
        assert model["scores"]["pictures"] == 4 and min(model["scores"]["mean_iou"], model["scores"]["box_map50"]) > 0.6


def test_training_without_its_extra_says_what_to_install(forestnav, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert 'pip install ".[train]"' in forestnav("train", "road", tmp_path, "--out", tmp_path, fails=True)


def test_scenes_hold_when_a_spreadsheet_has_dropped_the_zeros_of_their_ids(tmp_path):
    (tmp_path / "index.csv").write_text("id;scene\n7;north\n0008;south\n9;\n")
    scene_of = read_scenes(tmp_path / "train")
    assert [scene_of(name, "none") for name in ("0007", "0008", "0009")] == ["north", "south", "none"]
