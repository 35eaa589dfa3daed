"""Our two networks. Both take RGB in 0..1 and use only operations that stay fast and exact in int8."""

from typing import Any

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from forestnav_ros.errors import ModelError
from forestnav_ros.labelling.classes import Label
from forestnav_ros.steering.actions import CLASSES
from forestnav_ros.vision.pixels import Size

BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"
STEERING_SIZE = (128, 96)
ROAD_SIZE = (224, 160)
MAPS = 2 + len(Label)
"""Per pixel: road, free ground, then each label, which is learned only because it sharpens the first two."""


def _stages(pretrained: bool) -> list[nn.Module]:
    """The backbone's stages, which end at strides 4, 8, 16 and 32 with 32, 64, 96 and 128 channels."""
    try:
        net: Any = timm.create_model(BACKBONE, pretrained=pretrained, drop_path_rate=0.1)
    except OSError as error:
        raise ModelError(
            f"cannot download the ImageNet weights timm/{BACKBONE}; go online, or pass --no-pretrained"
        ) from error
    # ImageNet's normalisation needs no layer: its scale goes into the first weights, and batch norm takes its mean.
    net.conv_stem.weight.data /= torch.tensor(net.pretrained_cfg["std"]).view(1, 3, 1, 1)
    return [nn.Sequential(net.conv_stem, net.bn1, net.blocks[0]), *net.blocks[1:4]]


def _conv(inputs: int, outputs: int, kernel: int = 1, groups: int = 1) -> nn.Module:
    conv = nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, groups=groups, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.ReLU())


class SteeringNet(nn.Module):
    """A small dense head on features of 16x16-pixel cells. In training it also labels each cell's ground."""

    def __init__(self, size: Size = STEERING_SIZE, pretrained: bool = True) -> None:
        super().__init__()
        self.backbone = nn.Sequential(*_stages(pretrained)[:3])
        self.context = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Conv2d(96, 96, 1))
        self.maps = nn.Sequential(_conv(96, 64), nn.Conv2d(64, MAPS, 1))
        cells = size[0] * size[1] // 16**2
        dense = nn.Dropout(0.3), nn.Linear(32 * cells, 64), nn.ReLU(), nn.Linear(64, len(CLASSES))
        self.head = nn.Sequential(_conv(96, 32), nn.Flatten(), *dense)

    def forward(self, pixels: Tensor) -> Any:
        features = self.backbone(pixels)
        features = features + self.context(features)
        return (self.head(features), self.maps(features)) if self.training else self.head(features)


class RoadNet(nn.Module):
    """A light feature pyramid that gives road and free-ground logits at a quarter of the input's size."""

    def __init__(self, pretrained: bool = True) -> None:
        super().__init__()
        self.backbone = nn.ModuleList(_stages(pretrained))
        self.context = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Conv2d(128, 128, 1))
        self.narrow = nn.ModuleList([_conv(128, 96), _conv(96, 64), _conv(64, 32)])
        self.blend = nn.ModuleList([_conv(width, width, 3, width) for width in (96, 64, 32)])
        self.masks = nn.Conv2d(32, 2, 1)
        self.labels = nn.Conv2d(32, len(Label), 1)

    def forward(self, pixels: Tensor) -> Tensor:
        levels = [pixels]
        for stage in self.backbone:
            levels.append(stage(levels[-1]))
        features = levels.pop()
        features = features + self.context(features)
        for narrow, blend in zip(self.narrow, self.blend, strict=True):
            features = blend(levels.pop() + functional.interpolate(narrow(features), scale_factor=2, mode="bilinear"))
        masks: Tensor = self.masks(features)
        return torch.cat([masks, self.labels(features)], dim=1) if self.training else masks
