"""CSV files: written plainly, and read as people and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path

from forestnav_ros import limits
from forestnav_ros.errors import InputError
from forestnav_ros.files import read_at_most

SEPARATORS = ",;\t|"
Row = tuple[int, list[str]]
"""A line's number and its cells."""
_FORMULA = re.compile(r"(?![-+][0-9.,]*(?:[eE][-+]?[0-9]+)?\Z)\s*[-+=@]")
"""What a spreadsheet would work out. A signed number is not that."""


class Table:
    """A CSV file whose columns are those of its first row. Text stays text in a spreadsheet."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("w", newline="", encoding="utf-8", errors="backslashreplace")
        self._writer, self._empty = csv.writer(self._file), True

    def add(self, row: Mapping[str, object]) -> None:
        if self._empty:
            self._writer.writerow(map(_cell, row))
            self._empty = False
        self._writer.writerow(map(_cell, row.values()))

    def close(self) -> None:
        self._file.close()


def _cell(value: object) -> object:
    if isinstance(value, float):
        return f"{round(value, 4) + 0:.4f}"
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def write_table(path: Path, rows: Iterable[Mapping[str, object]]) -> None:
    with closing(Table(path)) as table:
        for row in rows:
            table.add(row)


def file_cell(name: str) -> str:
    """The same path, spelled so that a spreadsheet does not take it for a formula."""
    return f"./{name}" if _FORMULA.match(name) else name


def split_rows(text: str, separator: str, source: object) -> Iterator[Row]:
    """A row whose quoted cell goes over several lines has the number of the first."""
    reader, line = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True), 1
    try:
        for row in reader:
            yield line, [cell.rstrip() if cell.startswith("\n") else cell.strip() for cell in row]
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{source}, line {line}: {error}; is a quote not closed?") from error


def closed_quotes(rows: Iterable[Row], separator: str, source: object) -> Iterator[Row]:
    """Refuses a cell that has swallowed the rows after it, as one does that begins with a stray quote."""
    for number, cells in rows:
        for line in (line for cell in cells if "\n" in cell for line in cell.split("\n")[1:]):
            if line.count(separator) >= max(len(cells) // 2, 1) and re.search(r"\d", line):
                raise InputError(f"{source}, line {number}: a quote is opened, and takes in the lines after it")
        yield number, cells


def read_table(path: Path, needed: Sequence[str]) -> list[tuple[int, dict[str, str]]]:
    """Each row that is not empty, with its line number. The header is the first line that names every needed column."""
    try:
        text = read_at_most(path, limits.LABEL_BYTES).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as CSV UTF-8") from error
    for separator in SEPARATORS:
        lines = split_rows(text, separator, path)
        if header := next((cells for _, cells in lines if set(needed) <= set(map(str.lower, cells))), None):
            rows = [row for row in closed_quotes(lines, separator, path) if any(row[1]) and row[1] != header]
            return _named(path, [name.lower() for name in header], rows, needed)
    raise InputError(f"{path} has no header line with the columns {', '.join(needed)}")


def _named(path: Path, header: list[str], rows: list[Row], needed: Sequence[str]) -> list[tuple[int, dict[str, str]]]:
    """A column with no name, or with another's, gets its number as one, so that nothing in it is lost."""
    if twice := [name for name in needed if header.count(name) > 1]:
        raise InputError(f"{path} has two columns named {twice[0]}")
    if long := [number for number, cells in rows if any(cells[len(header) :])]:
        raise InputError(f"{path}, line {long[0]}: there are more cells than columns")
    limits.at_most(len(header), limits.TABLE_COLUMNS, "columns", of=path)
    names = [
        name if name and name not in header[:at] else f"{name or 'column'} {at + 1}" for at, name in enumerate(header)
    ]
    return [(number, dict(zip(names, cells + [""] * len(names), strict=False))) for number, cells in rows]
