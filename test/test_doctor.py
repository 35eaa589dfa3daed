"""The doctor, on files, a pty and surveys that are made up."""

import binascii
import json
import os
import subprocess
import sys
import threading
import tty
from contextlib import closing

import numpy as np
import pytest

from forestnav_ros.doctor import configuration, devices, install
from forestnav_ros.doctor.findings import Level
from forestnav_ros.doctor.live import check_live
from forestnav_ros.doctor.survey import Arrival, Endpoint, Survey
from forestnav_ros.hardware.encoder_link import EncoderLink
from forestnav_ros.hardware.settings import CameraSettings, EncoderSettings, RecorderSettings
from forestnav_ros.parameters import Parameters
from forestnav_ros.robot import Robot

IMAGE, TWIST = "sensor_msgs/Image", "geometry_msgs/Twist"


@pytest.fixture
def laptop(monkeypatch, tmp_path):
    """With no ROS and no devices."""
    monkeypatch.delenv("ROS_DISTRO", raising=False)
    monkeypatch.setattr(install, "find_spec", lambda name: None)
    monkeypatch.setattr(devices, "BOARD_MODEL", tmp_path / "model")
    monkeypatch.setattr(devices, "free_mb", lambda folder: 50_000)
    for module in ("webcam", "encoder_link"):
        monkeypatch.setattr(f"forestnav_ros.hardware.{module}.BY_ID", tmp_path)


@pytest.fixture
def port():
    """A pty's two ends: the board's descriptor, and the name that the host opens."""
    board, host = os.openpty()
    tty.setraw(host)
    name = os.ttyname(host)
    os.close(host)
    yield board, name
    os.close(board)


def line(left, right):
    body = f"7,1,20,{left},{right}".encode()
    return b"$%s*%04X\n" % (body, binascii.crc_hqx(body, 0))


def test_a_bare_laptop_gets_a_calm_answer(laptop, forestnav):
    report = json.loads(forestnav("doctor", "--json"))
    levels = {finding["check"]: finding["level"] for finding in report["findings"]}
    assert report["ok"] and set(levels.values()) == {"ok", "note"}
    assert (levels["ROS"], levels["camera"], levels["steering model"]) == ("note", "note", "ok")
    assert all(finding["fix"] for finding in report["findings"] if finding["level"] != "ok")
    assert "Faults: none" in forestnav("doctor")


def test_every_fault_is_listed_and_fails_the_command(laptop, tmp_path, capsys):
    from forestnav_ros.cli import app

    (tmp_path / "robot.yaml").write_text("wheels: {diametre: 0.1}")
    (tmp_path / "model.tflite").write_bytes(b"not a model")
    parameters = f"road_centre: {{model: {tmp_path}/model.tflite}}\nencoders: {{port: {tmp_path}/gone}}"
    (tmp_path / "params.yaml").write_text(parameters)
    with pytest.raises(SystemExit) as end:
        app(["doctor", "--json", "--robot", f"{tmp_path}/robot.yaml", "--params", f"{tmp_path}/params.yaml"])
    faults = {f["check"]: f for f in json.loads(capsys.readouterr().out)["findings"] if f["level"] == "fault"}
    assert end.value.code == 1 and set(faults) == {"profile", "road model", "encoders"}
    assert "wheels.diameter" in faults["profile"]["found"] and all(fault["fix"] for fault in faults.values())


def test_a_broken_library_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "cv2", None)
    finding = install.check_libraries()
    assert finding.level is Level.FAULT and "cv2" in finding.found


def test_a_slow_model_is_a_warning(monkeypatch):
    monkeypatch.setattr(configuration.timeit, "repeat", lambda *_, **__: [0.3])
    assert {finding.level for finding in configuration.check_models(Robot(), Parameters())} == {Level.WARNING}


def test_help_loads_no_heavy_library():
    code = "import sys, forestnav_ros.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "cv2", "pydantic", "rclpy", "ai_edge_litert"} & set(loaded)


def test_a_talking_board_shows_its_counts(port, monkeypatch):
    monkeypatch.setattr(devices, "BOARD_WAIT_S", 30)
    board, name = port
    done = threading.Event()

    def talk():
        while not done.wait(0.02):
            os.write(board, line(-12, 34))

    (thread := threading.Thread(target=talk)).start()
    try:
        finding = devices.check_encoders(EncoderSettings(port=name))
    finally:
        done.set()
        thread.join()
    assert finding.level is Level.OK and "left -12, right 34" in finding.found


def test_a_silent_board_needs_the_firmware(port, monkeypatch):
    monkeypatch.setattr(devices, "BOARD_WAIT_S", 0.2)
    finding = devices.check_encoders(EncoderSettings(port=port[1]))
    assert finding.level is Level.FAULT and "firmware" in finding.fix


def test_a_board_in_use_loses_no_line(port):
    board, name = port
    with closing(EncoderLink(name)) as link:
        os.write(board, line(5, 6))
        finding = devices.check_encoders(EncoderSettings(port=name))
        assert finding.level is Level.NOTE and f"process {os.getpid()}" in finding.found
        assert next(ticks for _ in range(100) for ticks in link.read()).left == 5


def test_a_forbidden_device_is_a_fault(port, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)
    finding = devices.check_encoders(EncoderSettings(port=port[1]))
    assert finding.level is Level.FAULT and "may not open" in finding.found


