"""A LiteRT file that takes one picture, whatever its layout and number type."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter

from forestnav_ros.errors import ModelError
from forestnav_ros.files import read_at_most
from forestnav_ros.limits import NETWORK_BYTES, TENSOR_VALUES, at_most
from forestnav_ros.vision.pixels import Array, Picture, Size, network_pixels

FORMAT_VERSION = 1


def signature_for(job: str) -> str:
    """Our files carry their job and format version as the name of their LiteRT signature."""
    return f"forestnav_{job}_v{FORMAT_VERSION}"


def check_format(path: Path, version: int) -> None:
    if version > FORMAT_VERSION:
        raise ModelError(f"{path} has format {version}, and this forestnav reads up to {FORMAT_VERSION}; upgrade it")


class Network:
    """Feeds it RGB in 0..1, quantised as the file asks, and gives its outputs as floats without the batch axis."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with _explained(path):
            self._interpreter = _load(path)
            inputs, outputs = self._interpreter.get_input_details(), self._interpreter.get_output_details()
        shape = tuple(inputs[0]["shape"].tolist()) if len(inputs) == 1 else ()
        if len(shape) != 4 or shape[0] != 1 or 3 not in (shape[1], shape[3]) or min(shape) < 1:
            found = [tuple(details["shape"].tolist()) for details in inputs]
            raise ModelError(f"{path} takes {found}, but one RGB picture is (1, height, width, 3)")
        self.channels_last = shape[3] == 3
        self.size: Size = (shape[2], shape[1]) if self.channels_last else (shape[3], shape[2])
        self._input, self._levels = inputs[0]["index"], _input_levels(inputs[0])
        self._outputs = [(details["index"], *details["quantization"]) for details in outputs]
        self.output_shapes = [tuple(details["shape"].tolist()) for details in outputs]

    def wrong_outputs(self, job: str, expected: str) -> ModelError:
        found = " and ".join(map(str, self.output_shapes))
        return ModelError(f"{self.path} gives {found}, but a {job} model gives {expected}")

    def tensor(self, picture: Picture) -> Array:
        values = cv2.LUT(network_pixels(picture, self.size), self._levels)
        return (values if self.channels_last else np.ascontiguousarray(values.transpose(2, 0, 1)))[None]

    def __call__(self, picture: Picture) -> list[Array]:
        tensor, outputs = self.tensor(picture), []
        with _explained(self.path):
            self._interpreter.set_tensor(self._input, tensor)
            self._interpreter.invoke()
            for index, scale, zero in self._outputs:
                values = self._interpreter.get_tensor(index)[0].astype(np.float32)
                outputs.append((values - zero) * scale if scale else values)
        return outputs


def _load(path: Path) -> Any:
    if not path.is_file():
        raise ModelError(f"there is no model file at {path}")
    interpreter = Interpreter(model_content=read_at_most(path, NETWORK_BYTES, ModelError), num_threads=1)
    values = max((math.prod(tensor["shape"].tolist()) for tensor in interpreter.get_tensor_details()), default=0)
    at_most(values, TENSOR_VALUES, "values in a tensor", ModelError, path)
    interpreter.allocate_tensors()
    for name in interpreter.get_signature_list():
        if ours := re.fullmatch(r"forestnav_\w+_v(\d{1,9})", name):
            check_format(path, int(ours[1]))
    return interpreter


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    """LiteRT finds some damage only when it runs the model."""
    try:
        yield
    except (ValueError, RuntimeError) as error:
        raise ModelError(f"{path} is not a LiteRT (.tflite) model that can be run: {error}") from error


def _input_levels(details: dict[str, Any]) -> Array:
    """What each of a picture's 256 levels becomes."""
    dtype, (scale, zero) = details["dtype"], details["quantization"]
    levels = np.arange(256) / 255
    if np.issubdtype(dtype, np.integer):
        limits = np.iinfo(dtype)
        levels = np.clip(np.round(levels / (scale or 1 / 255)) + zero, limits.min, limits.max)
    return levels.astype(dtype)
