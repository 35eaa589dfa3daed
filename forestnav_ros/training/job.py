"""A training folder. It holds one job, which goes on where it stopped when the same command is run again."""

import json
import shutil
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from forestnav_ros import __version__
from forestnav_ros.errors import InputError
from forestnav_ros.files import write_whole
from forestnav_ros.replay.pictures import SUFFIXES
from forestnav_ros.training.photos import Photo
from forestnav_ros.training.views import Example
from forestnav_ros.workers.fingerprint import content, digest

READ = {*SUFFIXES, ".csv", ".json"}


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

    @property
    def folders(self) -> list[Path]:
        """Of every data set."""
        return [*self.data, *filter(None, [self.test]), *self.simulated]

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
            "pictures or labels": self._files(),
            "release of forestnav": __version__,
        }
        text, marker = json.dumps(identity), self.work / "job.json"
        if marker.is_file():
            before = json.loads(marker.read_text())
            if changed := [name for name, value in json.loads(text).items() if before.get(name, value) != value]:
                raise InputError(
                    f"{self.out} holds an unfinished training with other {changed[0]}; choose another --out"
                )
        elif self.out.exists() and (not self.out.is_dir() or self._holds_other_files(marker)):
            raise InputError(f"{self.out} is not an empty folder, and no model is overwritten; choose another --out")
        self.work.mkdir(parents=True, exist_ok=True)
        write_whole(marker, text)

    def _holds_other_files(self, marker: Path) -> bool:
        """A claim that was cut short leaves the folder for checkpoints, with at most a draft of the marker in it."""
        ours = {self.work, *self.work.glob(f".*.{marker.name}")}
        return any(path not in ours for path in self.out.rglob("*"))

    def _files(self) -> str:
        """By content, so that data which is copied or moved is still the same."""
        inside = self.out.resolve()
        files = (path for folder in self.folders for path in sorted(folder.rglob("*")) if path.suffix.lower() in READ)
        return digest([content(path) for path in files if not path.resolve().is_relative_to(inside)])

    def finish(self) -> None:
        shutil.rmtree(self.work)
