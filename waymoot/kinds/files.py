"""Reading the cells of a table of common sense."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from ontology.errors import WaymootError
from waymoot.tables.decoding import read_text

NONE = "-"
SPAN = re.compile(r"(\d\d?)(?::00)?\s*-\s*(\d\d?)(?::00)?")


def rows_of(file: Path, key: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line and its filled cells. The header is the first line that has the column `key`."""
    lines = read_text(file, "utf-8").splitlines()
    start = next((at for at, line in enumerate(lines) if key in re.split(r'\s*[,;\t"]\s*', line.strip().lower())), None)
    if start is None:
        raise WaymootError(f"{file}: it needs a header with the column {key}")
    reader = csv.reader(lines[start:], delimiter=max(",;\t", key=lines[start].count))
    header = [name.strip().lower().replace(" ", "_") for name in next(reader)]
    for cells in reader:
        if any(map(str.strip, cells[len(header) :])):
            raise WaymootError(f"{file}, line {start + reader.line_num}: it has more cells than the header")
        row = {name: cell.strip() for name, cell in zip(header, cells, strict=False) if cell.strip()}
        if row and not cells[0].startswith("#"):
            yield start + reader.line_num, row


def items(cell: str) -> tuple[str, ...]:
    return () if cell == NONE else tuple(filter(None, map(str.strip, cell.split(";"))))


def hours(cell: str) -> tuple[int, ...]:
    """The hours of the day in some spans, from the first. `22-2` gives 22, 23, 0 and 1."""
    found: list[int] = []
    for span in items(cell):
        if not (ends := SPAN.fullmatch(span)) or max(int(ends[1]), int(ends[2])) > 24:
            raise ValueError("should be spans of whole hours, such as 7-11;17-2")
        start, end = int(ends[1]), int(ends[2])
        found += [hour % 24 for hour in range(start, end if end > start else end + 24)]
    return tuple(found)
