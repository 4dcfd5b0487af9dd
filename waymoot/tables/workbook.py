"""Reading Excel workbooks, with each cell as Excel shows it."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from ontology.errors import WaymootError
from waymoot.tables.limits import check_size
from waymoot.tables.origin import Origin
from waymoot.tables.sheet import HEADER_WITHIN, Row, Sheet, as_text, find_header

# openpyxl tells of these two only if it holds the whole workbook in memory, at a hundred times its size.
MERGED = re.compile(rb'mergeCell ref="(\w+:\w+)"')
FORMULA_WITHOUT_VALUE = re.compile(
    rb'<c r="(\w+)"(?![^>]* t="str")[^>]*><f[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)


def sheet_names(file: Path) -> list[str]:
    with _opened(file) as book:
        return [sheet.title for sheet in book.worksheets]


def read_worksheet(file: Path, name: str, origin: Origin) -> Sheet:
    with _opened(file) as book:
        rows = _rows(book[name], origin)
        if origin.order:
            return Sheet.of_rows(origin, None, [], rows)
        top = list(islice(rows, HEADER_WITHIN))
        number, header, _ = find_header(origin, ((number, cells, None) for number, cells in top)) or (1, [], None)
        return Sheet.of_rows(origin, number, header, chain(top[number:], rows))


def _rows(sheet: Any, origin: Origin) -> Iterator[Row]:
    """The numbered rows. A formula counts as its saved value, and a cell merged over several rows counts in each."""
    from openpyxl.utils import range_boundaries

    with sheet._get_source() as source:
        xml = source.read()
    if formula := FORMULA_WITHOUT_VALUE.search(xml):
        raise WaymootError(
            f"{origin.name}, cell {formula[1].decode()}: its formula has no value; open and save the workbook"
        )
    merged: dict[int, list[tuple[int, int]]] = {}
    for left, top, _, bottom in (range_boundaries(span.decode()) for span in MERGED.findall(xml)):
        merged.setdefault(top, []).append((left - 1, bottom))
    sheet.reset_dimensions()  # some programs state them wrongly, and rows would be lost
    carried: dict[int, tuple[str, int]] = {}
    for number, row in enumerate(sheet.rows, 1):
        cells = list(map(_shown, row))
        carried = {column: (text, bottom) for column, (text, bottom) in carried.items() if bottom >= number}
        for column, (text, _) in carried.items():
            cells += [""] * (column + 1 - len(cells))
            cells[column] = text
        carried |= {column: (cells[column], bottom) for column, bottom in merged.get(number, ()) if column < len(cells)}
        yield number, cells


def _shown(cell: Any) -> str:
    """The cell's text, with leading zeros: the number 7 under the format 000 is the id 007."""
    padded = type(cell.value) is int and re.fullmatch("0+", cell.number_format)
    return as_text(cell.value).zfill(len(cell.number_format) if padded else 0)


@contextmanager
def _opened(file: Path) -> Iterator[Any]:
    try:
        with ZipFile(file) as archive:
            check_size(file, sum(member.file_size for member in archive.infolist()))
        import openpyxl  # only now, as it takes a quarter of a second

        with (
            warnings.catch_warnings(action="ignore"),  # of styles and extensions, which are not read
            closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book,
        ):
            yield book
    except (WaymootError, PermissionError):
        raise
    except Exception as error:  # a damaged workbook raises whatever its zip or XML reader does
        raise WaymootError(f"{file} is no readable workbook ({error}); save it as .xlsx without a password") from None
