"""Splits that keep each scene, or stretch of path, on one side, since neighbouring frames are near-copies."""

import zlib
from collections.abc import Sequence
from typing import Protocol, TypeVar

from forestnav_ros.errors import InputError


class Placed(Protocol):
    @property
    def scene(self) -> str: ...


T = TypeVar("T", bound=Placed)


def split(items: Sequence[T], *shares: float) -> list[list[T]]:
    """A part with about each share of the scenes, and last the rest. Adding a scene moves few of the others."""
    scenes = sorted({item.scene for item in items}, key=lambda scene: (zlib.crc32(scene.encode()), scene))
    if len(scenes) <= len(shares):
        raise InputError(f"{len(scenes)} scenes or stretches of path are too few to split {len(shares) + 1} ways")
    part_of, start = dict[str, int](), 0
    for part, share in enumerate(shares):
        end = min(start + max(1, round(share * len(scenes))), len(scenes) - len(shares) + part)
        part_of |= dict.fromkeys(scenes[start:end], part)
        start = end
    return [[item for item in items if part_of.get(item.scene, len(shares)) == p] for p in range(len(shares) + 1)]
