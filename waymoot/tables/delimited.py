"""Reading CSV and its relatives: text with commas, semicolons, tabs, bars or spaces between its cells."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from ontology.errors import WaymootError
from waymoot.tables.columns import lacking
from waymoot.tables.decoding import read_text
from waymoot.tables.origin import Origin
from waymoot.tables.sheet import HEADER_WITHIN, Row, Sheet, find_header

MARKS = ",;\t|"
SPACE = " "


def read_delimited(file: Path, origin: Origin) -> Sheet:
    text = io.StringIO(read_text(file, origin.hints.encoding), newline="")
    top = [line[:100_000] for line in islice(text, HEADER_WITHIN)]
    if origin.order:
        header_line, header, separator = 0, list[str](), _separator_for(origin, top)
        first = next(filter(str.strip, top), "")
    else:
        header_line, header, separator = find_header(origin, _readings(top)) or (1, [], ",")
        first = "".join(top[header_line - 1 : header_line])
    padded = separator != SPACE and separator in first and first.count(f"{separator} ") == first.count(separator)
    text.seek(0)
    lines = islice(text, header_line, None)
    rows = _rows(origin, map(str.strip, lines) if separator == SPACE else lines, header_line, separator, padded)
    if separator == SPACE and (origin.order or not lacking(origin.table, origin.names(header))):
        rows = _all_cells_given(origin, rows, len(header or origin.order))
    return Sheet.of_rows(origin, header_line, [name.lstrip() for name in header] if padded else header, rows)


def _split(line: str, mark: str) -> list[str]:
    return next(
        csv.reader([line.strip() if mark == SPACE else line], delimiter=mark, skipinitialspace=mark == SPACE), []
    )


def _readings(top: list[str]) -> Iterator[tuple[int, list[str], str]]:
    """Each line as a possible header, with its number and its separator.

    Splitting on spaces is tried last, or a title with the right words in it would pass for the header.
    """
    for marks in (MARKS, SPACE):
        for number, line in enumerate(top, 1):
            mark = max(marks, key=lambda mark: len(_split(line, mark)))
            yield number, _split(line, mark), mark


def _separator_for(origin: Origin, top: list[str]) -> str:
    """The separator of a file without a header: the one that gives its first row as many cells as the user named.

    Tabs are tried first.
    """
    number, line = next(((number, line) for number, line in enumerate(top, 1) if line.strip()), (1, ""))
    counts, named = (
        {mark: len(_split(line.rstrip(f"\r\n{mark}"), mark)) for mark in "\t" + MARKS + SPACE},
        len(origin.order),
    )
    fitting = (mark for mark, count in counts.items() if count <= named <= len(_split(line, mark)))
    if mark := next(fitting, None if line else ","):
        return mark
    found = max(counts[mark] for mark in MARKS) if set(MARKS) & set(line) else counts[SPACE]
    raise WaymootError(
        origin.fault(number, None, f"it has {found} cells, but --columns names {named}; skip one with -")
    )


def _rows(origin: Origin, lines: Iterable[str], before: int, separator: str, padded: bool) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=padded or separator == SPACE, strict=True)
    number = before + 1
    try:
        for cells in reader:
            if not (len(cells) == 1 and cells[0].strip() == "```"):  # as where it was pasted from a chat
                yield number, cells
            number = before + reader.line_num + 1
    except csv.Error as error:
        raise WaymootError(origin.fault(number, None, f"{error}; is a quotation mark left open?")) from None


def _all_cells_given(origin: Origin, rows: Iterator[Row], count: int) -> Iterator[Row]:
    """Refuse short rows. With spaces as separators, there is no telling which cell is missing."""
    for number, cells in rows:
        if 0 < len(cells) < count:
            raise WaymootError(origin.fault(number, None, f"it has {len(cells)} of {count} cells; write ? for a blank"))
        yield number, cells
