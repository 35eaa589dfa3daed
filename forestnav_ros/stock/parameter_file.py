"""Fits another package's parameter file to the robot profile and the namespace."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from forestnav_ros import topics
from forestnav_ros.errors import SettingsError
from forestnav_ros.files import temporary_file
from forestnav_ros.yaml_files import read_yaml


def fitted(path: Path, nodes: list[str], values: Mapping[str, object], namespace: str) -> str:
    """A copy in which each parameter named in `values`, at any depth, has that value. Returns its path."""
    content = read_yaml(path, yaml.CSafeLoader)
    sections = (
        {str(key).rpartition("/")[2]: value for key, value in content.items()} if isinstance(content, dict) else {}
    )
    if missing := [node for node in nodes if node not in sections]:
        raise SettingsError(f"{path} has no section for {', '.join(missing)}")
    prefix = namespace.rstrip("/")

    def fit(name: str, value: Any, values: Mapping[str, object]) -> Any:
        if isinstance(value, dict):
            another_sensor = "topic" in value and not str(value["topic"]).endswith(topics.SCAN.name)
            return {key: fit(str(key), inner, {} if another_sensor else values) for key, inner in value.items()}
        if name.endswith("topic") and str(value).startswith("/"):  # Relative ones would resolve inside a costmap.
            return prefix + value
        return value if name not in values or value == "map" else values[name]

    named = {f"{prefix}/{name}": fit(name, section, values) for name, section in sections.items()}
    return temporary_file(yaml.dump(named, Dumper=_Dumper), ".yaml")


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        """ROS cannot read them."""
        return True
