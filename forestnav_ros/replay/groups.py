"""Sorts replayed trials into groups, and compares them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from forestnav_ros.field.statistics import compare

NOT_NOTED = "not noted"
MIXED = {
    "decisions": "These trials are not all scored alike: on recorded decisions, on replayed ones, or on motion.",
    "counted_from": "Some turning rates count the pushed platform's actions, and some are worked out from motion.",
}


def compare_groups(runs: Mapping[str, Mapping[str, Any]], by: str) -> dict[str, Any] | None:
    """`by` is `folder` or one of the conditions. None if no run is a trial."""
    trials = {name: run["trial"] for name, run in runs.items() if run["trial"]}
    if not trials:
        return None
    folders = _folder_names({name: Path(runs[name]["input"]) for name in trials})
    groups: dict[str, dict[str, Any]] = {}
    for name, trial in trials.items():
        noted = " ".join(trial["conditions"].get(by, "").split())
        label = noted or (folders[name] if by in ("group", "folder") else NOT_NOTED)
        typed_before = next((known for known in groups if known.casefold() == noted.casefold()), label)
        groups.setdefault(typed_before, {})[name] = trial
    compared = compare(groups, str(by))
    compared["notes"] += [note for key, note in MIXED.items() if len({trial[key] for trial in trials.values()}) > 1]
    if others := [name for name in runs if name not in trials]:
        compared["notes"].append(f"With no odometry, GPS or decisions, these are in no group: {', '.join(others)}.")
    return compared


def _folder_names(inputs: Mapping[str, Path]) -> dict[str, str]:
    """Of the folder that each recording lies in. Where two folders have one name, their paths stand for them."""
    folders = {}
    for name, path in inputs.items():
        parent = (path := path.absolute()).parent.resolve()
        folders[name] = parent.parent if path.is_file() and (parent / "metadata.yaml").exists() else parent
    names = [folder.name for folder in set(folders.values())]
    return {name: f.name if f.name and names.count(f.name) == 1 else str(f) for name, f in folders.items()}
