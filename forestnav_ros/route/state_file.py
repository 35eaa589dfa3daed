"""Keeps the waypoint manager's progress on disk."""

from pathlib import Path

from pydantic import ValidationError

from forestnav_ros.errors import InputError
from forestnav_ros.files import read_at_most, write_whole
from forestnav_ros.limits import JSON_MODEL_BYTES
from forestnav_ros.route.saved import Saved


class StateFile:
    """A disk that fails does not stop the rover: `problem` says what went wrong."""

    def __init__(self, path: Path) -> None:
        self._path, self.problem = path, ""

    def read(self) -> Saved | None:
        try:
            return Saved.model_validate_json(read_at_most(self._path, JSON_MODEL_BYTES))
        except InputError as error:
            if not isinstance(error.__cause__, FileNotFoundError):
                self.problem = str(error)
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
