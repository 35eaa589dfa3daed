"""DeepWay's waypoint network, with a second output: the rows' centre lines."""

import torch
from torch import Tensor, nn

from forestnav_ros.rows.network import OUTPUTS

RARE = -3.0
"""The logit that the outputs start from."""


class Mish(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        if self.training:
            return nn.functional.mish(x)
        squared = torch.sigmoid(-x).square()  # The same function, in operations that LiteRT runs fast.
        return x * (1 - squared) / (1 + squared)


def _layer(inputs: int, outputs: int, stride: int = 1, kernel: int = 3, dilation: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, dilation * (kernel // 2), dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), Mish())


def _doubling(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.ConvTranspose2d(inputs, outputs, 2, 2), Mish())


class _Reduction(nn.Module):
    """A strided layer, then residual ones."""

    def __init__(self, inputs: int, outputs: int, dilations: tuple[int, ...]) -> None:
        super().__init__()
        self.strided = _layer(inputs, outputs, 2)
        self.residuals = nn.ModuleList(_layer(outputs, outputs, dilation=dilation) for dilation in dilations)

    def forward(self, x: Tensor) -> Tensor:
        x = self.strided(x)
        for residual in self.residuals:
            x = x + residual(x)
        return x


class RowNet(nn.Module):
    """Fully convolutional. It reads the first channel of a picture whose sides are multiples of 16."""

    def __init__(self) -> None:
        super().__init__()
        self.to_4 = nn.Sequential(_layer(1, 32, 4, 7), _layer(32, 32))
        self.to_8, self.to_16 = _Reduction(32, 48, (1,)), _Reduction(48, 64, (1, 2))
        self.back_to_8, self.at_8 = _doubling(64, 48), _layer(48, 48)
        self.back_to_4, self.at_4 = _doubling(48, 32), _layer(32, 32)
        self.head = nn.Conv2d(32, OUTPUTS, 1)
        nn.init.constant_(self.head.bias, RARE)
        nn.init.zeros_(self.head.bias[1:3])

    def forward(self, pixels: Tensor) -> Tensor:
        fine = self.to_4(pixels[:, :1])
        middle = self.to_8(fine)
        middle = self.at_8(middle + self.back_to_8(self.to_16(middle)))
        return self.head(self.at_4(fine + self.back_to_4(middle)))
