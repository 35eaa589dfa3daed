"""Wilson's RVL, a lossless code for depth images that `compressedDepth` may use in place of PNG."""

import numpy as np

from forestnav_ros.errors import FrameError
from forestnav_ros.vision.pixels import Array

MORE, BITS = 8, 3


def decode_rvl(data: Array, pixels: int) -> Array:
    """The code is a count of zeros, a count of other pixels and each one's change from the last, over and over."""
    numbers, values = _numbers(data), np.zeros(pixels, np.uint16)
    is_change, is_read, at, pixel = np.zeros(len(numbers), bool), np.zeros(pixels, bool), 0, 0
    while pixel < pixels:
        zeros, count = numbers[at : at + 2].tolist() if at + 2 <= len(numbers) else (0, 0)
        at, pixel = at + 2 + count, pixel + zeros + count
        if not zeros + count or at > len(numbers) or pixel > pixels:
            raise FrameError("its RVL data is cut short or damaged")
        is_change[at - count : at] = is_read[pixel - count : pixel] = True
    changes = numbers[is_change]
    values[is_read] = ((changes >> 1) ^ -(changes & 1)).cumsum() & 0xFFFF
    return values


def _numbers(data: Array) -> Array:
    """Each is spelled in nibbles, low bits first. Nibbles fill little-endian words from the top."""
    ordered = data[: len(data) // 4 * 4].reshape(-1, 4)[:, ::-1].ravel()
    nibbles = np.column_stack([ordered >> 4, ordered & 15]).ravel()
    ends = np.flatnonzero(nibbles < MORE)
    lengths, numbers = np.diff(ends, prepend=-1), nibbles[ends].astype(np.int64)
    if lengths.max(initial=0) > 32 // BITS + 1:
        raise FrameError("its RVL data is cut short or damaged")
    for back in range(1, lengths.max(initial=0)):
        longer = np.flatnonzero(lengths > back)
        numbers[longer] = numbers[longer] << BITS | nibbles[ends[longer] - back] % MORE
    return numbers
