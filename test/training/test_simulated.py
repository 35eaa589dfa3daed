import cv2
import numpy as np
import pytest

from forestnav_ros.training import road, samples, steering


@pytest.fixture
def folders(tmp_path):
    """Dark photographs of a road, and bright simulated frames."""
    for name, level in (("real", 0), ("sim", 255)):
        for part, picture in (("images/{}.jpg", np.full((96, 128, 3), level)), ("labels/{}.png", np.ones((96, 128)))):
            for number in range(40):
                (path := tmp_path / name / part.format(number)).parent.mkdir(parents=True, exist_ok=True)
                cv2.imwrite(str(path), picture.astype(np.uint8))
    (tmp_path / "sim/simulated.csv").write_text("id,scene,action\n0,a,TL\n1,a,\n2,b,gb\n")
    return tmp_path / "real", "--simulated", tmp_path / "sim", "--no-pretrained", "--out", tmp_path / "out"


@pytest.mark.parametrize(("job", "module"), [("steering", steering), ("road", road)])
def test_simulated_frames_make_up_half_of_the_batches(forestnav, folders, monkeypatch, job, module):
    bright = []

    def varied(rng, picture, *rest):
        bright.append(picture.mean() > 128)
        if len(bright) == 90:
            raise KeyboardInterrupt
        return samples.varied(rng, picture, *rest)

    monkeypatch.setattr(module, "varied", varied)
    forestnav("train", job, *folders, fails=True)
    assert np.mean(bright) == pytest.approx(0.5, abs=0.15)


def test_a_folder_that_is_not_simulated_or_has_a_wrong_action_is_named(forestnav, folders):
    real, flag, simulated, *rest = folders
    assert "not from `forestnav simulate`" in forestnav("train", "road", real, flag, real, *rest, fails=True)
    (simulated / "simulated.csv").write_text("id,scene,action\n0,a,left\n")
    assert "line 2: 'left'" in forestnav("train", "steering", *folders, fails=True)
