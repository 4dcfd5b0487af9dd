"""Reading several values from one cell."""

import re
from collections.abc import Collection
from contextlib import suppress

from pydantic_core import from_json

from waymoot.tables.cells import UNKNOWN

NOTHING = UNKNOWN | {"none"}
BRACKETED = re.compile(r"\[[^\[\]{}]*\]|\{[^\[\]{}:]*\}")
"""A list as Python, DuckDB or PostgreSQL prints it."""
QUOTED_OR_BARE = re.compile(r"""\"([^"]*)"|'([^']*)'|([^,\s][^,]*)""")
COMMA = re.compile(r",(?!(?:[^,]*,)? *(?:and|&) )(?![^()]{0,100}\))(?!(?<=\d,)\d{3}\b(?!,|$))")
"""A comma that separates values: not those in `Café, Coffee, and Tea House`, `Asian (Thai, Lao)` or `1,000 Islands`."""


def split(cell: str, on_commas: bool = True) -> list[str]:
    """The distinct values of a cell: a list in brackets, or values between semicolons.

    A cell without a semicolon is split on bars, line breaks or commas, if `on_commas` allows.
    """
    cell = cell.strip()
    if (values := _in_brackets(cell)) is None:
        if ";" in cell:
            values = cell.split(";")
        elif cell.lower() in NOTHING:
            values = []
        elif not on_commas:
            values = [cell]
        else:
            values = re.split(r"[|\n]", cell) if "|" in cell or "\n" in cell else COMMA.split(cell)
    return list(dict.fromkeys(filter(None, map(str.strip, values))))


def unambiguous(cell: str) -> str:
    """Add a final semicolon to a list of values, if `split` would otherwise read it as different values."""
    return cell if ";".join(split(cell)) == cell else f"{cell};"


def with_commas(column: Collection[str]) -> set[str]:
    """The cells that hold one value or several, depending on whether commas separate."""
    return {cell for cell in column if split(cell) != split(cell, on_commas=False)}


def commas_separate(column: Collection[str]) -> bool:
    """Whether commas separate values in this column. They do not if it uses semicolons, except in a stray few cells."""
    return len(with_commas(column)) > 10 * sum(";" in cell for cell in column)


def _in_brackets(cell: str) -> list[str] | None:
    if cell.startswith("["):
        with suppress(ValueError):
            if all(isinstance(value, str) for value in from_json(cell)):
                return from_json(cell)
    if not BRACKETED.fullmatch(cell):
        return None
    if not re.search(r"(^.|,)\s*['\"]", cell):
        return split(cell[1:-1])
    return list(map("".join, QUOTED_OR_BARE.findall(cell[1:-1])))
