"""Augmented pictures as tensors, and the loss on their labels."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from forestnav_ros.labelling.classes import FREE, ROAD, Label
from forestnav_ros.training.augment import augment
from forestnav_ros.vision.pixels import Array, Picture, Size, network_pixels, resize

LABEL_STRIDE = 2
FEW_CELLS = 10


def as_tensor(pictures: Sequence[Picture], size: Size) -> Tensor:
    return torch.from_numpy(np.stack([network_pixels(p, size) for p in pictures])).permute(0, 3, 1, 2) / 255


def varied(
    rng: np.random.Generator, picture: Picture, labels: Array, size: Size, mirror: bool
) -> tuple[Picture, Array]:
    picture = augment(rng, resize(picture, size))
    coarse = size[0] // LABEL_STRIDE, size[1] // LABEL_STRIDE
    labels = cv2.resize(labels, coarse, interpolation=cv2.INTER_NEAREST_EXACT)
    return (cv2.flip(picture, 1), cv2.flip(labels, 1)) if mirror else (picture, labels)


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
    stride = len(labels[0]) // maps.shape[2]
    return (
        functional.softplus(maps[:, 1]) * torch.from_numpy(np.stack(labels)[:, ::stride, ::stride] == Label.OBSTACLE)
    ).mean()


def overlap_loss(maps: Tensor, labels: Sequence[Array]) -> Tensor:
    """One less the road's soft IoU in each picture, so that a narrow road counts as much as a wide one."""
    stride = len(labels[0]) // maps.shape[2]
    pixels = np.stack(labels)[:, ::stride, ::stride]
    truth, found = (
        torch.from_numpy(np.isin(pixels, ROAD)),
        maps[:, 0].sigmoid() * torch.from_numpy(pixels != Label.UNLABELLED),
    )
    shared, either = (found * truth).sum((1, 2)), (found * ~truth + truth).sum((1, 2))
    return (1 - (shared + FEW_CELLS) / (either + FEW_CELLS)).mean()
