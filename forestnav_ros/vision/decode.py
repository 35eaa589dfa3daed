"""ROS image messages to pictures, for rclpy's messages and a bag's alike."""

import io
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import cv2
import numpy as np
from PIL import Image

from forestnav_ros.errors import FrameError
from forestnav_ros.limits import PICTURE_PIXELS
from forestnav_ros.vision.pixels import Array, Picture
from forestnav_ros.vision.rvl import decode_rvl

FORMATS = ("JPEG", "PNG", "BMP", "WEBP", "TIFF", "PPM", "JPEG2000", "GIF")

# ROS names a Bayer pattern by its first two rows; OpenCV by the second and third pixels of its second row.
_BAYER = {
    "rggb": cv2.COLOR_BayerBG2BGR,
    "bggr": cv2.COLOR_BayerRG2BGR,
    "gbrg": cv2.COLOR_BayerGR2BGR,
    "grbg": cv2.COLOR_BayerGB2BGR,
}
_LAYOUTS: dict[str, tuple[int, int | None]] = {
    "bgr": (3, None),
    "rgb": (3, cv2.COLOR_RGB2BGR),
    "bgra": (4, cv2.COLOR_BGRA2BGR),
    "rgba": (4, cv2.COLOR_RGBA2BGR),
    "mono": (1, cv2.COLOR_GRAY2BGR),
    **{f"bayer_{pattern}": (1, conversion) for pattern, conversion in _BAYER.items()},
}
ENCODINGS: dict[str, tuple[int, int, int | None]] = {
    **{f"{name}{bits}": (bits // 8, *layout) for name, layout in _LAYOUTS.items() for bits in (8, 16)},
    **{f"8uc{_LAYOUTS[name][0]}": (1, *_LAYOUTS[name]) for name in ("mono", "bgr", "bgra")},
    **dict.fromkeys(("yuv422", "uyvy"), (1, 2, cv2.COLOR_YUV2BGR_UYVY)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), (1, 2, cv2.COLOR_YUV2BGR_YUY2)),
}
"""Bytes per channel, channels per pixel, and the conversion to BGR."""
DEPTH_ENCODINGS = {"32fc1": ("f4", 1.0), "16uc1": ("u2", 0.001), "mono16": ("u2", 0.001)}
"""NumPy's type, and the metres in one unit."""
DEPTH_HEADER, RVL_HEADER, PNG = struct.Struct("<iff"), struct.Struct("<II"), b"\x89PNG"


def is_depth(message: Any) -> bool:
    named = (message.format if hasattr(message, "format") else message.encoding).lower()
    return bool(named.startswith(("16uc1", "32fc1"))) or "compresseddepth" in named


def decode_image(message: Any) -> Picture:
    """Takes a `sensor_msgs/Image` or a `sensor_msgs/CompressedImage`."""
    if is_depth(message):
        raise FrameError("this is a depth image, not a camera picture")
    return decode_compressed(message.data) if hasattr(message, "format") else _decode_raw(message)


def decode_depth(message: Any) -> Array:
    """Takes the same two types. In metres, with NaN where there is no reading."""
    values, unit = _compressed_depth(message) if hasattr(message, "format") else _raw_depth(message)
    metres = values.astype(np.float32) * np.float32(unit)
    metres[~((metres > 0) & (metres < np.inf))] = np.nan
    return np.asarray(metres)


def _raw_depth(message: Any) -> tuple[Array, float]:
    code, unit = _depth_encoding(message.encoding)
    kind = np.dtype(code).newbyteorder(">" if message.is_bigendian else "<")
    return np.ascontiguousarray(_rows(message, kind.itemsize)).view(kind), unit


def _compressed_depth(message: Any) -> tuple[Array, float]:
    """`compressedDepth` has a header before its PNG or RVL, and sends floats as whole steps of inverse depth."""
    data, named = np.frombuffer(message.data, np.uint8), message.format.lower()
    code, unit = _depth_encoding(message.format.partition(";")[0].strip())
    has_header = "compresseddepth" in named and data[: len(PNG)].tobytes() != PNG
    body = data[DEPTH_HEADER.size :] if has_header else data
    if "rvl" in named and len(body) >= RVL_HEADER.size:
        width, height = RVL_HEADER.unpack_from(body.data)
        check_size(width, height)
        values = decode_rvl(body[RVL_HEADER.size :], width * height).reshape(height, width)
    else:
        values = decode_compressed(body, cv2.IMREAD_UNCHANGED)
    if values.dtype != np.uint16 or values.ndim != 2 or (code == "f4" and not has_header):
        raise FrameError(f"{message.format!r} has lost the depth's scale; use the compressedDepth transport")
    if code == "f4":
        _, scale, offset = DEPTH_HEADER.unpack_from(data.data)
        with np.errstate(all="ignore"):
            values = np.where(values > 0, scale / (values.astype(np.float32) - offset), 0)
    return values, unit


def _depth_encoding(name: str) -> tuple[str, float]:
    if name.lower() not in DEPTH_ENCODINGS:
        raise FrameError(f"the depth encoding {name!r} is not supported; use 32FC1 or 16UC1")
    return DEPTH_ENCODINGS[name.lower()]


def decode_compressed(data: Any, flags: int = cv2.IMREAD_COLOR) -> Picture:
    """The bytes alone decide the shape, since publishers fill in `format` loosely."""
    buffer = np.frombuffer(data, np.uint8)
    with opened_picture(buffer.data) as image:
        image.verify()  # OpenCV would take gigabytes for a PNG chunk whose length is damaged.
        if (picture := cv2.imdecode(buffer, flags)) is None:
            raise ValueError("OpenCV cannot decode it")
    return picture


@contextmanager
def opened_picture(data: bytes | memoryview) -> Iterator[Image.Image]:
    """Its size is checked from its header, before it is decoded. A failure to decode it is a `FrameError` too."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=FORMATS) as image:
            check_size(*image.size)
            yield image
    except Image.DecompressionBombError as error:
        raise FrameError(f"the picture is past the limit of {PICTURE_PIXELS:,} pixels") from error
    except (OSError, ValueError, SyntaxError, TypeError, LookupError, OverflowError, cv2.error) as error:
        raise FrameError(f"its {len(data)} bytes are not a whole JPEG, PNG or other known picture") from error


def check_size(width: int, height: int) -> None:
    if not 0 < width * height <= PICTURE_PIXELS:
        raise FrameError(f"a picture of {width}x{height} is outside the limits of 1 to {PICTURE_PIXELS:,} pixels")


def _rows(message: Any, pixel_bytes: int) -> Array:
    """Each row's bytes, without its padding."""
    width, height, step = message.width, message.height, message.step
    check_size(width, height)
    data, row = np.frombuffer(message.data, np.uint8), width * pixel_bytes
    if step < row:
        raise FrameError(f"step is {step}, but a row of {width} {message.encoding} pixels takes {row} bytes")
    if len(data) < height * step:
        raise FrameError(f"data has {len(data)} bytes, but height {height} x step {step} is {height * step}")
    return data[: height * step].reshape(height, step)[:, :row]


def _decode_raw(message: Any) -> Picture:
    width, height, encoding = message.width, message.height, message.encoding
    if encoding.lower() not in ENCODINGS:
        raise FrameError(f"the encoding {encoding!r} is not supported")
    depth, channels, conversion = ENCODINGS[encoding.lower()]
    high_byte = 0 if message.is_bigendian else depth - 1
    pixels = _rows(message, channels * depth)[:, high_byte::depth].reshape(height, width, channels)
    try:
        return np.ascontiguousarray(pixels) if conversion is None else cv2.cvtColor(pixels, conversion)
    except cv2.error as error:
        raise FrameError(f"{width}x{height} is not a possible size for {encoding}") from error
