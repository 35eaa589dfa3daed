import json

import cv2
import numpy as np
import pytest

from forestnav_ros.resources import resource
from forestnav_ros.road.yolo import YoloSegmenter
from forestnav_ros.training import road
from forestnav_ros.training.yolo import INPUT_SIZE, ultralytics


@pytest.fixture
def via(tmp_path):
    """Grey roads on green, with their polygons as VIA exports them."""
    (tmp_path / "data/images").mkdir(parents=True)
    rng, export = np.random.default_rng(0), {}
    for number in range(30):
        corners = np.array([[20, 119], [140, 119], [90, 40], [70, 40]]) + np.array([rng.integers(-20, 20), 0])
        picture = cv2.fillPoly(
            rng.integers((20, 80, 30), (60, 140, 70), (120, 160, 3), np.uint8), [corners], (150,) * 3
        )
        cv2.imwrite(str(tmp_path / f"data/images/{number}.jpg"), picture)
        shape = {"name": "polygon", "all_points_x": corners[:, 0].tolist(), "all_points_y": corners[:, 1].tolist()}
        export[number] = {"filename": f"{number}.jpg", "regions": [{"shape_attributes": shape}]}
    (tmp_path / "data/via.json").write_text(json.dumps(export))
    return tmp_path / "data"


def test_our_network_learns_a_road_and_its_export_is_scored(forestnav, via, tmp_path, monkeypatch):
    monkeypatch.setattr(road, "ROAD_SIZE", (96, 64))  # A sixth of the work.
    forestnav("train", "road", via, "--out", tmp_path / "out", "--epochs", 60, "--credit", "Drawn for this test")
    (model,) = json.loads((tmp_path / "out/summary.json").read_text())["models"].values()
    assert model["scores"]["mean_iou"] > 0.8 and model["scores"]["centre_error"] < 0.03
    assert "Drawn for this test" in (tmp_path / "out/road.md").read_text()
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        "road.tflite",
        "road.md",
        "report.html",
        "summary.json",
    }


def test_yolo_is_trained_exported_and_marked(forestnav, via, tmp_path):
    output = forestnav(
        "train", "road", via, "--arch", "yolov8n-seg", "--no-pretrained", "--epochs", 1, "--out", tmp_path / "out"
    )
    assert "box mAP50" in output and "Ultralytics" not in output
    assert YoloSegmenter(tmp_path / "out/yolov8n-seg.tflite").network.size == INPUT_SIZE
    assert "AGPL-3.0" in (tmp_path / "out/yolov8n-seg.md").read_text()


def test_our_decoding_matches_ultralytics_own_prediction(data, tmp_path):
    model, compared = resource("models/yolov8n-seg.tflite"), 0
    ours = YoloSegmenter(model)
    with ultralytics(tmp_path) as yolo:
        theirs = yolo(model, task="segment")
        for number, path in enumerate(sorted((data / "forest/train/images").iterdir())[::20]):
            picture = cv2.imread(str(path))[:, : (768, 544, 300)[number % 3]]
            (expected,), found = theirs.predict(picture, imgsz=INPUT_SIZE[::-1], verbose=False), ours.detect(picture)
            assert len(found) == len(expected.boxes)
            for detection, box, mask in zip(found, expected.boxes, expected.masks.data if found else (), strict=True):
                (height, width), compared = detection.mask.shape, compared + 1
                top, left = (np.subtract(mask.shape, (height, width))) // 2
                mask = mask[top : top + height, left : left + width].numpy() > 0
                assert detection.score == pytest.approx(box.conf.item(), abs=1e-4)
                assert detection.box == pytest.approx(box.xyxyn[0].numpy(), abs=0.003)
                assert (mask & detection.mask).sum() / (mask | detection.mask).sum() > 0.995
    assert compared >= 20
