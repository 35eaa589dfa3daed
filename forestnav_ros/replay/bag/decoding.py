"""Turns serialised messages into objects, by the bag's own type definitions or else by the standard ones."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

from rosbags.interfaces import Nodetype
from rosbags.interfaces.typing import Typesdict
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_idl, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from forestnav_ros.errors import InputError

from .compression import ZSTD_MAGIC, inflate
from .part import Channel

Decoder = Callable[[bytes], Any]

# Tried in turn when a bag's definition is missing or does not fit. A few types, such as Range, have gained fields.
_STANDARD = {"cdr": (Stores.ROS2_JAZZY, Stores.ROS2_HUMBLE, Stores.ROS2_FOXY), "ros1": (Stores.ROS1_NOETIC,)}
_standard_store = cache(get_typestore)


def full_type_name(name: str) -> str:
    """ROS 1 and early ROS 2 leave the middle out of "pkg/msg/Name"."""
    return name.replace("/", "/msg/") if name.count("/") == 1 else name


def make_decoder(channel: Channel) -> Decoder | None:
    """A function that decodes the channel's messages, or None when their type is unknown."""
    if channel.encoding not in _STANDARD:
        return None
    name = full_type_name(channel.type)
    usual = _STANDARD[channel.encoding][0]
    store = _defined_store(name, channel.definition, channel.is_idl, usual) or _standard_store(usual)
    if name not in store.types:
        return None
    if channel.encoding == "ros1":
        return lambda data: store.deserialize_ros1(data, name)

    def decode(data: bytes) -> Any:
        if data.startswith(ZSTD_MAGIC):  # CDR starts with a zero, so message compression needs no metadata
            data = inflate("zstd", data)
        try:
            return store.deserialize_cdr(memoryview(data), name)
        except SerdeError:
            for distribution in _STANDARD["cdr"]:
                with suppress(SerdeError, KeyError):
                    return _standard_store(distribution).deserialize_cdr(data, name)
            raise

    return decode


@lru_cache(maxsize=256)
def _defined_store(name: str, definition: str, is_idl: bool, standard: Stores) -> Typestore | None:
    """A store for this definition alone, so that a faulty or conflicting one spoils no other topic."""
    if not definition.strip():
        return None
    try:
        types: Typesdict = {}
        if is_idl:
            for text in filter(str.strip, re.split(r"^={80}\nIDL: .*\n", definition, flags=re.MULTILINE)):
                types |= get_types_from_idl(re.sub(r"^#include .*$", "", text, flags=re.MULTILINE))
        else:
            types = get_types_from_msg(definition, name)
        store = get_typestore(Stores.EMPTY)
        store.register(_with_dependencies(name, store.fielddefs | types, standard))
    except Exception:  # a service's definition, or one that is faulty or incomplete
        return None
    for defined in types:
        setattr(store.types[defined], "__getattr__", _missing_field)  # noqa: B010
    return store


class MissingFieldError(InputError, AttributeError):
    """The bag defines a type without a field that every distribution gives it."""


def _missing_field(message: Any, field: str) -> None:
    raise MissingFieldError(f"the bag's definition of {message.__msgtype__} is damaged: it has no field {field!r}")


def _with_dependencies(name: str, defined: Typesdict, standard: Stores) -> Typesdict:
    """The type and all that it is built from, with standard types standing in for those that the bag leaves out."""
    types: Typesdict = {}
    wanted = {name}
    while wanted:
        name = wanted.pop()
        types[name] = defined.get(name) or _standard_store(standard).fielddefs[name]
        for _, field in types[name][1]:
            element = field[1][0] if field[0] in (Nodetype.ARRAY, Nodetype.SEQUENCE) else field
            if isinstance(element, tuple) and isinstance(element[1], str) and element[1] not in types:
                wanted.add(element[1])
    return types
