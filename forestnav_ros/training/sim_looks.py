"""Looks for training worlds: far more varied than the simulator's own, with surfaces cut from photographs."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from forestnav_ros.labelling.classes import ROAD, Label
from forestnav_ros.replay.pictures import read_picture
from forestnav_ros.sim.look import Look, Surface, make_look
from forestnav_ros.sim.textures import BACKDROP, SIDE, SQUARE
from forestnav_ros.tables import read_table
from forestnav_ros.training.photos import Photo
from forestnav_ros.vision.pixels import Array, Picture, Size

PLAIN_SHARE = 0.3
"""Of the worlds, which keep all their generated surfaces."""
SWAPPED_SHARE = 0.65
"""Of the surfaces in the others."""
FINE_SHARE = 0.3
"""Of those others, whose ground is needles and moss and not broad leaves."""
PLANTS = (Label.LOW_VEGETATION, Label.HIGH_VEGETATION)
CUTS = {
    "trail": (ROAD, (192, 80)),
    "turf": ((Label.GRASS,), (128, 64)),
    "thicket": (PLANTS, (128, 128)),
    "backdrop": ((*PLANTS, Label.SKY), (400, 150)),
}
"""The labels that a piece of a photograph must have to stand for each, and its size."""
SOURCES = {
    Surface.LITTER: ("floor", "real floor"),
    Surface.TURF: ("floor", "real floor", "turf"),
    Surface.TRAIL: ("trail", "soil"),
    Surface.BARK: ("bark",),
    Surface.OTHER_BARK: ("bark",),
    Surface.THICKET: ("thicket",),
}


class Wardrobe:
    def __init__(self, textures: Path | None, photos: Sequence[Photo]) -> None:
        """`textures` has an `index.csv` with each picture's `path`, and a `kind` in words."""
        self._pieces: dict[str, list[Picture]] = {}
        for _, row in read_table(textures / "index.csv", ("path", "kind")) if textures else ():
            assert textures
            self._add_texture(read_picture(textures / row["path"]), row["kind"].lower())
        rng = np.random.default_rng(0)
        for photo in photos:
            for role, (labels, size) in CUTS.items():
                share = cv2.blur(np.isin(photo.labels, labels).astype(np.float32), size, anchor=(0, 0))
                if len(corners := np.argwhere(share[: -size[1] : 8, : -size[0] : 8] > 0.99) * 8):
                    top, left = rng.choice(corners)
                    self._add(role, photo.picture[top : top + size[1], left : left + size[0]].copy())

    def _add(self, role: str, picture: Picture) -> None:
        self._pieces.setdefault(role, []).append(picture)

    def _add_texture(self, picture: Picture, kind: str) -> None:
        if "panorama" in kind:
            self._add("real floor", _floor_of(picture))
            horizon, quarter = len(picture) // 2, picture.shape[1] // 4
            for left in range(0, 3 * quarter, quarter // 2):
                self._add("vista", picture[horizon * 2 // 3 : horizon, left : left + quarter])
        else:
            self._add("bark" if "bark" in kind else "soil" if "road" in kind or "gravel" in kind else "floor", picture)

    def look(self, rng: np.random.Generator) -> Look:
        if rng.random() < PLAIN_SHARE:
            return make_look(rng, variety=1.3)
        look = make_look(rng, variety=2.0)
        surfaces = {s: self._swap(rng, look.surfaces[s], SOURCES.get(s, ()), SQUARE) for s in Surface}
        fine = rng.random() < FINE_SHARE
        return replace(
            look,
            surfaces=surfaces,
            backdrop=self._swap(rng, look.backdrop, ("backdrop", "vista"), BACKDROP),
            ground_scale=rng.uniform(0.3, 0.9) if fine else rng.uniform(0.9, 3.0),
            grass=look.grass * math.exp(rng.normal(0.3, 0.9)),
            leaves=look.leaves * (not fine) * math.exp(rng.normal(0.3, 0.8)),
        )

    def _swap(self, rng: np.random.Generator, generated: Array, roles: Sequence[str], size: Size) -> Array:
        at_hand = [self._pieces[role] for role in roles if role in self._pieces]
        if not at_hand or rng.random() > SWAPPED_SHARE:
            return generated
        pieces = at_hand[rng.integers(len(at_hand))]
        piece = pieces[rng.integers(len(pieces))]
        if piece.shape[1] < size[0] / 2 and size == SQUARE:  # Mirrored, so that it stays sharp.
            piece = cv2.copyMakeBorder(piece, 0, len(piece), 0, piece.shape[1], cv2.BORDER_REFLECT)
        grey, contrast = rng.uniform(0, 0.5), rng.uniform(0.9, 1.5)
        gains = np.exp(rng.normal(0, 0.06, (3, 1))) * (rng.uniform(70, 130) / max(piece.mean(), 1)) ** 0.7
        mix = gains * ((1 - grey) * np.eye(3) + grey / 3)
        shift = (1 - contrast) * mix @ cv2.mean(piece)[:3]
        recoloured = cv2.transform(cv2.resize(piece, size), np.column_stack([contrast * mix, shift]))
        return cv2.cvtColor(recoloured, cv2.COLOR_BGR2RGBA)


def _floor_of(panorama: Picture) -> Picture:
    """The ground under an equirectangular panorama, as seen from above."""
    x, y = np.meshgrid(*[np.linspace(-1.8, 1.8, SIDE, dtype=np.float32)] * 2)
    columns, rows = (
        (np.arctan2(y, x) / math.tau + 0.5) * panorama.shape[1],
        (1 - np.arctan(np.hypot(x, y)) / math.pi) * len(panorama),
    )
    return cv2.remap(panorama, columns, rows, cv2.INTER_CUBIC, borderMode=cv2.BORDER_WRAP)
