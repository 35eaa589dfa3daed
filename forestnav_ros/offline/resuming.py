"""Takes up an evolution from its run folder, but only under the plan and the release that began it."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from forestnav_ros.errors import InputError
from forestnav_ros.replay.folder import check_release

State = TypeVar("State", bound=BaseModel)


def read_state(kind: type[State], file: Path) -> State:
    check_release(file.parent)
    try:
        return kind.model_validate_json(file.read_bytes())
    except ValidationError as error:
        raise InputError(f"{file} is damaged, or not from this version; choose another --out") from error


def check_same_plan(out: Path, stored: BaseModel, given: BaseModel, spelled: Callable[[str], str] = str) -> None:
    """Each plan has a `chassis`, and numbers. `spelled` gives a name as the user types it."""
    before, now = ({**values.pop("chassis"), **values} for values in (stored.model_dump(), given.model_dump()))
    if changed := [f"{spelled(name)} {value:.15g}" for name, value in before.items() if value != now[name]]:
        raise InputError(f"{out} holds an evolution with {' '.join(changed)}; give the same, or choose another --out")
