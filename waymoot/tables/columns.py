"""The columns of the five tables, in the order that `export` writes them."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from ontology.fields import checked_id
from ontology.vocabulary import VOCABULARY
from waymoot.tables import cells
from waymoot.tables.times import time_reader

Reader = Callable[[str], Any]


@dataclass(frozen=True)
class Column:
    reader: Callable[[Iterable[str]], Reader]
    """Given the column's distinct cells, it returns the reader of one."""
    required: bool = False
    default: Any = None
    free_text: bool = False
    """Here `NA` or `null` is a name like any other, and only a blank is unknown."""


def _each(read: Reader, **traits: Any) -> Column:
    return Column(lambda _: read, **traits)


def _id(cell: str) -> str:
    if re.fullmatch(cells.ROUNDED, cell):
        raise ValueError("is a long number that a spreadsheet has rounded; format the column as text, and save again")
    if cell in cells.ERRORS:
        raise ValueError("is a spreadsheet's error, not an id")
    return checked_id(cells.unshield(cell))


ID = _each(_id, required=True, free_text=True)
TEXT = _each(cells.text, free_text=True)
TIME = Column(time_reader)
WORD = {name: _each(cells.word(kind)) for name, kind in VOCABULARY.items()}
CONTEXT = {
    "weather": WORD["weather"],
    "mood": WORD["mood"],
    "traffic": WORD["traffic"],
    "temperature": _each(cells.number(-90, 60)),
    "season": WORD["season"],
    "daytime": WORD["daytime"],
    "model_labelled": _each(cells.context_columns),
}
TABLES: dict[str, dict[str, Column]] = {
    "places": {
        "id": ID,
        "name": TEXT,
        "lat": _each(cells.latitude),
        "lon": _each(cells.number(-180, 180)),
        "categories": _each(cells.items, free_text=True),
        "opening_hours": TEXT,
        "outdoor": _each(cells.flag),
        "private_to": _each(_id, free_text=True),
    },
    "ratings": {"user": ID, "place": ID, "rating": _each(cells.stars(1, 5), required=True), "time": TIME, **CONTEXT},
    "checkins": {"user": ID, "place": ID, "time": TIME, "count": _each(cells.count, default=1), **CONTEXT},
    "friends": {"user": ID, "friend": ID, "pending": _each(cells.flag, default=False)},
    "trust": {"user": ID, "trusts": ID, "degree": _each(cells.stars(1, 5), default=5.0)},
}
STARS = ("rating", "degree")
OTHER_NAMES = {
    "name": ("title",),
    "lat": ("latitude",),
    "lon": ("longitude", "long", "lng"),
    "categories": ("category", "type", "tags"),
    "opening_hours": ("hours",),
    "private_to": ("private", "owner"),
    "time": ("date", "datetime", "timestamp", "when", "at"),
    "count": ("visits", "frequency"),
    "temperature": ("temp",),
    "pending": ("status", "accepted", "confirmed"),
    "degree": ("weight", "level", "value", "score"),
}
"""Words in the names that other programs give to our optional columns."""
