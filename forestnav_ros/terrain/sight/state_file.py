"""Keeps what sight has learned on disk."""

from pathlib import Path
from threading import Thread

from forestnav_ros.errors import ModelError
from forestnav_ros.files import read_at_most, write_whole
from forestnav_ros.limits import JSON_MODEL_BYTES
from forestnav_ros.terrain.sight.hindsight import LEVELS
from forestnav_ros.terrain.sight.learner import Learner
from forestnav_ros.terrain.sight.methods import METHODS
from forestnav_ros.terrain.sight.saved import Saved


def read_learner(path: Path, origin: dict[str, str]) -> Learner:
    """`origin` names the classifier, and whatever else the file must have been learned with."""
    content = read_at_most(path, JSON_MODEL_BYTES, ModelError)
    try:
        saved = Saved.model_validate_json(content)
        if other := [name for name, value in origin.items() if saved.origin.get(name) != value]:
            raise ModelError(f"{path} was learned with another {' and '.join(other)}")
        return saved.learner(METHODS[origin["classifier"]])
    except ValueError:
        raise ModelError(f"{path} is damaged, of another version, or not from terrain by sight") from None


class LearningFile:
    """A disk that fails does not stop the rover: `problem` says what went wrong."""

    def __init__(self, path: Path, origin: dict[str, str]) -> None:
        self._path, self._origin, self.problem = path, origin, ""
        self._refused = False
        self._writer: Thread | None = None

    def read(self) -> Learner | None:
        try:
            learner = read_learner(self._path, self._origin)
            if not all(len(terrain.examples) for terrain in learner.terrains):
                raise ModelError(f"{self._path} has no examples to go on learning from")
            if not self._origin["feel model"] and any(terrain.name not in LEVELS for terrain in learner.terrains):
                raise ModelError(f"{self._path} has the classes of a feel model, but feel_model does not say which")
            return learner
        except ModelError as error:
            if not isinstance(error.__cause__, FileNotFoundError):
                self._refused, self.problem = True, f"{error}, so learning starts afresh"
        return None

    def start_writing(self, learner: Learner) -> bool:
        """In the background, since a memory card can take seconds. False while the last write is still going on."""
        if self._writer and self._writer.is_alive():
            return False
        self._writer = Thread(target=self._write, args=[Saved.of(learner, self._origin)])
        self._writer.start()
        return True

    def wait(self) -> None:
        if self._writer:
            self._writer.join()

    def _write(self, saved: Saved) -> None:
        """A file that was refused is first set aside, with `.old` added to its name."""
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            if self._refused and self._path.is_file():
                self._path.replace(f"{self._path}.old")
            self._refused = False
            write_whole(self._path, saved.model_dump_json())
            self.problem = ""
        except OSError as error:
            self.problem = f"what sight learns is not being saved to {self._path}: {error.strerror}"
