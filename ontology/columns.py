"""What a column of a table can hold. `ontology.tables` has the tables themselves."""

import json
from dataclasses import dataclass
from enum import Enum, auto
from math import inf
from typing import Any, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from ontology import attributes
from ontology.vocabulary import Word


class Holds(Enum):
    """The type of a column. It decides how a cell is read from a file, stored, and exported."""

    USER = auto()
    """A user's id. Forgetting that user erases the row."""
    PLACE = auto()
    """A place's id."""
    TEXT = auto()
    CATEGORY = auto()
    """One category, of a stated taste."""
    WORD = auto()
    """One of the column's `words`."""
    LIST = auto()
    """Several texts, stored with semicolons between them."""
    CONTEXT_NAMES = auto()
    """Names of context columns, with semicolons between them."""
    OBJECT = auto()
    """Texts by key, stored as a JSON object."""
    NUMBER = auto()
    """From the column's `low` to its `high`."""
    LATITUDE = auto()
    STARS = auto()
    """From 1 to 5. `--scale` converts a file's numbers to that range."""
    COUNT = auto()
    FLAG = auto()
    """Yes or no."""
    TIME = auto()


PLAIN_TYPES: dict[Any, Holds] = {
    str: Holds.TEXT,
    list: Holds.LIST,
    dict: Holds.OBJECT,
    float: Holds.NUMBER,
    bool: Holds.FLAG,
}


@dataclass(frozen=True)
class Column:
    holds: Holds
    required: bool = False
    default: float | bool | None = None
    """What a blank cell means. None is "unknown"."""
    low: float = -inf
    high: float = inf
    words: type[Word] = Word

    def to_stored(self, value: Any) -> Any:
        """Convert a value of a message to a cell of the store. An empty list or object becomes None."""
        if self.holds is Holds.LIST:
            return ";".join(dict.fromkeys(value or ())) or None
        if self.holds is Holds.OBJECT:
            return attributes.stored(value)
        return value

    def from_stored(self, cell: Any) -> Any:
        """Convert a cell of the store to a value of a message. A list or an object is empty, never None."""
        if self.holds is Holds.LIST:
            return cell.split(";") if cell else []
        if self.holds is Holds.OBJECT:
            return json.loads(cell) if cell else {}
        return cell


def columns_of(model: type[BaseModel]) -> dict[str, Column]:
    """A column for each field of the model. Every field must be declared as `T | None`."""
    return {name: _column(get_args(field.annotation)[0]) for name, field in model.model_fields.items()}


def _column(annotation: Any) -> Column:
    """The column holds what its Python type implies, unless it is annotated with a `Holds`.

    The limits of a number are its `ge` and `le`.
    """
    field = FieldInfo.from_annotation(annotation)
    stated = [note for note in field.metadata if isinstance(note, Holds)]
    return Column(
        stated[0] if stated else PLAIN_TYPES[get_origin(field.annotation) or field.annotation],
        low=next((note.ge for note in field.metadata if hasattr(note, "ge")), -inf),
        high=next((note.le for note in field.metadata if hasattr(note, "le")), inf),
    )
