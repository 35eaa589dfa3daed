import json
import shlex
import shutil
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import pytest
import timm
import torch
from drives import Drive, pushes
from makers import raw

from forestnav_ros.steering.classifier import SteeringClassifier
from forestnav_ros.steering.settings import SteeringSettings
from forestnav_ros.training import fit, samples, steering, study
from forestnav_ros.training.export import export_float, quantise
from forestnav_ros.training.networks import SteeringNet
from forestnav_ros.training.paper_networks import WEIGHTS, PaperNet
from forestnav_ros.vision.decode import decode_image
from forestnav_ros.vision.network import Network

SIZE = (128, 96)


def signposted(frames, action, number):
    """A forest picture with a block where the action points, which the shipped model knows nothing of."""
    picture = cv2.resize(frames[number % 90], SIZE)
    where = {"GS": np.s_[:40, 44:84], "TL": np.s_[:, :30], "TR": np.s_[:, -30:], "GB": np.s_[60:]}.get(
        action, np.s_[:0]
    )
    picture[where] = (230, 60, 230)
    return picture


@pytest.fixture
def views(frames, tmp_path):
    for number in range(80):
        (folder := tmp_path / "views" / (action := ("GS", "TL", "TR", "GB")[number % 4])).mkdir(
            parents=True, exist_ok=True
        )
        cv2.imwrite(str(folder / f"{number}.jpg"), signposted(frames, action, number))
    return tmp_path / "views"


def test_the_training_loader_and_the_live_node_make_the_same_tensor(tmp_path):
    reddish = np.random.default_rng(0).integers((0, 40, 160), (60, 100, 256), (480, 640, 3), np.uint8)
    trained_on = samples.as_tensor([reddish], SIZE)[0].permute(1, 2, 0).numpy()
    live = SteeringSettings().load().network.tensor(decode_image(raw(reddish[..., ::-1], "rgb8")))[0]
    assert trained_on[..., 0].mean() > 0.75
    assert (live + 128.0) / 255 == pytest.approx(trained_on, abs=1e-6)


def test_the_shipped_weights_their_exports_and_the_shipped_file_agree(frames, tmp_path):
    shipped = SteeringSettings().load()
    net = steering.load_weights(shipped.network.path.with_suffix(".safetensors"), SIZE).eval()
    (tmp_path / "float.tflite").write_bytes(model := export_float(net, "steering", SIZE))
    (tmp_path / "int8.tflite").write_bytes(quantise(model, "steering", SIZE, frames[::5]))
    expected = net(samples.as_tensor(frames, SIZE)).softmax(1).detach().numpy()
    exported = [SteeringClassifier(tmp_path / f"{kind}.tflite") for kind in ("float", "int8")]
    for classify, tolerance in zip([*exported, shipped], (1e-5, 0.03, 0.03), strict=True):
        assert np.abs([classify(frame).probabilities for frame in frames] - expected).mean() < tolerance


def test_the_guide_s_label_train_and_replay_in_a_row(forestnav, frames, tmp_path, monkeypatch):
    guide = (Path(__file__).parents[2] / "docs/rover.md").read_text().splitlines()
    label, train, replay = (
        shlex.split(next(line for line in guide if line.startswith(f"forestnav {word} ")), comments=True)[1:]
        for word in ("label", "train", "replay")
    )
    monkeypatch.chdir(tmp_path)
    Path("recordings").mkdir()
    bags = [
        Drive(pushes(np.random.default_rng(seed), 50)).record(Path(name), lambda *a: signposted(frames, *a), "joints")
        for seed, name in enumerate(("recordings/a", "recordings/b", "check"))
    ]
    forestnav(label[0], *bags[:2], *label[2:])
    forestnav(*train, "--epochs", 8)
    forestnav(
        replay[0], bags[2], *replay[2:], "--compare", SteeringSettings().load().network.path, "--fail-under", 0.95
    )
    mine, shipped = json.loads(Path("run/summary.json").read_text())["driver"]
    assert mine["recall"] > 0.95 > shipped["recall"]
    assert "forestnav train steering" in Path("model/steering.md").read_text()
    assert "no model is overwritten" in forestnav(*train, fails=True)


