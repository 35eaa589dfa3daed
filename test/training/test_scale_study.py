"""benchmarks/cluster.py runs a whole cross-validation on a cluster, which takes too long for a test."""

import pickle
import shutil
from dataclasses import replace

import cv2
import pytest
import torch

from forestnav_ros.errors import InputError
from forestnav_ros.resources import resource
from forestnav_ros.training import study
from forestnav_ros.training.job import Job
from forestnav_ros.training.steering import DEFAULT, Recipe


@pytest.fixture
def job(frames, tmp_path):
    for number in range(80):
        (folder := tmp_path / "views" / ("GS", "TL", "TR", "GB")[number % 4]).mkdir(parents=True, exist_ok=True)
        cv2.imwrite(str(folder / f"{number}.jpg"), cv2.resize(frames[number], (32, 32)))
    return Job([tmp_path / "views"], None, tmp_path / "out", 1, 0, 0.15, False, "", "")


def test_finished_folds_count_only_for_the_same_pictures_weights_and_release(job, tmp_path, monkeypatch):
    start, trained, threads = tmp_path / "mine.safetensors", [], torch.get_num_threads()
    weights = resource("models/steering.safetensors").read_bytes()
    start.write_bytes(weights)

    def copy_the_shipped_model(recipe, parts, simulated, job, model):
        trained.append((model.stem, torch.get_num_threads()))
        if model.stem.endswith("fold2"):
            raise KeyboardInterrupt
        return str(shutil.copy(resource("models/steering.tflite"), model))

    def run(error, words=None, job=job):
        trained.clear()
        with pytest.raises(error, match=words):
            study.run_study(job, [Recipe(DEFAULT, (128, 96), start)], 2, jobs=1)
        return dict(trained)

    monkeypatch.setattr(study, "train_steering", copy_the_shipped_model)
    assert run(KeyboardInterrupt) == {"steering": 1, "steering-fold1": 1, "steering-fold2": 1}
    assert list(run(KeyboardInterrupt)) == ["steering-fold2"] and torch.get_num_threads() == threads
    (job.out / "steering.tflite").unlink()
    assert list(run(KeyboardInterrupt)) == ["steering", "steering-fold2"]

    run(InputError, "other test", replace(job, test=job.data[0]))
    with monkeypatch.context() as patch:
        patch.setattr("forestnav_ros.training.job.__version__", "9")
        run(InputError, "other release")
    start.write_bytes(weights[:-1] + bytes([weights[-1] ^ 1]))
    run(InputError, "other starting weights")
    start.write_bytes(weights)
    shutil.copy(job.data[0] / "TL/1.jpg", job.data[0] / "GS/0.jpg")
    run(InputError, "other pictures")


def test_a_claim_that_was_cut_short_is_taken_up_but_a_users_checkpoints_are_not(job):
    job.work.mkdir(parents=True)
    (job.work / ".123.job.json").touch()
    (own := job.work / "mine.pt").touch()
    with pytest.raises(InputError, match="not an empty folder"):
        job.claim([], {})
    own.unlink()
    job.claim([], {})
    assert (job.work / "job.json").exists()


def test_a_worker_makes_the_same_folds_without_being_sent_them(job):
    here = study._Splits(job, 3)
    assert len(sent := pickle.dumps(here)) < 2000 and pickle.loads(sent).parts == here.parts
