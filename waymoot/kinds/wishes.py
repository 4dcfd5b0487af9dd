"""What a phrase can ask for: a wish from `wishes.csv`, such as lunch or wifi, or else a kind of place."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ontology.understood import Filter
from waymoot.kinds.files import hours, items, rows_of
from waymoot.kinds.table import kind_table
from waymoot.kinds.words import phrase_key
from waymoot.tables.cells import flag


@dataclass(frozen=True)
class Wish:
    means: str
    filter: Filter | None
    """None if it only names a time."""
    hours: tuple[int, ...] = ()
    """The hours of the day that it is about."""


@cache
def wishes() -> Mapping[str, Wish]:
    """By `phrase_key`. Where a wish and a kind share a phrase, as `vegan` does, the wish counts."""
    found = {
        key: Wish(kind.name, Filter(words=kind.name, means=kind.noun, kinds=[kind.name]))
        for key, kind in kind_table().phrases.items()
    }
    for _, row in rows_of(Path(__file__).with_name("wishes.csv"), "wish"):
        name, words, about = row.pop("wish"), items(row.pop("words", "")), hours(row.pop("hours", ""))
        wish = Wish(name, _filter(name, row) if row else None, about)
        found |= dict.fromkeys(map(phrase_key, (name, *words)), wish)
    return found


def _filter(name: str, row: dict[str, str]) -> Filter:
    pairs = (pair.split("=") for pair in items(row.get("attributes", "")))
    attributes = {key: values.split("|") for key, values in pairs}
    return Filter(
        words=name,
        means=name,
        good_for=list(items(row.get("good_for", ""))),
        kinds=list(items(row.get("kinds", ""))),
        categories=[name] if attributes else [],
        attributes=attributes,
        outdoor=flag(row["outdoor"]) if "outdoor" in row else None,
    )


def filter_for_taste(category: str) -> Filter:
    """The places that a stated taste is about: those of its category, and of the kind or wish that it names."""
    wish, kind = wishes().get(phrase_key(category)), kind_table().of_category(category)
    if wish and wish.filter:
        return wish.filter.model_copy(update={"categories": [category]})
    is_named = kind and phrase_key(category).startswith(phrase_key(kind.name))  # `sushi_restaurant`, but not `sake bar`
    return Filter(words=category, means=category, categories=[category], kinds=[kind.name] if kind and is_named else [])
