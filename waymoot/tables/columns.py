"""How the cells of each type of column are read from a file. `ontology.tables` defines the columns."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from pydantic_core import from_json

from ontology.attributes import as_json
from ontology.columns import Column, Holds
from ontology.fields import checked_id, checked_taste
from ontology.records import CONTEXT
from ontology.tables import TABLES, USER_COLUMNS
from waymoot.tables import cells, lists
from waymoot.tables.times import time_reader

Reader = Callable[[str], Any]
"""Gives the value of one cell, or raises ValueError with what is wrong."""

FREE_TEXT = (Holds.USER, Holds.PLACE, Holds.TEXT, Holds.CATEGORY, Holds.LIST)
"""In these columns only a blank is unknown: `NA` or `null` is a name like any other."""
COLUMNS = {name: column for table in TABLES.values() for name, column in table.columns.items()}
"""The columns of all tables. A name means the same in every table that has it."""
STARS = [name for name, column in COLUMNS.items() if column.holds is Holds.STARS]
LISTS = [name for name, column in COLUMNS.items() if column.holds in (Holds.LIST, Holds.CONTEXT_NAMES)]
PARTNERS = [name for names in USER_COLUMNS.values() for name in names if name != "user"]
"""The columns that name a row's second user."""


def reader_for(column: Column, texts: Collection[str]) -> Reader:
    """The reader of the column's cells. `texts` are its distinct cells, which settle the format of dates and lists."""
    match column.holds:
        case Holds.USER | Holds.PLACE:
            return _id
        case Holds.TEXT:
            return cells.text
        case Holds.CATEGORY:
            return lambda cell: checked_taste(cells.text(cell))
        case Holds.WORD:
            return cells.word(column.words)
        case Holds.LIST:
            read = items_reader(texts)
            return lambda cell: cells.checked(read(cell)) or None
        case Holds.CONTEXT_NAMES:
            return _context_names
        case Holds.OBJECT:
            return lambda cell: column.to_stored(_object(cell))
        case Holds.NUMBER:
            return cells.number(column.low, column.high)
        case Holds.LATITUDE:
            return cells.latitude
        case Holds.STARS:
            return cells.stars(1, 5)
        case Holds.COUNT:
            return cells.count
        case Holds.FLAG:
            return cells.flag
        case Holds.TIME:
            return time_reader(texts)


def items_reader(texts: Collection[str]) -> Callable[[str], str]:
    """A reader of lists, given its column's distinct cells. It joins the values with semicolons."""
    on_commas = lists.commas_separate(texts)
    return lambda cell: ";".join(lists.split(cells.unescape_formulas(cell), on_commas))


def lacking(table: str, names: Collection[str]) -> list[str]:
    """The table's required columns that are not among these."""
    return [name for name, column in TABLES[table].columns.items() if column.required and name not in names]


def _id(cell: str) -> str:
    if re.fullmatch(cells.ROUNDED, cell):
        raise ValueError("is a long number that a spreadsheet has rounded; format the column as text, and save again")
    if cell in cells.ERRORS:
        raise ValueError("is a spreadsheet's error, not an id")
    return checked_id(cells.unescape_formulas(cell))


def _context_names(cell: str) -> str | None:
    names = lists.split(cell.lower())
    if not set(names) <= set(CONTEXT):
        raise ValueError(f"should name context columns, split on ';': {', '.join(CONTEXT)}")
    return ";".join(names) or None


def _object(cell: str) -> dict[str, str]:
    with suppress(ValueError):
        value = from_json(cells.unescape_formulas(cell))
        if isinstance(value, dict) and not any(isinstance(item, dict | list) for item in value.values()):
            return {
                key: item if isinstance(item, str) else as_json(item) for key, item in value.items() if item is not None
            }
    raise ValueError('should be a JSON object of texts, such as {"wheelchair": "yes"}')
