"""Making a place's attributes from several of a file's columns."""

from collections.abc import Sequence
from contextlib import suppress

from pydantic_core import from_json

from ontology.attributes import as_json
from waymoot.tables import cells

KEYS = "attribute keys"
"""An extra column of a table as it is read: the only keys that its file sets or clears. Without it, it sets all."""


def gathered(keys: Sequence[str | None], texts: Sequence[str]) -> str:
    """One cell of `attributes`, from a row's cells and their keys. A cell that has no key holds a whole object."""
    attributes: dict[str, object] = {}
    for key, text in zip(keys, texts, strict=True):
        if key is None and not cells.is_unknown(text):
            if not isinstance(whole := _parsed(cells.unescape_formulas(text)), dict):
                return text  # for the column's reader to refuse
            attributes |= whole
        elif key and (value := cells.unescape_formulas(text).strip()):
            items = _parsed(value) if value.startswith('["') else None
            attributes[key] = ";".join(map(str, items)) if isinstance(items, list) else value
    return as_json(attributes) if attributes else ""


def _parsed(text: str) -> object:
    with suppress(ValueError):
        return from_json(text)
    return None
