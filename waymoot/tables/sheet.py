"""A delimited text file as a grid of cells: its header found, and each row with its line number."""

import csv
import io
import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ontology.errors import WaymootError

SEPARATORS = ",;\t|"
HEADER_WITHIN = 20


@dataclass(frozen=True)
class Sheet:
    file: Path
    header_line: int
    lines: list[int]
    columns: dict[str, list[str]]

    def fault(self, row: int | None, column: str, what: str) -> str:
        return f"{self.file}, line {self.header_line if row is None else self.lines[row]}, column {column}: {what}"


def read_sheet(file: Path, required: Collection[str]) -> Sheet:
    """The header is the first line that has the required columns, under any separator. Empty rows are skipped."""
    try:
        text = io.StringIO(file.read_bytes().decode("utf-8-sig"), newline="")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise WaymootError(f"{file}, line {line}: this is not UTF-8 text; save the file as CSV UTF-8") from None
    header_line, separator, header = _find_header(file, text, required)
    padded = all(name.startswith(" ") for name in header[1:]) and len(header) > 1
    names = list(map(_plain, header))
    if twice := next((name for name in names if name and names.count(name) > 1), None):
        raise WaymootError(f"{file}, line {header_line}, column {twice}: it is there twice")
    reader = csv.reader(text, delimiter=separator, skipinitialspace=padded, strict=True)
    named = [position for position, name in enumerate(names) if name]
    regular = len(named) == len(names)
    lines, rows, line = [], [], header_line + 1
    try:
        for row in reader:
            if "".join(row).strip():
                lines.append(line)
                rows.append(row if regular and len(row) == len(names) else _fitted(row, named, f"{file}, line {line}"))
            line = header_line + reader.line_num + 1
    except csv.Error as error:
        raise WaymootError(f"{file}, line {line}: {error}; is a quotation mark left open?") from None
    columns = {names[position]: [row[index] for row in rows] for index, position in enumerate(named)}
    return Sheet(file, header_line, lines, columns)


def _find_header(file: Path, text: io.StringIO, required: Collection[str]) -> tuple[int, str, list[str]]:
    """Leaves `text` at the line after it."""
    closest: tuple[int, int, list[str]] = (0, 1, list(required))
    for number, line in enumerate(islice(text, HEADER_WITHIN), 1):
        splits = ((next(csv.reader([line[:10_000]], delimiter=mark), []), mark) for mark in SEPARATORS)
        header, separator = max(splits, key=lambda split: len(split[0]))
        lacking = [name for name in required if name not in map(_plain, header)]
        if not lacking:
            return number, separator, header
        if len(required) - len(lacking) > closest[0]:
            closest = (len(required) - len(lacking), number, lacking)
    _, number, lacking = closest
    raise WaymootError(
        f"{file}, line {number}, column {lacking[0]}: it is missing; the header should name {', '.join(required)}, "
        "separated by commas, semicolons or tabs"
    )


def _plain(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().strip('"').casefold())


def _fitted(row: list[str], named: list[int], where: str) -> list[str]:
    """A short row ends in blanks. A cell under no column's name is a fault, as it would be lost."""
    for position, cell in enumerate(row):
        if cell.strip() and position not in named:
            raise WaymootError(
                f"{where}, column {position + 1}: it has no name in the header; does a cell need quotes?"
            )
    return [row[position] if position < len(row) else "" for position in named]
