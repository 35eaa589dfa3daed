"""A training folder. It holds one job, which goes on where it stopped when the same command is run again."""

import json
import shutil
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from forestnav_ros.errors import InputError
from forestnav_ros.files import write_whole
from forestnav_ros.training.photos import Photo
from forestnav_ros.training.views import Example


@dataclass(frozen=True)
class Job:
    data: list[Path]
    test: Path | None
    out: Path
    epochs: int
    seed: int
    validation: float
    pretrained: bool
    credit: str
    command: str
    simulated: Sequence[Path] = ()
    """Half of each batch is drawn from these. They are never validated or tested on."""

    @property
    def work(self) -> Path:
        return self.out / "checkpoints"

    def claim(self, examples: Iterable[Example], details: Mapping[str, object]) -> None:
        """Refuses a folder that holds anything but this same job, unfinished."""
        labels = (f"{e.name} {zlib.crc32(e.labels.tobytes()) if isinstance(e, Photo) else e.action}" for e in examples)
        settings = {name: getattr(self, name) for name in ("epochs", "seed", "validation", "pretrained")}
        identity = {
            "data": zlib.crc32("\n".join(labels).encode()),
            "test": bool(self.test),
            "simulated data": list(map(str, self.simulated)) or None,
            **settings,
            **details,
        }
        text, marker = json.dumps(identity), self.work / "job.json"
        if marker.is_file():
            before = json.loads(marker.read_text())
            if changed := [name for name, value in json.loads(text).items() if before.get(name) != value]:
                raise InputError(
                    f"{self.out} holds an unfinished training with other {changed[0]}; choose another --out"
                )
        elif self.out.exists() and (not self.out.is_dir() or any(self.out.iterdir())):
            raise InputError(f"{self.out} is not an empty folder, and no model is overwritten; choose another --out")
        self.work.mkdir(parents=True, exist_ok=True)
        write_whole(marker, text)

    def finish(self) -> None:
        shutil.rmtree(self.work)
