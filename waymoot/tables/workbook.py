"""Excel workbooks."""

import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import openpyxl

from ontology.errors import WaymootError
from waymoot.tables.limits import check_size
from waymoot.tables.sheet import HEADER_WITHIN, Origin, Sheet, as_text


def sheet_names(file: Path) -> list[str]:
    with _opened(file) as book:
        return [sheet.title for sheet in book.worksheets]


def read_worksheet(file: Path, name: str, origin: Origin) -> Sheet:
    """A formula counts as the value that was saved with it."""
    with _opened(file) as book:
        book[name].reset_dimensions()  # some programs state them wrongly, and rows would be lost
        rows = ((number, list(map(as_text, row))) for number, row in enumerate(book[name].values, 1))
        if origin.hints.order:
            return Sheet.of_rows(origin, None, [], rows)
        top = list(islice(rows, HEADER_WITHIN))
        number, header, _ = origin.find_header((number, cells, None) for number, cells in top)
        return Sheet.of_rows(origin, number, header, chain(top[number:], rows))


@contextmanager
def _opened(file: Path) -> Iterator[Any]:
    try:
        with ZipFile(file) as archive:
            check_size(file, sum(member.file_size for member in archive.infolist()))
        with (
            warnings.catch_warnings(action="ignore"),  # of styles and extensions, which are not read
            closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book,
        ):
            yield book
    except (WaymootError, PermissionError):
        raise
    except Exception as error:  # a damaged workbook raises whatever its zip or XML reader does
        raise WaymootError(f"{file} is no readable workbook ({error}); save it as .xlsx without a password") from None
