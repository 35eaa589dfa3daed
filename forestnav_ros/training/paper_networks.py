"""The steering paper's four networks, each under its head of three dense layers."""

from typing import Any

import timm
import torch
from timm.layers import ConvNormAct
from timm.models import nasnet
from torch import Tensor, nn

from forestnav_ros.steering.actions import CLASSES
from forestnav_ros.vision.pixels import Size

WEIGHTS = {
    "densenet-121": "densenet121.ra_in1k",
    "mobilenet-v1": "mobilenetv1_100.ra4_e3600_r224_in1k",
    "mobilenet-v2": "mobilenetv2_100.ra_in1k",
    "nasnet-mobile": None,
}
DENSE_WIDTHS = (512, 256)
"""The paper does not state them; these give its file sizes."""


class NasNetMobile(nn.Module):
    """NASNet-A (4 @ 1056), from the cells that timm has for the large model."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = ConvNormAct(3, 32, 3, stride=2, padding=0, apply_act=False)
        self.first, self.second = nasnet.CellStem0(32, 11, "same"), nasnet.CellStem1(32, 22, "same")
        self.cells, before, last = nn.ModuleList(), 44, 88
        for width, reduction in ((44, None), (88, nasnet.ReductionCell0), (176, nasnet.ReductionCell1)):
            if reduction:
                self.cells.append(reduction(before, width, last, width, "same"))
                before, last = last, 4 * width
            for number in range(4):
                cell, left = (nasnet.NormalCell, width) if number else (nasnet.FirstCell, width // 2)
                self.cells.append(cell(before, left, last, width, "same"))
                before, last = last, 6 * width

    def forward(self, pixels: Tensor) -> Tensor:
        stem = self.stem(pixels)
        before = self.first(stem)
        last = self.second(stem, before)
        for cell in self.cells:
            before, last = last, cell(last, before)
        return last.relu()


class PaperNet(nn.Module):
    def __init__(self, architecture: str, size: Size, pretrained: bool) -> None:
        """Raises `OSError` if `pretrained` is asked for and the weights cannot be had."""
        super().__init__()
        name = WEIGHTS[architecture]
        if pretrained and not name:
            raise OSError("timm publishes none for it")
        self.backbone: Any = (
            timm.create_model(name, pretrained, num_classes=0, global_pool="") if name else NasNetMobile()
        )
        settings = getattr(self.backbone, "pretrained_cfg", {})
        self.mean, self.std = (
            nn.Buffer(torch.tensor(settings.get(key, (0.5,) * 3)).view(1, 3, 1, 1)) for key in ("mean", "std")
        )
        with torch.no_grad():
            width = self.backbone.eval()(torch.zeros(1, 3, size[1], size[0])).numel()
        layers: list[nn.Module] = [nn.Flatten()]
        for dense in DENSE_WIDTHS:
            layers += [nn.Linear(width, dense), nn.ReLU(), nn.BatchNorm1d(dense), nn.Dropout(0.2)]
            width = dense
        self.head = nn.Sequential(*layers, nn.Linear(width, len(CLASSES)))

    def forward(self, pixels: Tensor) -> Any:
        actions = self.head(self.backbone((pixels - self.mean) / self.std))
        return (actions, None) if self.training else actions
