"""Picture types, and the one way from a picture to a network's input, in training as on the rover."""

from typing import Any, TypeAlias

import cv2
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Picture: TypeAlias = NDArray[Any]
"""Height x width x 3 bytes in OpenCV's order: blue, green, red."""
Size: TypeAlias = tuple[int, int]
"""Width, then height."""


def size_of(picture: Array) -> Size:
    return picture.shape[1], picture.shape[0]


def halved(picture: Picture, size: Size) -> Picture:
    """As often as leaves it at least that size."""
    width, height = size_of(picture)
    while width >= 2 * size[0] and height >= 2 * size[1]:
        width, height = width // 2, height // 2
        picture = cv2.resize(picture[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
    return picture


def resize(picture: Picture, size: Size) -> Picture:
    """Halving first avoids aliasing, at a fraction of the cost of area averaging by an odd factor."""
    picture = halved(picture, size)
    return picture if size_of(picture) == size else cv2.resize(picture, size)


def network_pixels(picture: Picture, size: Size) -> Array:
    """RGB bytes at the network's size. A network sees each byte divided by 255."""
    return cv2.cvtColor(resize(picture, size), cv2.COLOR_BGR2RGB)
