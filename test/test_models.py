import cv2
import numpy as np
import pytest
from makers import colour_model

from forestnav_ros.errors import ModelError
from forestnav_ros.resources import resource
from forestnav_ros.road.settings import RoadSettings
from forestnav_ros.road.yolo import YoloSegmenter
from forestnav_ros.robot import Robot
from forestnav_ros.steering.classifier import SteeringClassifier
from forestnav_ros.steering.settings import SteeringSettings
from forestnav_ros.vision.body import Body
from forestnav_ros.vision.network import Network

WEIGHTS = np.array([[0, 3, 0], [3, 0, 0], [0, 0, 3], [-1, -1, -1]])
REDDISH = np.full((480, 640, 3), (40, 90, 200), np.uint8)
YOLO = resource("models/yolov8n-seg.tflite")


@pytest.mark.parametrize("channels_first", [False, True])
@pytest.mark.parametrize("softmax", [False, True])
@pytest.mark.parametrize("dtype", ["float32", "uint8", "int8"])
def test_every_export_of_one_network_gives_the_same_confidences(tmp_path, dtype, softmax, channels_first):
    steering = SteeringClassifier(colour_model(tmp_path / "m.tflite", WEIGHTS, dtype, softmax, channels_first))(REDDISH)
    expected = np.exp(WEIGHTS @ (200, 90, 40) / 255)
    assert steering.action == "TL"
    assert steering.probabilities == pytest.approx(expected / expected.sum(), abs=0.01)


def test_wrong_outputs_are_refused_at_load_with_both_shapes(tmp_path):
    three = colour_model(tmp_path / "m.tflite", WEIGHTS[:3])
    with pytest.raises(ModelError, match=r"gives \(1, 3\), but a steering model gives \(1, 4\)"):
        SteeringClassifier(three)
    with pytest.raises(ModelError, match=r"gives \(1, 3\), but a road model gives \(1, height, width, 2\)"):
        RoadSettings(model=str(three)).load()
    with pytest.raises(ModelError, match=r"gives \(1, 3\), but a YOLOv8-seg model"):
        RoadSettings(yolo_model=str(three)).load()


@pytest.mark.parametrize("keep", [None, 0, 20, 200_000])
def test_a_missing_or_damaged_file(tmp_path, keep):
    if keep is not None:
        (tmp_path / "m.tflite").write_bytes(resource("models/steering.tflite").read_bytes()[:keep])
    with pytest.raises(ModelError, match=r"m\.tflite"):
        Network(tmp_path / "m.tflite")


def test_format_versions(tmp_path):
    assert Network(colour_model(tmp_path / "m.tflite", WEIGHTS, signature="forestnav_steering_v1")).size == (128, 96)
    with pytest.raises(ModelError, match=r"format 2.*upgrade"):
        Network(colour_model(tmp_path / "m.tflite", WEIGHTS, signature="forestnav_steering_v2"))


@pytest.mark.parametrize("size", [(1, 1), (3, 700), (97, 61), (1920, 1080)])
def test_pictures_of_any_size(frames, size):
    picture = cv2.resize(frames[0], size)
    assert SteeringSettings().load()(picture).probabilities.sum() == pytest.approx(1)
    for settings in (RoadSettings(), RoadSettings(yolo_model=str(YOLO))):
        assert settings.load()(picture, Body(Robot()).camera("", size)).mask().shape == size[::-1]


def test_yolo_takes_over_the_road_mask_but_not_free_ground(data):
    picture = cv2.imread(str(data / "forest/train/images/0001.jpg"))
    camera = Body(Robot()).camera("", picture.shape[1::-1])
    ours, yolo = (settings.load()(picture, camera) for settings in (RoadSettings(), RoadSettings(yolo_model=str(YOLO))))
    assert (ours.free == yolo.free).all()
    assert 0.7 < (ours.mask() & yolo.mask()).sum() / (ours.mask() | yolo.mask()).sum() < 1


def _prototypes_last(table, prototypes):
    return [prototypes.transpose(1, 2, 0), table]


def _in_pixels(table, prototypes):
    return [np.vstack([table[:4] * [[320], [256], [320], [256]], table[4:]]), prototypes]


def _three_classes(table, prototypes):
    return [np.insert(table, [4, 5], 0, axis=0), prototypes]


def _with_nms(table, prototypes):
    best, rows = table[:, table[4].argmax()], np.zeros((300, 38), np.float32)
    rows[0] = [*(best[:2] - best[2:4] / 2), *(best[:2] + best[2:4] / 2), best[4], 0, *best[5:]]
    return [rows, prototypes]


@pytest.mark.parametrize("layout", [_prototypes_last, _in_pixels, _three_classes, _with_nms])
def test_other_yolo_export_layouts(frames, monkeypatch, layout):
    class Rearranged(Network):
        def __init__(self, path):
            super().__init__(path)
            self.output_shapes = [(1, *output.shape) for output in self(frames[0])]

        def __call__(self, picture):
            return layout(*sorted(super().__call__(picture), key=np.ndim))

    expected = YoloSegmenter(YOLO).detect(frames[50])[0]
    monkeypatch.setattr("forestnav_ros.road.yolo.Network", Rearranged)
    found = YoloSegmenter(YOLO).detect(frames[50])[0]
    assert found.box == pytest.approx(expected.box, abs=1e-4)
    assert (found.mask == expected.mask).mean() > 0.999