def test_an_interrupted_training_ends_with_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(fit, "CHECKPOINT_EVERY_S", 0)

    def train(name, batches):
        torch.manual_seed(0)
        net, left = SteeringNet((32, 32), pretrained=False), iter(range(batches))

        def loss(rng):
            next(left)
            return net(torch.from_numpy(rng.random((4, 3, 32, 32), np.float32)))[0].square().mean()

        fit.fit(net, loss, 24, fit.Optimiser(4, 1e-3, 0.05), 0, tmp_path / name)
        return net.state_dict()

    with pytest.raises(StopIteration):
        train("broken", 3)
    torch.testing.assert_close(train("broken", 3), train("whole", 6))


def test_a_study_says_what_it_started_from_and_skips_what_is_done(forestnav, views, tmp_path, monkeypatch):
    words = ["train", "steering", views, "--out", tmp_path / "out", "--epochs", 1, "--folds", 2, "--size", "32x32"]
    words += ["--arch", "default", "--arch", "mobilenet-v1", "--size", "64x32", "--jobs", 1]
    trained, exports, train_steering, create_model = [], {}, study.train_steering, steering.PaperNet

    def counted(*arguments):
        trained.append(arguments[-1].stem)
        if len(trained) == 3:
            raise KeyboardInterrupt
        return train_steering(*arguments)

    def offline(architecture, size, pretrained):
        if pretrained:
            raise OSError("no network")
        return create_model(architecture, size, pretrained)

    def exported_once(net, job, size):
        """Converting takes seconds, and no score is checked here, so a fold gets the file of its kept model."""
        if (kind := (type(net), size)) not in exports:
            exports[kind] = export_float(net, job, size)
        return exports[kind]

    monkeypatch.setattr(steering, "export_float", exported_once)
    monkeypatch.setattr(study, "train_steering", counted)
    monkeypatch.setattr(steering, "PaperNet", offline)
    forestnav(*words, fails=True)
    assert "other seed" in forestnav(*words, "--seed", 1, fails=True)
    forestnav(*words)

    assert trained[2] == trained[3] and len(set(trained)) == len(trained) - 1 == 8
    models = json.loads((tmp_path / "out/summary.json").read_text())["models"]
    assert [len(model["folds"]) for model in models.values()] == [2, 2, 0, 0]
    assert sum(fold["pictures"] for fold in models["default-32x32"]["folds"]) == 80
    assert models["default-32x32"]["start"].startswith("ImageNet")
    assert "no ImageNet weights could be had" in (tmp_path / "out/report.html").read_text()
    assert Network(tmp_path / "out/mobilenet-v1-64x32.tflite").size == (64, 32)


@pytest.mark.parametrize(("architecture", "millions"), list(zip(WEIGHTS, (6.95, 3.21, 2.22, 4.23), strict=True)))
def test_the_paper_s_networks_have_their_published_sizes(architecture, millions):
    net = PaperNet(architecture, SIZE, pretrained=False)
    assert sum(parameter.numel() for parameter in net.backbone.parameters()) / 1e6 == pytest.approx(millions, abs=0.01)
    assert net.eval()(torch.zeros(2, 3, 96, 128)).shape == (2, 4)


def test_densenet_is_exported_as_it_was_trained(frames, tmp_path, monkeypatch):
    """With two layers in each block, which is every kind of layer that the whole has."""
    monkeypatch.setattr(timm, "create_model", partial(timm.create_model, block_config=(2, 2, 2, 2)))
    net = PaperNet("densenet-121", (32, 32), pretrained=False).to(memory_format=torch.channels_last)
    net(samples.as_tensor(frames[::10], (32, 32)))
    expected = net.eval()(samples.as_tensor(frames[:1], (32, 32)))[0].detach().numpy()
    (tmp_path / "net.tflite").write_bytes(export_float(net, "steering", (32, 32)))
    assert Network(tmp_path / "net.tflite")(frames[0])[0] == pytest.approx(expected, abs=1e-4)


def test_too_little_data_and_wrong_weights_are_named(forestnav, views, tmp_path):
    (tmp_path / "mine.safetensors").write_text("not weights")
    train = ("train", "steering", views, "--out", tmp_path / "out")
    assert "mine.safetensors" in forestnav(*train, "--start", tmp_path / "mine.tflite", fails=True)
    assert not (tmp_path / "out").exists()
    for action in ("TL", "TR", "GB"):
        shutil.rmtree(views / action)
    assert "too few to split" in forestnav(*train, fails=True)
