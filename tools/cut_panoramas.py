"""Cuts photographs with masks from three CC0 forest panoramas of Poly Haven, for their real litter and moss.

Usage: python tools/cut_panoramas.py FOLDER_WITH_THE_PANORAMAS NEW_FOLDER
"""

import math
import sys
from pathlib import Path

import cv2
import numpy as np

from forestnav_ros.labelling.classes import Label
from forestnav_ros.replay.pictures import read_picture
from forestnav_ros.vision.camera import Lens
from forestnav_ros.vision.rotations import FROM_OPTICAL, from_degrees

PANORAMA, SIZE, VIEWS = (1024, 512), (384, 216), 40
# Model-labelled: the floor's label, then pairs of a column and the row at which the floor begins.
FLOORS = {
    "pano_forest_slope": (
        Label.GRASS,
        "0 298 60 298 75 245 240 243 290 272 370 298 600 303 612 314 630 285 760 268 850 275 868 298 900 302 905 330"
        " 980 342 1000 300",
    ),
    "pano_phalzer_forest_01": (
        Label.GRASS,
        "0 300 190 298 250 272 330 280 400 315 470 355 540 378 630 384 700 358 790 350 830 372 880 384 950 388"
        " 1015 350",
    ),
    "pano_rainforest_trail": (
        Label.ROUGH_TRAIL,
        "0 435 110 435 135 360 175 305 195 305 205 375 270 400 400 390 440 402 520 406 540 370 640 370 680 395 760 390"
        " 770 315 950 325 980 355 1015 370",
    ),
}


def main(source: Path, out: Path) -> None:
    rng = np.random.default_rng(0)
    for folder in ("images", "labels"):
        (out / folder).mkdir(parents=True)
    pixels = (np.indices(SIZE[::-1])[::-1].reshape(2, -1).T + 0.5) / SIZE
    for name, (label, line) in FLOORS.items():
        panorama = cv2.resize(read_picture(source / f"{name}.jpg"), PANORAMA)
        floor = np.interp(np.arange(PANORAMA[0]), *np.array(line.split(), float).reshape(-1, 2).T, period=PANORAMA[0])
        for number, column in enumerate(np.linspace(0, PANORAMA[0], VIEWS, endpoint=False).astype(int)):
            # Squashed from above, the ground looks more as a low camera sees it.
            lens = Lens(np.divide(Lens.from_fov(rng.uniform(85, 105), SIZE).focal, (1, rng.uniform(1, 1.4))))
            pitch = 180 * floor[column] / PANORAMA[1] - 90 + rng.uniform(2, 14)
            x, y, z = from_degrees(0, pitch, 0) @ FROM_OPTICAL @ lens.rays(pixels).T
            columns = (column - np.arctan2(y, x) / math.tau * PANORAMA[0]) % PANORAMA[0]
            rows = (0.5 - np.arctan2(z, np.hypot(x, y)) / math.pi) * PANORAMA[1]
            columns, rows = (part.reshape(SIZE[::-1]).astype(np.float32) for part in (columns, rows))
            picture = cv2.remap(panorama, columns, rows, cv2.INTER_CUBIC, borderMode=cv2.BORDER_WRAP)
            labels = np.where(rows > floor[columns.astype(int) % PANORAMA[0]], label, Label.HIGH_VEGETATION)
            cv2.imwrite(str(out / "images" / f"{name}_{number:02}.jpg"), picture)
            cv2.imwrite(str(out / "labels" / f"{name}_{number:02}.png"), labels.astype(np.uint8))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
