"""The rings on Adafruit's real driver with a stand-in SPI bus, and the webcam with a stand-in for OpenCV's capture."""

import itertools
import sys
import time

import cv2
import numpy as np
import pytest
from rclpy.parameter import Parameter

from forestnav_ros import messages, topics
from forestnav_ros.errors import DeviceError
from forestnav_ros.hardware import webcam
from forestnav_ros.hardware.rings import Rings
from forestnav_ros.hardware.settings import RingSettings
from forestnav_ros.nodes import indicator
from forestnav_ros.nodes.camera import CameraNode
from forestnav_ros.nodes.exchange import Exchange
from forestnav_ros.pilot.rings import PATTERNS, ring_colours


class Bus:
    frequency, failing = 6_400_000, False

    def __init__(self):
        self.written = []

    def try_lock(self):
        return True

    def configure(self, **_):
        pass

    unlock = configure

    def write(self, data):
        if self.failing:
            raise OSError("gone")
        pulses = np.frombuffer(bytes(data), np.uint8)
        self.written.append(np.packbits(pulses[pulses > 0] == 0b11110000).tolist())


@pytest.mark.parametrize(("order", "pixel"), [("GRB", [0, 255, 0]), ("GRBW", [0, 255, 0, 0]), ("RGB", [255, 0, 0])])
def test_red_on_the_wire(order, pixel):
    Rings(RingSettings(order=order, brightness=1), bus := Bus()).show(ring_colours("STOP"))
    assert bus.written[-1] == pixel * 24 + [0] * len(pixel) * 16


def test_the_wiring_order():
    colours = [np.zeros((24, 3), np.uint8), np.zeros((12, 3), np.uint8)]
    colours[0][1] = colours[1][1] = 255
    settings = RingSettings(inner=12, outer_first=False, outer_ahead=23, inner_ahead=4, inner_clockwise=False)
    Rings(settings, bus := Bus()).show(colours)
    assert np.flatnonzero(bus.written[-1][::3]).tolist() == [3, 12]


@pytest.mark.parametrize("counts", [(24, 16), (24, 12)])
def test_patterns_differ_without_their_colours(counts):
    shapes = [np.vstack(ring_colours(pattern, counts)).any(axis=1) for pattern in PATTERNS]
    assert min((a != b).sum() for a, b in itertools.combinations(shapes, 2)) >= 6
    assert np.flatnonzero(ring_colours("TL", counts)[0].any(axis=1)).min() > counts[0] // 2


def test_a_missing_ring_driver(monkeypatch):
    monkeypatch.setitem(sys.modules, "neopixel_spi", None)
    with pytest.raises(DeviceError, match="install the `rings` extra"):
        Rings(RingSettings())


@pytest.fixture
def here(ros):
    """Runs a node in this process, where its device can be replaced."""
    nodes = []

    def start(kind, **values):
        overrides = [Parameter(name, value=value) for name, value in values.items()]
        nodes.append(
            kind(
                exchange=Exchange(ros.executor),
                context=ros.context,
                namespace=ros.namespace,
                parameter_overrides=overrides,
            )
        )
        ros.executor.add_node(nodes[-1])
        return nodes[-1]

    yield start
    for node in nodes:
        node.close()


def test_the_rings_come_back_and_go_dark_on_exit(ros, here, monkeypatch):
    bus = Bus()
    monkeypatch.setattr(indicator, "Rings", lambda settings: Rings(settings, bus))
    monkeypatch.setattr(indicator, "RETRY_S", 0.2)
    node = here(indicator.IndicatorNode)
    ros.until(lambda: bus.written)
    bus.failing = True
    ros.until(lambda: "SPI bus failed" in node.health()[1])
    bus.failing, bus.written = False, []
    assert any(ros.until(lambda: bus.written)[-1])
    node.close()
    assert not any(bus.written[-1])


def test_the_webcam_stamps_at_capture_and_is_found_again_under_a_new_name(ros, here, frames, monkeypatch, tmp_path):
    opened, asked = [], {}

    class Capture:
        def __init__(self, path, backend):
            opened.append(path)
            self._path, self.set = tmp_path / path, asked.__setitem__

        def isOpened(self):
            return True

        def read(self):
            time.sleep(0.03)
            return self._path.exists(), frames[0]

        def get(self, _):
            return 1000 * (time.monotonic() - 3)

        def release(self):
            pass

    def plug(name):
        (tmp_path / name).touch()
        (tmp_path / "usb-C270-video-index0").symlink_to(tmp_path / name)

    monkeypatch.setattr(webcam, "BY_ID", tmp_path)
    monkeypatch.setattr(cv2, "VideoCapture", Capture)
    node, images = here(CameraNode), ros.listen(topics.IMAGE)
    ros.until(lambda: "no USB camera" in node.health()[1])
    plug("video0")
    ros.until(lambda: images)
    assert 3 <= ros.now() - messages.stamp_of(images[-1]) < 5
    assert (asked[cv2.CAP_PROP_FRAME_WIDTH], asked[cv2.CAP_PROP_FRAME_HEIGHT], asked[cv2.CAP_PROP_FPS]) == (
        640,
        480,
        30,
    )

    for name in ("usb-C270-video-index0", "video0"):
        (tmp_path / name).unlink()
    ros.until(lambda: node.health()[1] != "running")
    plug("video2")
    ros.until(lambda: node.health()[1] == "running")
    assert opened == [str(tmp_path / "video0"), str(tmp_path / "video2")]
