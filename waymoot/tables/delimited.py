"""Text with commas, semicolons, tabs, bars or spaces between its cells."""

import codecs
import csv
import io
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import webencodings

from ontology.errors import WaymootError
from waymoot.tables.sheet import HEADER_WITHIN, Origin, Row, Sheet

MARKS = ",;\t|"
SPACE = " "


def read_text(file: Path, encoding: str) -> str:
    """A byte-order mark overrules the encoding. None is guessed, since a wrong guess would change names in silence."""
    try:
        return webencodings.decode(
            file.read_bytes(), webencodings.Encoding(encoding, codecs.lookup(encoding)), "strict"
        )[0]
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        sample = error.object[max(error.start - 12, 0) : error.end + 12].decode("windows-1252", "replace")
        raise WaymootError(
            f"{file}, line {line}: this is not {error.encoding} text. Save it as UTF-8, or name its encoding: "
            f"with --encoding windows-1252, which is Excel's in the West, it reads {sample!r}"
        ) from None


def read_delimited(file: Path, origin: Origin) -> Sheet:
    text = io.StringIO(read_text(file, origin.hints.encoding), newline="")
    top = [line[:100_000] for line in islice(text, HEADER_WITHIN)]
    if "\0" in "".join(top):
        raise WaymootError(f"{file}: this is not UTF-8 text; save it as CSV UTF-8, or try --encoding utf-16-le")
    if origin.hints.order:
        header_line, header, separator = 0, list[str](), _separator_for(origin, top)
        first = next(filter(str.strip, top), "")
    else:
        header_line, header, separator = origin.find_header(_readings(top))
        first = top[header_line - 1]
    padded = separator != SPACE and separator in first and first.count(f"{separator} ") == first.count(separator)
    text.seek(0)
    lines = islice(text, header_line, None)
    rows = _rows(origin, map(str.strip, lines) if separator == SPACE else lines, header_line, separator, padded)
    if separator == SPACE:
        rows = _all_cells_given(origin, rows, len(header or origin.hints.order))
    return Sheet.of_rows(origin, header_line, [name.lstrip() for name in header] if padded else header, rows)


def _split(line: str, mark: str) -> list[str]:
    return next(
        csv.reader([line.strip() if mark == SPACE else line], delimiter=mark, skipinitialspace=mark == SPACE), []
    )


def _readings(top: list[str]) -> Iterator[tuple[int, list[str], str]]:
    """Spaces come last, or a title with the right words in it would pass for the header."""
    for marks in (MARKS, SPACE):
        for number, line in enumerate(top, 1):
            mark = max(marks, key=lambda mark: len(_split(line, mark)))
            yield number, _split(line, mark), mark


def _separator_for(origin: Origin, top: list[str]) -> str:
    """Without a header: the one that gives the first row as many cells as the user named."""
    number, line = next(((number, line) for number, line in enumerate(top, 1) if line.strip()), (1, ""))
    counts, named = (
        {mark: len(_split(line.rstrip(f"\r\n{mark}"), mark)) for mark in MARKS + SPACE},
        len(origin.hints.order),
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
    """Between spaces, there is no telling which cell a short row lacks."""
    for number, cells in rows:
        if 0 < len(cells) < count:
            raise WaymootError(origin.fault(number, None, f"it has {len(cells)} of {count} cells; write ? for a blank"))
        yield number, cells
