"""Each parameter is declared once, as a field with a unit, a range and a description."""

import difflib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self, get_args

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator
from pydantic.fields import FieldInfo

from forestnav_ros.errors import SettingsError


def number(default: float, unit: str, low: float, high: float, description: str) -> Any:
    return Field(default, ge=low, le=high, description=description, json_schema_extra={"unit": unit})


def option(default: object, description: str) -> Any:
    return Field(default, description=description)


def limits_of(field: FieldInfo) -> str:
    """In words, as `0.1 to 0.4 s`."""
    if isinstance(field.json_schema_extra, dict):
        low, high = field.metadata
        return f"{low.ge:g} to {high.le:g} {field.json_schema_extra['unit']}"
    return ", ".join(get_args(field.annotation))


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    known = sorted(known)
    close = difflib.get_close_matches(name.lower(), known, n=1)
    return f"unknown {kind} {name!r}; " + (f"did you mean {close[0]!r}?" if close else f"there are: {', '.join(known)}")


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)

    @field_validator("*", mode="before")
    @classmethod
    def _choice_in_any_case(cls, value: object, info: ValidationInfo) -> object:
        choices = get_args(cls.model_fields[info.field_name or ""].annotation)
        return next((choice for choice in choices if choice.lower() == str(value).lower()), value)

    @classmethod
    def parse(cls, values: object, source: object) -> Self:
        try:
            return cls.model_validate({} if values is None else values)
        except ValidationError as error:
            raise SettingsError(f"{source}: " + "; ".join(map(cls._explain, error.errors()))) from None

    @classmethod
    def _explain(cls, error: Mapping[str, Any]) -> str:
        path = [str(part) for part in error["loc"]]
        if error["type"] == "extra_forbidden":
            group: Any = cls
            for part in path[:-1]:
                group = group.model_fields[part].annotation
            return unknown("parameter", ".".join(path), (".".join([*path[:-1], name]) for name in group.model_fields))
        rule = "it should be lines of `name: value`" if error["type"] == "model_type" else error["msg"].lower()
        return f"{'.'.join(path) or 'the content'} is {error['input']!r:.80}, but {rule}"


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """Letter case does not matter in names. A name given twice is refused, where YAML would keep the last."""
        names = [str(key.value).lower() for key, _ in node.value]
        for place, (key, _) in enumerate(node.value):
            if names[place] in names[:place]:
                raise yaml.MarkedYAMLError(problem=f"{key.value} is given twice", problem_mark=key.start_mark)
        return {str(key).lower(): value for key, value in super().construct_mapping(node, deep).items()}


def read_yaml(path: Path, loader: type[yaml.SafeLoader] = _Loader) -> Any:
    try:
        with path.open("rb") as file:
            return yaml.load(file, loader)
    except OSError as error:
        raise SettingsError(f"cannot read {path}: {error.strerror}") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise SettingsError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
