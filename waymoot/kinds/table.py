"""The table of kinds: the built-in `kinds.csv`, and the user's own file of that name in their home."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

from ontology.errors import WaymootError
from ontology.vocabulary import Mood, Season
from waymoot.kinds.files import NONE, hours, items, rows_of
from waymoot.kinds.words import phrase_key
from waymoot.settings import Settings
from waymoot.tables import cells

BUILT_IN = Path(__file__).with_name("kinds.csv")
GENERIC = re.compile(r" (restaurant|joint|place|spot|food|cuisine|house|parlou?r)$")
"""Endings of a category that leave its kind as it is: `Burger Joint` is `burger`."""
HEADS = {"restaurant", "bar", "pub", "cafe", "museum", "gallery", "theater", "theatre", "stadium", "park", "garden"}
HEADS |= {"beach", "temple", "church", "market", "shop", "store", "school", "hotel"}
"""Last words that give the kind of a category which the table does not list: `Sake Bar` is a bar."""


@dataclass(frozen=True)
class Kind:
    """One row, with what it takes from its parent. The defaults hold for a place of no known kind."""

    name: str
    noun: str = "a place"
    line: tuple[str, ...] = ()
    """Its name, its parent's, and so on to the top."""
    outing: bool = True
    """Whether people go out to it."""
    outdoor: bool | None = None
    trip: int = 1
    """0: only for those who want just that; 1: if it is near; 2: worth a detour; 3: worth a trip."""
    open: tuple[int, ...] = tuple(range(8, 23))
    best: tuple[int, ...] = tuple(range(11, 21))
    """The hours at which such places tend to be open, and those that they suit."""
    seasons: tuple[str, ...] = ()
    """Those that it suits, unless it suits all."""
    moods: tuple[str, ...] = ()
    good_for: tuple[str, ...] = ()
    osm: tuple[str, ...] = ()
    words: tuple[str, ...] = ()


def _trip(cell: str) -> int:
    if cell not in ("0", "1", "2", "3"):
        raise ValueError("should be 0, 1, 2 or 3")
    return int(cell)


def _tags(cell: str) -> tuple[str, ...]:
    if not all(re.fullmatch(r"[^=+]+=[^=+]+(\+[^=+]+=[^=+]+)*", rule) for rule in items(cell)):
        raise ValueError("should be tags, such as amenity=cafe;tourism=museum+museum=art")
    return items(cell)


READERS: dict[str, Callable[[str], Any]] = {
    "noun": str,
    "outing": cells.flag,
    "outdoor": lambda cell: None if cell == NONE else cells.flag(cell),
    "trip": _trip,
    "open": hours,
    "best": hours,
    "seasons": lambda cell: tuple(map(cells.word(Season), items(cell))),
    "moods": lambda cell: tuple(map(cells.word(Mood), items(cell))),
    "good_for": lambda cell: items(cell.lower()),
    "osm": _tags,
    "words": items,
}


class KindTable:
    def __init__(self, files: Iterable[Path]) -> None:
        """A later row for a kind changes the cells that it fills, and adds to its `osm` and `words`."""
        self._rows: dict[str, dict[str, Any]] = {}
        self._by_word: dict[str, str] = {}
        self._by_value: dict[str, str] = {}
        for file in files:
            for line, row in rows_of(file, "kind"):
                self._add(f"{file}, line {line}", row)
        self.kinds = {name: self._kind(name, ()) for name in self._rows}
        self.numbers = {name: number for number, name in enumerate(self.kinds)}
        self.of_category = lru_cache(2**16)(self._of_category)

    @cached_property
    def phrases(self) -> Mapping[str, Kind]:
        """Each kind, by the `phrase_key` of its name, its words and the values of its tags."""
        return {key: self.kinds[name] for key, name in (self._by_value | self._by_word).items()}

    @cached_property
    def tag_values(self) -> Mapping[str, Kind]:
        """The kinds by the value of each of their tags that needs no other."""
        rules = ((rule.split("="), kind) for kind in self.kinds.values() for rule in kind.osm if "+" not in rule)
        return {value: kind for (_, value), kind in rules}

    def most_specific(self, categories: Iterable[str]) -> list[Kind]:
        """The kinds of some categories, without those that another of them belongs to."""
        found = {kind.name: kind for kind in map(self.of_category, categories) if kind}
        broader = {name for kind in found.values() for name in kind.line[1:]}
        return [kind for name, kind in found.items() if name not in broader]

    def _of_category(self, category: str) -> Kind | None:
        """The kind of a category from any source. Of a path, such as `Dining > Bar`, the last known step counts."""
        for step in reversed(category.split(">")):
            for name in (step, *step.split("/")):
                key = phrase_key(name)
                if kind := self.phrases.get(key) or self._without_ending(key):
                    return kind
            if (head := phrase_key(step).rpartition(" ")[2]) in HEADS:
                return self.phrases.get(head)
        return None

    def _without_ending(self, key: str) -> Kind | None:
        kind = self.phrases.get(GENERIC.sub("", key))
        return kind if kind and kind.line[-1] == "food" else None

    def _add(self, where: str, given: dict[str, str]) -> None:
        if not (name := given.pop("kind", "").lower().replace("_", " ")):
            raise WaymootError(f"{where}, column kind: it is blank")
        row = self._rows.setdefault(name, {"osm": (), "words": ()})
        if parent := given.pop("parent", None):
            row |= {"parent": parent.lower().replace("_", " "), "where": where}
        self._by_word[phrase_key(name)] = name
        for column, cell in given.items():
            if column not in READERS:
                raise WaymootError(f"{where}: the column {column} is none of kind, parent, {', '.join(READERS)}")
            try:
                value = READERS[column](cell)
            except ValueError as error:
                raise WaymootError(f"{where}, column {column}: {cell[:60]!r}: {error}") from None
            row[column] = row[column] + value if column in ("osm", "words") else value
            if column == "words":
                self._by_word |= dict.fromkeys(map(phrase_key, value), name)
            if column == "osm":
                values = (rule.partition("=")[2] for rule in value if "+" not in rule and "*" not in rule)
                self._by_value |= dict.fromkeys(map(phrase_key, values), name)

    def _kind(self, name: str, below: tuple[str, ...]) -> Kind:
        row = dict(self._rows[name])
        parent, where = row.pop("parent", None), row.pop("where", None)
        if parent and (parent not in self._rows or parent in (name, *below)):
            raise WaymootError(f"{where}, column parent: {parent!r} is no kind that {name!r} can belong to")
        above = self._kind(parent, (name, *below)) if parent else Kind(name)
        row.setdefault("noun", f"{'an' if name[0] in 'aeiou' else 'a'} {name}")
        return replace(above, name=name, line=(name, *above.line), **row)


@cache
def kind_table() -> KindTable:
    """It is read once in each process."""
    own = Settings.load().home / BUILT_IN.name
    return KindTable([BUILT_IN, own] if own.is_file() else [BUILT_IN])
