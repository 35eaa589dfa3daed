"""A data set's tables. `labels.csv` is the user's to edit; how it differs from `automatic.csv` is their corrections."""

import math
import re
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from forestnav_ros.errors import InputError
from forestnav_ros.steering.actions import CLASSES, Action
from forestnav_ros.tables import Table, file_cell, read_table

LABELS, AUTOMATIC = "labels.csv", "automatic.csv"
COLUMNS = ("time", "action", "speed", "turn_rate", "file", "bag", "path_m")
METRES_PER_ROW = 0.02
"""Stands in for `path_m` in a table that `forestnav label` did not write."""
SPELLINGS: dict[str, Action | None] = {
    **{action.lower(): action for action in CLASSES},
    **dict(zip(("go straight", "turn left", "turn right", "go back"), CLASSES, strict=True)),
    **dict(zip(("straight", "left", "right", "back"), CLASSES, strict=True)),
    **dict.fromkeys(("", "-", "skip", "drop")),
}
Rows = dict[str, dict[str, object]]
"""By file."""


@dataclass(frozen=True)
class LabelledFrame:
    file: str
    action: Action
    path_m: float


def read_rows(path: Path) -> Rows:
    """Only `file` and `action` are read as anything but text, so a spreadsheet may reformat the rest."""
    rows: Rows = {}
    for line, cells in read_table(path, ("file", "action")) if path.exists() else ():
        file, spelled = cells["file"].replace("\\", "/"), re.sub(r"[\s_]+", " ", cells["action"].lower())
        if spelled not in SPELLINGS:
            choices = ", ".join(CLASSES)
            raise InputError(
                f"{path}, line {line}: {cells['action']!r} is not one of {choices}, or empty to leave it out"
            )
        action = SPELLINGS[spelled]
        if not file:
            if action:
                raise InputError(f"{path}, line {line}: the action {action} has no file")
            continue  # A remark or a total.
        if rows.get(file, {"action": action})["action"] != action:
            raise InputError(f"{path}, line {line}: {file} is listed before with another action")
        rows[file] = {**cells, "file": file, "action": action}
    return rows


def read_labels(folder: Path) -> list[LabelledFrame]:
    automatic, labels = read_rows(folder / AUTOMATIC), []
    for number, (file, row) in enumerate(read_rows(folder / LABELS).items()):
        if isinstance(action := row["action"], Action):
            path_m = _path_m(automatic[file], folder) if file in automatic else number * METRES_PER_ROW
            labels.append(LabelledFrame(file, action, path_m))
    return labels


def _path_m(row: Mapping[str, object], folder: Path) -> float:
    with suppress(ValueError):
        if math.isfinite(metres := float(str(row.get("path_m")))):
            return metres
    raise InputError(
        f"{folder / AUTOMATIC} was changed: the path_m of {row['file']} is {row.get('path_m')!r}. "
        f"Run `forestnav label` again, and edit only {LABELS}"
    )


def merge(folder: Path, fresh: Rows, seen: set[str]) -> tuple[Rows, Rows, int]:
    """The new automatic table, the same with the user's corrections and columns, and how many corrections there are.

    Rows of frames that were not `seen` this time stay as they are, and so does any that the user has written in.
    """
    old = read_rows(folder / AUTOMATIC)
    edited = read_rows(folder / LABELS) if (folder / LABELS).exists() else old
    if lost := [file for file in edited if file not in old and not (folder / file).is_file()]:
        raise InputError(
            f"{folder / LABELS} lists {lost[0]}, which is not in the data set; was its `file` cell changed?"
        )
    # A deleted row comes back with an empty action, which means the same and cannot be mistaken for a new frame.
    corrections = {file: None for file in old if file not in edited} | {
        file: row["action"] for file, row in edited.items() if file not in old or row["action"] != old[file]["action"]
    }
    noted = {f for f, row in edited.items() if any(cell for name, cell in row.items() if name not in COLUMNS)}
    kept = {f: row for f, row in old.items() if f not in seen or f in corrections or f in noted}
    automatic = dict(sorted((kept | fresh).items()))
    labels = {file: {**edited.get(file, {}), **row} for file, row in automatic.items()}
    for file, action in corrections.items():
        labels[file] = {**(labels.get(file) or edited[file]), "action": action}
    return automatic, labels, len(corrections)


def write_rows(path: Path, rows: Iterable[Mapping[str, object]]) -> None:
    rows = list(rows)
    columns = dict.fromkeys([*COLUMNS, *(name for row in rows for name in row)], "")
    with closing(Table(path)) as table:
        for row in rows:
            table.add({**columns, **row, "file": file_cell(str(row["file"]))})
