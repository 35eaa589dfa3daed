"""Keeps the waypoint manager's progress on disk."""

from pathlib import Path

from pydantic import ValidationError

from forestnav_ros.files import write_whole
from forestnav_ros.route.saved import Saved

LARGEST = 1_000_000


class StateFile:
    """A disk that fails does not stop the rover: `problem` says what went wrong."""

    def __init__(self, path: Path) -> None:
        self._path, self.problem = path, ""

    def read(self) -> Saved | None:
        try:
            with self._path.open("rb") as file:
                return Saved.model_validate_json(file.read(LARGEST))
        except FileNotFoundError:
            pass
        except OSError as error:
            self.problem = f"cannot read {self._path}: {error.strerror}"
        except ValidationError:
            self.problem = f"{self._path} is damaged or of another version, so the route starts afresh"
        return None

    def write(self, saved: Saved, wall_time: float) -> None:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(self._path, saved.model_copy(update={"time": wall_time}).model_dump_json())
            self.problem = ""
        except OSError as error:
            self.problem = f"progress is not being saved to {self._path}: {error.strerror}"
