import math
import subprocess
import time

import cv2
import numpy as np
import pytest
import yaml
from board import Board
from drives import Drive, Move
from ros_harness import COMMAND

from forestnav_ros.robot import Robot
from forestnav_ros.vision.body import Body


def recorded(path, metres, degrees):
    return Drive([Move("", 0, 0, 0.2), Move("", metres, degrees, 8)]).record(
        path, lambda *_: np.zeros((8, 8, 3), np.uint8), "joints", fps=1
    )


def test_wheels_from_recordings(forestnav, tmp_path):
    push, turn = recorded(tmp_path / "push", 4, 2), recorded(tmp_path / "turn", 0.3, -720)
    found = yaml.safe_load(
        forestnav("calibrate", "wheels", "--distance", 5, "--turns", 2, "--push", push, "--turn", turn)
    )
    assert found["wheels"] == pytest.approx({"diameter": 0.125, "track": 0.325}, rel=0.002)
    assert "did not turn" in forestnav(
        "calibrate", "wheels", "--distance", 5, "--push", push, "--turn", push, fails=True
    )
    assert "right_reversed" in forestnav(
        "calibrate", "wheels", "--distance", 5, "--push", turn, "--turn", turn, fails=True
    )


def test_wheels_from_the_board(tmp_path):
    """The wheels are truly 11 cm across and 30 cm apart."""
    rolled = np.zeros(2)
    board = Board(tmp_path / "encoders", lambda: rolled * (-1, 1) / (math.pi * 0.11) * 2400)
    board.plug()
    words = ["calibrate", "wheels", "--distance", "0.6", "--turns", "0.5", "--set", f"encoders.port={board.link}"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, *words], text=True, **pipes) as process:
        try:
            for move in ((0, 0), (0.6, 0.6), (0, 0), (-0.15 * math.pi, 0.15 * math.pi)):
                assert "press Enter" in process.stderr.readline()
                for step in range(20):
                    rolled += np.divide(move, 8) * (step < 8)
                    time.sleep(0.03)
                print(file=process.stdin, flush=True)
            found = yaml.safe_load(process.communicate()[0])
        finally:
            board.unplug()
            process.kill()
    assert found["wheels"] == pytest.approx({"diameter": 0.11, "track": 0.30}, rel=0.002)


@pytest.mark.parametrize(("pitch", "aside"), [(0, 0), (12.5, 0.2), (-2, -0.1)])
def test_the_camera_s_pitch(forestnav, frames, tmp_path, pitch, aside):
    camera = Body(Robot.parse({"camera": {"pitch_deg": pitch}}, "")).camera("", (320, 240))
    ((x, y),), picture = camera.to_pixels(np.array([[1.12, aside]])) * (320, 240) - 0.5, frames[0].copy()
    cv2.imwrite(str(tmp_path / "plain.png"), picture)
    cv2.imwrite(str(tmp_path / "mark.png"), cv2.circle(picture, (round(x), round(y)), 4, (20, 60, 230), cv2.FILLED))
    measured = ("--distance", math.hypot(1, aside))
    for words in ([tmp_path / "mark.png"], [tmp_path / "plain.png", "--at", f"{x},{y}"]):
        found = yaml.safe_load(forestnav("calibrate", "camera", *words, *measured))
        assert found["camera"]["pitch_deg"] == pytest.approx(pitch, abs=0.1)
    assert "--at X,Y" in forestnav("calibrate", "camera", tmp_path / "plain.png", *measured, fails=True)
