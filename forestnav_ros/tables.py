"""CSV files: written plainly, and read as people and spreadsheets save them."""

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path

from forestnav_ros.errors import InputError

SEPARATORS = ",;\t|"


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


def file_cell(name: str) -> str:
    """The same path, spelled so that a spreadsheet does not take it for a formula."""
    return f"./{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name


def read_table(path: Path, needed: Sequence[str]) -> list[tuple[int, dict[str, str]]]:
    """Each row that is not empty, with its line number. The header is the first line that names every needed column."""
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as CSV UTF-8") from error
    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        header: list[str] = []
        rows = []
        try:
            for cells in ([cell.strip() for cell in row] for row in reader):
                names = [cell.lower() for cell in cells]
                if not header:
                    header = names if set(needed) <= set(names) else []
                elif any(cells) and names != header:
                    if any(cells[len(header) :]):
                        raise InputError(f"{path}, line {reader.line_num}: there are more cells than columns")
                    rows.append((reader.line_num, dict(zip(header, cells + [""] * len(header), strict=False))))
        except csv.Error as error:
            raise InputError(f"{path}, line {reader.line_num}: {error}") from error
        if twice := [name for name in needed if header.count(name) > 1]:
            raise InputError(f"{path} has two columns named {twice[0]}")
        if header:
            return rows
    raise InputError(f"{path} has no header line with the columns {', '.join(needed)}")
