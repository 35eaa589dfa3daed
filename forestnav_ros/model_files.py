"""Reads the models that are stored as JSON."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from forestnav_ros.errors import ModelError

M = TypeVar("M", bound=BaseModel)
MAX_BYTES = 2**26


class _Version(BaseModel):
    format: int


def read_model(kind: type[M], path: Path, name: str, command: str) -> M:
    """`path` is the folder that `command` wrote, or the file in it, which is called `name`."""
    file, known = path / name if path.is_dir() else path, kind.model_fields["format"].default
    try:
        with file.open(encoding="utf-8-sig", errors="replace") as opened:
            content = opened.read(MAX_BYTES)
        if (version := _Version.model_validate_json(content).format) != known:
            raise ModelError(f"{file} has format {version}, and this forestnav reads {known}; upgrade it")
        return kind.model_validate_json(content)
    except OSError as error:
        raise ModelError(f"cannot read the model {file}: {error.strerror}") from error
    except ValidationError as error:
        first = error.errors()[0]
        reason = " ".join([*map(str, first["loc"]), first["msg"].lower()])
        raise ModelError(f"{file} is damaged, or is not from `forestnav {command}`: {reason}") from None
