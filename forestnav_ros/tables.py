"""CSV files: written plainly, and read as people and spreadsheets save them."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path

from forestnav_ros.errors import InputError

SEPARATORS = ",;\t|"
Row = tuple[int, list[str]]
"""A line's number and its cells."""


class Table:
    """A CSV file whose columns are those of its first row."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("w", newline="", encoding="utf-8", errors="backslashreplace")
        self._writer, self._empty = csv.writer(self._file), True

    def add(self, row: Mapping[str, object]) -> None:
        if self._empty:
            self._writer.writerow(row)
            self._empty = False
        self._writer.writerow(f"{round(v, 4) + 0:.4f}" if isinstance(v, float) else v for v in row.values())

    def close(self) -> None:
        self._file.close()


def write_table(path: Path, rows: Iterable[Mapping[str, object]]) -> None:
    with closing(Table(path)) as table:
        for row in rows:
            table.add(row)


def file_cell(name: str) -> str:
    """The same path, spelled so that a spreadsheet does not take it for a formula."""
    return f"./{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name


def split_rows(text: str, separator: str, source: object) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            yield reader.line_num, [cell.strip() for cell in row]
    except csv.Error as error:
        raise InputError(f"{source}, line {reader.line_num}: {error}") from error


def read_table(path: Path, needed: Sequence[str]) -> list[tuple[int, dict[str, str]]]:
    """Each row that is not empty, with its line number. The header is the first line that names every needed column."""
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as CSV UTF-8") from error
    for separator in SEPARATORS:
        lines = split_rows(text, separator, path)
        header = next((cells for _, cells in lines if set(needed) <= set(map(str.lower, cells))), None)
        rows = [(number, cells) for number, cells in lines if any(cells) and cells != header]
        if header:
            return _named(path, [name.lower() for name in header], rows, needed)
    raise InputError(f"{path} has no header line with the columns {', '.join(needed)}")


def _named(path: Path, header: list[str], rows: list[Row], needed: Sequence[str]) -> list[tuple[int, dict[str, str]]]:
    """A column with no name, or with another's, gets its number as one, so that nothing in it is lost."""
    if twice := [name for name in needed if header.count(name) > 1]:
        raise InputError(f"{path} has two columns named {twice[0]}")
    if long := [number for number, cells in rows if any(cells[len(header) :])]:
        raise InputError(f"{path}, line {long[0]}: there are more cells than columns")
    names = [
        name if name and name not in header[:at] else f"{name or 'column'} {at + 1}" for at, name in enumerate(header)
    ]
    return [(number, dict(zip(names, cells + [""] * len(names), strict=False))) for number, cells in rows]
