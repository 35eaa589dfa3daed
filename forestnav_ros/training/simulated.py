"""Reads the data sets that `forestnav simulate` writes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from forestnav_ros.errors import InputError
from forestnav_ros.replay.folder import check_version
from forestnav_ros.replay.pictures import read_picture
from forestnav_ros.steering.actions import CLASSES
from forestnav_ros.tables import read_table
from forestnav_ros.training.photos import read_mask
from forestnav_ros.vision.pixels import Array, Picture, size_of

SIMULATED = "simulated.csv"


@dataclass(frozen=True)
class SimFrame:
    folder: Path
    name: str
    scene: str
    action: int | None
    """None for a view that lies between two actions."""

    def read(self) -> tuple[Picture, Array]:
        picture = read_picture(self.folder / "images" / f"{self.name}.jpg")
        return picture, read_mask(self._mask, size_of(picture))

    def share_of(self, label: int) -> float:
        return float((read_mask(self._mask)[::4, ::4] == label).mean())

    @property
    def _mask(self) -> Path:
        return self.folder / "labels" / f"{self.name}.png"


def load_simulated(folders: Sequence[Path]) -> list[SimFrame]:
    frames = []
    numbers = {"": None} | {str(action): number for number, action in enumerate(CLASSES)}
    for folder in folders:
        if not (folder / SIMULATED).is_file():
            raise InputError(f"{folder} has no {SIMULATED}, so it is not from `forestnav simulate`")
        check_version(folder)
        for line, row in read_table(folder / SIMULATED, ("id", "scene", "action")):
            if row["action"].upper() not in numbers:
                raise InputError(
                    f"{folder / SIMULATED}, line {line}: {row['action']!r} is none of {', '.join(CLASSES)}"
                )
            frames.append(SimFrame(folder, row["id"], row["scene"], numbers[row["action"].upper()]))
    return frames