@pytest.mark.parametrize(("covered", "level"), [(False, Level.OK), (True, Level.WARNING)])
def test_the_camera_is_looked_through(monkeypatch, frames, port, covered, level):
    class Webcam:
        def __init__(self, settings):
            self.path, self.close = settings.source, lambda: None

        def read(self):
            return np.zeros_like(frames[0]) if covered else frames[0], 0.0

    monkeypatch.setattr(devices, "Webcam", Webcam)
    assert devices.check_camera(CameraSettings(source=port[1], fps=3)).level is level


def test_a_pi_is_led_step_by_step_to_working_rings(laptop, tmp_path, monkeypatch):
    (tmp_path / "model").write_text("Raspberry Pi 4 Model B Rev 1.4\0")
    monkeypatch.setattr(devices, "SPI", tmp_path / "spi")
    monkeypatch.setattr(devices, "BOOT_CONFIG", tmp_path / "config.txt")
    monkeypatch.setattr(devices, "find_spec", lambda name: name != "gpiod")
    assert devices.check_camera(CameraSettings()).level is Level.FAULT
    assert "dtparam=spi=on" in devices.check_rings().fix
    devices.SPI.touch()
    assert "gpiod" in devices.check_rings().found
    monkeypatch.setattr(devices, "find_spec", lambda name: True)
    assert "core_freq_min=500" in devices.check_rings().fix
    devices.BOOT_CONFIG.write_text("core_freq=500\ncore_freq_min=500\n")
    assert devices.check_rings().level is Level.OK


def test_a_full_disk_is_reported(tmp_path):
    finding = devices.check_disk(RecorderSettings(folder=str(tmp_path / "new"), keep_free_mb=10_000_000))
    assert "too little to record" in finding.found


def end(node, topic, kind, reliable=True, latched=False):
    return Endpoint(node, topic, kind, reliable, latched)


def running(*nodes):
    reporting = [end(node, "/diagnostics", "diagnostic_msgs/DiagnosticArray") for node in nodes]
    return Survey("/", reporting, health=dict.fromkeys(nodes, (0, "running")))


def troubles(survey):
    return [(f.check, f.level, f"{f.found} {f.fix}") for f in check_live(survey, 0.35) if f.level is not Level.OK]


@pytest.mark.parametrize(
    ("times", "age", "level", "words"),
    [
        ([], 0, Level.FAULT, "silent"),
        ([0, 1, 2], 0, Level.FAULT, "1.0 Hz"),
        ([0, 0.1, 0.2, 0.9], 0, Level.WARNING, "gap of 0.70 s"),
        ([0, 0.1], 2, Level.FAULT, "2.00 s behind"),
        ([0, 0.1], -2, Level.FAULT, "2.00 s ahead"),
    ],
)
def test_frames_on_a_remapped_topic_are_judged(times, age, level, words):
    survey = running("/road_centre")
    survey.publishers.append(end("/usb_cam", "/image", IMAGE))
    survey.subscribers.append(end("/road_centre", "/image", IMAGE, reliable=False))
    survey.arrivals["/image"] = [Arrival(100 + time, 100 + time - age) for time in times]
    ((_, found, text),) = troubles(survey)
    assert found is level and words in text


def test_topics_with_other_names_are_suggested():
    survey = running("/road_centre", "/pilot")
    survey.publishers += [end("/usb_cam", "/image", IMAGE), end("/pilot", "/cmd_vel", TWIST)]
    survey.subscribers.append(end("/base", "/base/cmd_vel", TWIST))
    frames, base = troubles(survey)
    assert "remap /image" in frames[2] and "Remap /base/cmd_vel" in base[2]


def test_another_namespace_is_suggested():
    assert "--namespace /rover_1" in troubles(running("/rover_1/pilot"))[0][2]


def test_one_subscription_that_fits_is_enough():
    survey = running("/pilot")
    survey.publishers.append(end("/button", "/emergency_stop", "std_msgs/Bool", reliable=False))
    survey.subscribers.append(end("/pilot", "/emergency_stop", "std_msgs/Bool"))
    assert "best effort" in troubles(survey)[0][2]
    survey.subscribers.append(end("/pilot", "/emergency_stop", "std_msgs/Bool", reliable=False))
    assert troubles(survey) == []


def test_two_owners_of_the_odometry_are_a_fault():
    survey = running("/encoders")
    survey.publishers += [end(node, "/odom", "nav_msgs/Odometry") for node in ("/encoders", "/base")]
    survey.arrivals["/odom"] = [Arrival(1, 1), Arrival(1.1, 1.1)]
    ((_, level, text),) = troubles(survey)
    assert level is Level.FAULT and "/base and /encoders both publish" in text


@pytest.mark.parametrize(
    ("seconds", "levels"), [(0.3, []), (0.5, [Level.WARNING]), (0.0, [Level.FAULT]), (1.0, [Level.FAULT])]
)
def test_the_base_must_time_out_within_half_a_second(seconds, levels):
    survey = running("/pilot")
    survey.publishers.append(end("/pilot", "/cmd_vel", TWIST))
    survey.subscribers += [end(node, "/cmd_vel", TWIST) for node in ("/base", "/rosbag2_recorder")]
    survey.timeouts["/base"] = "cmd_vel_timeout", seconds
    assert [level for _, level, _ in troubles(survey)] == levels
