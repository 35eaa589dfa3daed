"""Each parameter is declared once, as a field with a unit, a range and a description."""

import difflib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self, get_args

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


def unknown(kind: str, name: str, known: Iterable[str], section: str = "") -> str:
    """`section` stands before the names, and does not count toward their likeness."""
    known = sorted(known)
    close = difflib.get_close_matches(name.lower(), known, n=1)
    hint = f"did you mean {section + close[0]!r}?" if close else f"there are: {', '.join(known)}"
    return f"unknown {kind} {section + name!r}; {hint}"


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
            return cls._unknown(path[:-1], path[-1])
        rule = "it should be lines of `name: value`" if error["type"] == "model_type" else error["msg"].lower()
        found = error["input"] if error["type"].endswith(("_than", "_than_equal")) else repr(error["input"])
        return f"{'.'.join(path) or 'the content'} is {found!s:.80}, but {rule}"

    @classmethod
    def _unknown(cls, section: list[str], name: str) -> str:
        """The name may be misspelled, or be right and stand in the wrong section or in none."""
        group: Any = cls
        for part in section:
            group = group.model_fields[part].annotation
        typed = ".".join([*section, name])
        near = difflib.get_close_matches(name.lower(), group.model_fields, n=1, cutoff=0.8)
        elsewhere = [full for full in cls.names() if f".{full}".endswith(f".{name.lower()}")]
        if meant := [".".join([*section, *near])] if near else elsewhere:
            hint = ", with each part of it on a line of its own" if meant == [typed] else ""
            return f"unknown parameter {typed!r}; did you mean {' or '.join(map(repr, meant))}{hint}?"
        return unknown("parameter", name, group.model_fields, "".join(f"{part}." for part in section))

    @classmethod
    def names(cls) -> Iterator[str]:
        """Of every parameter, as `camera.height`."""
        for name, field in cls.model_fields.items():
            if isinstance(field.default, Settings):
                yield from (f"{name}.{inner}" for inner in field.default.names())
            else:
                yield name
