import json

import numpy as np
import torch

from forestnav_ros.rows.lines import look_up
from forestnav_ros.rows.network import REACH, WaypointNetwork, cell_centres
from forestnav_ros.training.rows_network import Mish
from forestnav_ros.training.rows_samples import Sample, make_sample


def test_mish_is_exported_as_it_is_trained():
    x = torch.linspace(-30, 30, 201)
    assert torch.allclose(Mish().eval()(x), Mish().train()(x), atol=1e-5)


def test_the_targets_turn_with_the_mask():
    layers, rng = np.zeros((2, 256, 256), np.uint8), np.random.default_rng(0)
    layers[:, 30, 101] = 255
    for _ in range(12):
        sample = Sample(layers, np.array([[101.0, 30.0]])).turned(rng)
        y, x = np.nonzero((target := sample.target())[..., 0])
        assert len(x) and look_up(sample.layers[0], cell_centres(x, y) + REACH * target[y, x, 1:3]).all()


def test_the_rows_to_learn_lie_on_the_crop():
    crop, rows = np.concatenate([make_sample(np.random.default_rng(seed)).layers for seed in range(8)], axis=1)
    assert crop[rows > 200].mean() > 3 * crop[rows == 0].mean()


def test_training_leaves_a_model_that_the_planner_loads(forestnav, tmp_path):
    forestnav("train", "rows", "--out", tmp_path, "--fields", 4, "--epochs", 2, "--scored", 1)
    assert WaypointNetwork(tmp_path / "rows.tflite")(np.full((50, 70), 255, np.uint8)).rows.shape == (50, 70)
    assert "4 generated fields" in (tmp_path / "rows.md").read_text()
    assert "ap8" in json.loads((tmp_path / "summary.json").read_text())["models"]["rows, curved"]["scores"]
    assert "no model is overwritten" in forestnav("train", "rows", "--out", tmp_path, fails=True)
