"""Teaches the classifiers that terrain by sight starts from, and writes them to models/terrain-sight/.

Usage: python tools/make_sight_defaults.py FOREST/train
"""

import sys
from pathlib import Path

from forestnav_ros.errors import ForestnavError
from forestnav_ros.files import write_whole
from forestnav_ros.terrain.sight.methods import METHODS
from forestnav_ros.terrain.sight.photos import learn_from_photos
from forestnav_ros.terrain.sight.saved import Saved
from forestnav_ros.terrain.sight.settings import default_file
from forestnav_ros.training.photos import load_photos


def main(folder: Path) -> None:
    photos = [(photo.picture, photo.labels) for photo in load_photos(folder)]
    for name, method in METHODS.items():
        saved = Saved.of(learn_from_photos(method, photos), {"classifier": name})
        write_whole(default_file(name), saved.model_dump_json(indent=1))


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
    except ForestnavError as error:
        sys.exit(f"error: {error}")
