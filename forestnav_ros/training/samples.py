"""Augmented pictures as tensors, and their labels."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import Tensor

from forestnav_ros.training.augment import augment
from forestnav_ros.vision.pixels import Array, Picture, Size, network_pixels, resize

LABEL_STRIDE = 2


def as_tensor(pictures: Sequence[Picture], size: Size) -> Tensor:
    return torch.from_numpy(np.stack([network_pixels(p, size) for p in pictures])).permute(0, 3, 1, 2) / 255


def varied(
    rng: np.random.Generator, picture: Picture, labels: Array, size: Size, mirror: bool
) -> tuple[Picture, Array]:
    picture = augment(rng, resize(picture, size))
    coarse = size[0] // LABEL_STRIDE, size[1] // LABEL_STRIDE
    labels = cv2.resize(labels, coarse, interpolation=cv2.INTER_NEAREST_EXACT)
    return (cv2.flip(picture, 1), cv2.flip(labels, 1)) if mirror else (picture, labels)
