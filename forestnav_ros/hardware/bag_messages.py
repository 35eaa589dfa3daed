"""Messages for a bag, made with no ROS installed."""

from functools import cache
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_typestore
from rosbags.typesys.store import Typestore


@cache
def jazzy_types() -> Typestore:
    return get_typestore(Stores.ROS2_JAZZY)


def new_message(kind: str, **given: Any) -> Any:
    """As rclpy's classes do, it fills in the fields that are not given."""
    name = kind if "/msg/" in kind else kind.replace("/", "/msg/")
    if name == "geometry_msgs/msg/Quaternion":
        given.setdefault("w", 1.0)
    fields = {key: _value(field, given.pop(key, None)) for key, field in jazzy_types().fielddefs[name][1]}
    return jazzy_types().types[name](**fields, **given)


def _value(field: Any, given: Any) -> Any:
    node, detail = field
    if node == Nodetype.NAME:
        return new_message(detail) if given is None else given
    if node == Nodetype.BASE:
        return (
            ord(given) if isinstance(given, bytes) else ("" if detail[0] == "string" else 0) if given is None else given
        )
    (element_node, element), length = detail
    if element_node == Nodetype.NAME or element[0] == "string":
        return given or []
    return np.asarray([0] * length if given is None else given, element[0])


def serialised(message: Any) -> bytes:
    return bytes(jazzy_types().serialize_cdr(message, message.__msgtype__))
