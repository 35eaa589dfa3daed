"""The losses on a network's maps, whose channels are road, free ground, and then each label."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from forestnav_ros.labelling.classes import FREE, ROAD, Label
from forestnav_ros.vision.pixels import Array

FEW_CELLS = 10
"""Added to both sides of the IoU, so that a picture with next to no road does not count as a miss."""


def map_loss(maps: Tensor, labels: Sequence[Array]) -> Tensor:
    """Cross-entropy against each label's share of each cell. Unlabelled pixels do not count."""
    pixels = np.stack(labels)
    count, _, rows, columns = maps.shape
    stride = pixels.shape[1] // rows
    y, x = np.indices(pixels.shape[1:]) // stride
    cell = np.arange(count)[:, None, None] * rows * columns + y * columns + x
    tally = np.bincount((cell * len(Label) + pixels).ravel(), minlength=count * rows * columns * len(Label))
    shares = torch.from_numpy(tally.reshape(count, rows, columns, -1).astype(np.float32)) / stride**2
    shares[..., Label.UNLABELLED] = 0
    logits, known = maps.permute(0, 2, 3, 1), shares.sum(-1, keepdim=True)
    masks = torch.stack([shares[..., list(ROAD)].sum(-1), shares[..., list(FREE)].sum(-1)], -1)
    of_masks = (known * functional.softplus(logits[..., :2]) - masks * logits[..., :2]).sum(-1).mean()
    of_labels = -(shares * logits[..., 2:].log_softmax(-1)).sum(-1).mean()
    return of_masks + 0.3 * of_labels


def obstacle_loss(maps: Tensor, labels: Sequence[Array]) -> Tensor:
    """For taking an obstacle to be free ground."""
    return (functional.softplus(maps[:, 1]) * torch.from_numpy(_per_cell(maps, labels) == Label.OBSTACLE)).mean()


def overlap_loss(maps: Tensor, labels: Sequence[Array]) -> Tensor:
    """One less the road's soft IoU in each picture, so that a narrow road counts as much as a wide one."""
    cells = _per_cell(maps, labels)
    truth = torch.from_numpy(np.isin(cells, ROAD))
    found = maps[:, 0].sigmoid() * torch.from_numpy(cells != Label.UNLABELLED)
    shared, either = (found * truth).sum((1, 2)), (found * ~truth + truth).sum((1, 2))
    return (1 - (shared + FEW_CELLS) / (either + FEW_CELLS)).mean()


def _per_cell(maps: Tensor, labels: Sequence[Array]) -> Array:
    """The label of the first pixel in each cell of the maps."""
    stride = len(labels[0]) // maps.shape[2]
    return np.stack(labels)[:, ::stride, ::stride]
