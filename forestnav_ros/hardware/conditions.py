"""The file beside a recording that says where, when and how it was made."""

from pathlib import Path

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, field_validator

from forestnav_ros.errors import SettingsError
from forestnav_ros.files import write_whole
from forestnav_ros.robot import Robot
from forestnav_ros.route.route import Route
from forestnav_ros.yaml_files import read_yaml

FORMAT_VERSION = 1
CONDITIONS = "conditions.yaml"
MOST_POINTS = 2000


class Conditions(BaseModel):
    """Every field may be missing, and others may be there: people add to the file, and so do later versions."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    format: int = FORMAT_VERSION
    site: str = ""
    weather: str = ""
    time_of_day: str = ""
    group: str = ""
    started: str = ""
    trial: bool = False
    robot: Robot | None = None
    route: Route | None = None
    round_trip: bool = False

    @field_validator("route")
    @classmethod
    def _thinned(cls, route: Route | None) -> Route | None:
        """YAML is so slow that a densely recorded track would hold up the start of a recording."""
        if route is None:
            return None
        stride = len(route.points) // MOST_POINTS + 1
        return Route(tuple((*track[:-1:stride], *track[-1:]) for track in route.tracks))

    def write(self, folder: Path) -> None:
        content = self.model_dump(mode="json", exclude_none=True)
        write_whole(folder / CONDITIONS, yaml.safe_dump(content, sort_keys=False, allow_unicode=True))


def read_conditions(recording: Path) -> Conditions:
    """Of a bag's folder, or of a file in it. They are empty where there is no such file."""
    path = (recording if recording.is_dir() else recording.parent) / CONDITIONS
    content = read_yaml(path) if path.is_file() else None
    if isinstance(content, dict):  # YAML reads `site:` as null.
        content = {name: value for name, value in content.items() if value is not None}
    try:
        return Conditions.model_validate(content or {})
    except ValidationError as error:
        first = error.errors()[0]
        raise SettingsError(f"{path}: {'.'.join(map(str, first['loc'])) or 'the content'}: {first['msg']}") from None
