import contextlib
import io

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from makers import jpeg, message, raw
from PIL import Image

from forestnav_ros.errors import FrameError
from forestnav_ros.steering.settings import SteeringSettings
from forestnav_ros.vision.decode import ENCODINGS, decode_compressed, decode_image
from forestnav_ros.vision.health import Blindness, CameraHealth


def encode(picture, encoding):
    """Written from the ROS definitions, and not from the decoder's table."""
    b, g, r = picture.astype(float).transpose(2, 0, 1)
    luma = 0.299 * r + 0.587 * g + 0.114 * b
    planes = {"r": r, "g": g, "b": b, "a": np.full_like(r, 255)}
    name = encoding.rstrip("168")
    if encoding.startswith("yuv"):
        y, chroma = 16 + luma * 219 / 255, 128 + (b - luma) * 0.4957
        chroma[:, 1::2] = (128 + (r - luma) * 0.6266)[:, ::2]
        pixels = np.dstack([y, chroma] if encoding == "yuv422_yuy2" else [chroma, y])
    elif name.startswith("bayer"):
        pixels = np.zeros_like(r)
        for place, colour in enumerate(name[-4:]):
            cell = np.s_[place // 2 :: 2, place % 2 :: 2]
            pixels[cell] = planes[colour][cell]
    else:
        pixels = luma if name == "mono" else np.dstack([planes[channel] for channel in name])
    return (pixels.round() * 257).astype("<u2") if encoding.endswith("16") else pixels.round().astype(np.uint8)


COLOUR = ["rgb8", "bgr8", "rgba8", "bgra8", "rgb16", "bgra16", "yuv422", "yuv422_yuy2", "bayer_rggb8", "bayer_bggr8"]


@pytest.mark.parametrize("padding", [0, 6])
@pytest.mark.parametrize("encoding", [*COLOUR, "bayer_gbrg8", "bayer_grbg16", "mono8", "mono16"])
def test_one_scene_in_each_encoding_gives_one_action(frames, encoding, padding):
    classify, scene = SteeringSettings().load(), cv2.GaussianBlur(frames[40], (0, 0), 1)
    scene[:20, :20] = (10, 10, 240)
    decoded = decode_image(raw(encode(scene, encoding), encoding, padding=padding))
    expected = cv2.cvtColor(scene, cv2.COLOR_BGR2GRAY)[..., None] if "mono" in encoding else scene
    assert decoded.shape == scene.shape
    assert np.abs(decoded.astype(int) - expected).mean() < 2.5
    assert np.abs(decoded[8, 8].astype(int) - expected[8, 8]).max() < 6
    assert classify(decoded).action == classify(scene).action


def test_big_endian():
    pixels = np.full((4, 4), 0xC801, ">u2")
    assert (decode_image(raw(pixels, "mono16", is_bigendian=1)) == 0xC8).all()


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"data": np.zeros(100)}, "data has 100 bytes, but height 8 x step 30 is 240"),
        ({"step": 0}, "step is 0, but a row of 10 bgr8 pixels takes 30 bytes"),
        ({"encoding": "64FC4"}, "'64FC4' is not supported"),
        ({"encoding": "16UC1"}, "depth"),
        ({"width": 0}, "0x8"),
        ({"width": 100_000, "height": 100_000}, "outside the limits"),
    ],
)
def test_a_bad_frame_is_refused_with_its_sizes(changes, words):
    bad = raw(np.zeros((8, 10, 3), np.uint8))
    vars(bad).update({name: np.asarray(v, np.uint8) if name == "data" else v for name, v in changes.items()})
    with pytest.raises(FrameError, match=words):
        decode_image(bad)


@pytest.mark.parametrize("named", ["jpg", "", "png", "rgb8; jpeg compressed bgr8", "mono8; jpeg compressed"])
def test_the_bytes_decide_a_compressed_picture(frames, named):
    assert decode_image(jpeg(frames[0][..., 1], named=named)).shape == frames[0].shape
    assert np.abs(decode_image(jpeg(frames[0], named=named)).astype(int) - frames[0]).mean() < 2


@pytest.mark.parametrize("keep", [0, 10, 3000])
def test_a_jpeg_cut_short_is_not_steered_from(frames, keep):
    with pytest.raises(FrameError, match=f"{keep} bytes"):
        decode_image(message("sensor_msgs/CompressedImage", format="jpeg", data=jpeg(frames[0]).data[:keep]))


def test_a_huge_picture_is_refused_before_it_is_unpacked():
    Image.new("1", (9000, 9000)).save(file := io.BytesIO(), "png")
    with pytest.raises(FrameError, match="9000x9000"):
        decode_compressed(file.getvalue())


@given(st.sampled_from(sorted(ENCODINGS)), *[st.integers(0, 9)] * 2, st.integers(0, 80), st.binary(max_size=400))
def test_any_raw_message_is_decoded_or_refused(encoding, width, height, step, data):
    fields = {"encoding": encoding, "width": width, "height": height, "step": step}
    with contextlib.suppress(FrameError):
        picture = decode_image(message("sensor_msgs/Image", data=np.frombuffer(data, np.uint8), **fields))
        assert (picture.shape, picture.dtype) == ((height, width, 3), np.uint8)


def test_covered_lenses():
    noise = np.random.default_rng(0).normal(0, 6, (480, 640, 3))
    glow_through_a_hand = np.linspace(30, 160, 640)[:, None] * (0.2, 0.3, 1)
    for cover in (4, 255, 128, glow_through_a_hand):
        assert CameraHealth().check(np.clip(cover + noise, 0, 255).astype(np.uint8), 0) is Blindness.COVERED


@pytest.mark.parametrize("colour", [(3, 3, 3), (40, 110, 60)])
def test_a_cover_over_the_ground_alone(frames, colour):
    picture = frames[0].copy()
    picture[100:] = colour
    assert CameraHealth().check(picture, 0) is Blindness.COVERED


def test_a_driver_that_goes_round_its_old_buffers(frames):
    health = CameraHealth()
    assert [health.check(frames[n % 3], n / 30) for n in range(12)][-1] is Blindness.FROZEN


def test_a_frozen_camera_but_not_a_still_scene(frames):
    frozen, still, rng = CameraHealth(), CameraHealth(), np.random.default_rng(0)
    assert [frozen.check(frames[0], time) for time in (0, 0.1, 0.25)] == [None, None, Blindness.FROZEN]
    assert frozen.check(frames[1], 0.3) is None
    for time in range(5):
        assert still.check(cv2.add(frames[0], rng.integers(0, 2, frames[0].shape, np.uint8)), time) is None


def test_real_forest_is_not_a_covered_lens_even_at_dusk(data):
    for path in sorted((data / "forest/train/images").iterdir())[::10]:
        assert CameraHealth().check(cv2.imread(str(path)) // 3, 0) is None
