"""PyTorch networks to LiteRT files."""

import contextlib
import sys
import warnings
from collections.abc import Iterable
from itertools import islice

import litert_torch
import numpy as np
import torch
from ai_edge_quantizer import quantizer, recipe
from torch import Tensor, nn

from forestnav_ros.errors import ModelError
from forestnav_ros.vision.network import signature_for
from forestnav_ros.vision.pixels import Picture, Size, network_pixels

QUANTISING_PICTURES = 200


class _ChannelsLast(nn.Module):
    """LiteRT's own layout at both ends, so that no transpose is left in the file."""

    def __init__(self, net: nn.Module) -> None:
        super().__init__()
        self.net = net

    def forward(self, pixels: Tensor) -> Tensor:
        return self.net(pixels.permute(0, 3, 1, 2)).movedim(1, -1)


def export_float(net: nn.Module, job: str, size: Size) -> bytes:
    """Refuses a file that does not answer as the network does."""
    # The converter misreads some weights that are laid out channels-last, as they are for training.
    wrapped = _ChannelsLast(net).to(memory_format=torch.contiguous_format).eval()
    sample = torch.rand(1, size[1], size[0], 3, generator=torch.Generator().manual_seed(0))
    with contextlib.redirect_stdout(sys.stderr), torch.no_grad():
        converted, expected = litert_torch.signature(signature_for(job), wrapped, (sample,)).convert(), wrapped(sample)
        error = np.abs(converted(sample.numpy(), signature_name=signature_for(job)) - expected.numpy()).max()
    if not error < 0.01 * (1 + expected.abs().max()):
        raise ModelError(
            f"the exported model differs from the trained one by {error:.3g}; check litert-torch's version"
        )
    return bytes(converted.model_content())


def quantise(model: bytes, job: str, size: Size, pictures: Iterable[Picture]) -> bytes:
    """Weights and activations in int8, over the ranges that the first of `pictures` reach."""
    pictures = islice(pictures, QUANTISING_PICTURES)
    samples = [{"args_0": network_pixels(picture, size)[None] / np.float32(255)} for picture in pictures]
    for sample in samples:
        sample["args_0"][0, 0, :2] = [[0], [1]]  # The input's range must be all of 0..1, so that no level is lost.
    with contextlib.redirect_stdout(sys.stderr), warnings.catch_warnings(action="ignore"):  # About its own settings.
        tool = quantizer.Quantizer(bytearray(model), recipe.static_wi8_ai8())
        return bytes(tool.quantize(tool.calibrate({signature_for(job): samples})).quantized_model)
