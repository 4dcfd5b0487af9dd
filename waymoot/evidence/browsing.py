"""Searching places and users a page at a time, and choosing places for a map.

The indices are those of the evidence's base. What has been written since is looked through directly.
"""

import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np

from waymoot.arrays import Indices, among, best
from waymoot.evidence import Evidence
from waymoot.evidence.catalogue import Catalogue
from waymoot.evidence.categories import category_key
from waymoot.evidence.mentions import Mentions
from waymoot.evidence.trigrams import TrigramIndex
from waymoot.world.grid import Box

GRID = 24
WORLD: Box = -90, -180, 90, 180
SEARCHED = ("id", "name", "categories")


@dataclass(frozen=True)
class PlaceSearch:
    """What a place must match. A field that is left as it is lets every place pass, even one without a position."""

    text: str = ""
    """Each of its words must be part of the id, the name or the categories."""
    box: Box = WORLD
    category: str | None = None
    ids: Sequence[str] | None = None


def folded(text: str) -> str:
    """The text without letter case or accents."""
    if text.isascii():
        return text.lower()
    return "".join(sign for sign in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(sign))


def shown(evidence: Evidence, places: Indices, user: str | None, hidden_too: bool = False) -> Indices:
    """Those of some places that are offered, and that the user may see. None stands for an operator, who sees all."""
    places = places[(evidence.known if hidden_too else evidence.offered)[places]]
    return places if user is None else places[evidence.places.is_visible(places, user)]


def places(evidence: Evidence, search: PlaceSearch, user: str | None, after: str | None, count: int) -> list[int]:
    """Up to `count` places that match the search and are `shown` to the user, in order of id.

    An operator finds hidden places too, and so does whoever gives their ids, as a history does.
    """
    catalogue, words = evidence.places, folded(search.text).split()
    found = shown(evidence, _candidates(evidence, search, words), user, user is None or bool(search.ids))
    is_changed = among(found, catalogue.changed, len(catalogue))
    texts = evidence.statistic(_place_index).texts if words else []

    def has_words(place: int) -> bool:
        return all(word in texts[place] for word in words)

    def matches_now(place: int) -> bool:
        row = catalogue.row(place)
        text, categories = _text(*map(row.get, SEARCHED)), map(category_key, (row["categories"] or "").split(";"))
        in_category = not search.category or (row["categories"] and category_key(search.category) in categories)
        return bool(in_category) and all(word in text for word in words)

    changed = list(filter(matches_now, found[is_changed].tolist()))
    return _page(catalogue.ids, found[~is_changed], has_words, changed, after, count)


def users(evidence: Evidence, text: str, after: str | None, count: int) -> list[str]:
    """Up to `count` ids that contain the text, of users whom a row names, in order."""
    ids, text, index = evidence.user_ids, text.casefold(), evidence.statistic(_user_index)
    mentions, found = evidence.derive(Mentions).counts, index.candidates([text])
    new = [user for user in range(len(index.texts), len(ids)) if mentions[user] and text in ids[user].casefold()]
    page = _page(ids, found[mentions[found] > 0], lambda user: text in index.texts[user], new, after, count)
    return ids[page].tolist()


def user_count(evidence: Evidence) -> int:
    """How many users a row names."""
    return int(np.count_nonzero(evidence.derive(Mentions).counts))


def spread_over_map(evidence: Evidence, inside: Indices, count: int) -> Indices:
    """Up to `count` places that cover a map: the most visited of each grid cell, then the second of each, and so on."""
    order = evidence.places.order(inside)
    if len(inside) <= count:
        return inside[order.argsort()]
    inside = inside[best(order, evidence.visitors[inside].astype(float), len(inside))]
    lat, lon = (degrees[inside] for degrees in (evidence.places.lat, evidence.places.lon))
    row, column = ((GRID * (axis - axis.min()) / (np.ptp(axis) + 1e-9)).astype(np.int16) for axis in (lat, lon))
    by_cell = (cell := row * (GRID + 1) + column).argsort(kind="stable")
    turn = np.empty(len(inside), dtype=int)
    turn[by_cell] = np.arange(len(inside)) - cell[by_cell].searchsorted(cell[by_cell])
    return inside[best(np.arange(len(inside)), -turn.astype(float), count)]


def _candidates(evidence: Evidence, search: PlaceSearch, words: list[str]) -> Indices:
    """The places that the indices leave, ascending. Their words, and a changed place's category, are yet to check."""
    catalogue, subsets = evidence.places, list[Indices]()
    if search.ids:
        subsets.append(np.unique(catalogue.find(search.ids)))
    if search.box != WORLD:
        subsets.append(catalogue.in_box(*search.box))
    if search.category:
        subsets.append(np.append(catalogue.base.in_categories([search.category]).nonzero()[0], catalogue.changed))
    if words:
        subsets.append(np.append(evidence.statistic(_place_index).candidates(words), catalogue.changed))
    if not subsets:
        return np.arange(len(catalogue))
    found, *others = sorted(subsets, key=len)
    for other in others:
        found = found[among(found, other, len(catalogue))]
    return np.unique(found)


def _page(
    ids: Any, in_order: Indices, matches: Callable[[int], bool], others: list[int], after: str | None, count: int
) -> list[int]:
    """The first `count` by id after `after`: of those `in_order` that match, and of some others that are known to."""
    if after is not None:
        in_order = in_order[bisect_right(in_order, after, key=ids.__getitem__) :]
        others = [other for other in others if ids[other] > after]
    return sorted([*islice(filter(matches, map(int, in_order)), count), *others], key=ids.__getitem__)[:count]


def _text(*cells: object) -> str:
    return folded(" ".join(cell for cell in cells if isinstance(cell, str)))


def _place_index(evidence: Evidence) -> TrigramIndex:
    return _index_of(evidence.places)


@lru_cache(1)
def _index_of(catalogue: Catalogue) -> TrigramIndex:
    """Cached apart from the evidence, since a compaction keeps a catalogue in which nothing changed."""
    return TrigramIndex(list(map(_text, *(catalogue.columns[name] for name in SEARCHED))))


def _user_index(evidence: Evidence) -> TrigramIndex:
    return TrigramIndex([user.casefold() for user in evidence.user_ids])
