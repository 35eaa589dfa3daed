"""Reads the models that are stored as JSON."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from forestnav_ros.errors import ModelError
from forestnav_ros.files import read_at_most
from forestnav_ros.limits import JSON_MODEL_BYTES

M = TypeVar("M", bound=BaseModel)


class _Version(BaseModel):
    format: int


def read_model(kind: type[M], path: Path, name: str, command: str) -> M:
    """`path` is the folder that `command` wrote, or the file in it, which is called `name`."""
    file, known = path / name if path.is_dir() else path, kind.model_fields["format"].default
    content = read_at_most(file, JSON_MODEL_BYTES, ModelError).decode("utf-8-sig", "replace")
    try:
        if (version := _Version.model_validate_json(content).format) != known:
            raise ModelError(f"{file} has format {version}, and this forestnav reads {known}; upgrade it")
        return kind.model_validate_json(content)
    except ValidationError as error:
        first = error.errors()[0]
        reason = " ".join([*map(str, first["loc"]), first["msg"].lower()])
        raise ModelError(f"{file} is damaged, or is not from `forestnav {command}`: {reason}") from None
