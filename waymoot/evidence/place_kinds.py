"""What the table of kinds says of each place, by its categories."""

from collections.abc import Iterable, Sequence
from copy import copy
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, vstack

from waymoot.arrays import Floats, Indices, Mask, padded
from waymoot.evidence.categories import category_key
from waymoot.kinds.table import Kind, kind_table
from waymoot.kinds.words import phrase_key


class PlaceKinds:
    """Places with the same categories share a profile, so all that follows from those is worked out once for each.

    A profile has features: its kinds, the kinds that those belong to, and each category that is not a kind's name.
    """

    def __init__(self, cells: Sequence[Any]) -> None:
        """From each place's cell of `categories`."""
        self.kinds: list[Kind] = list(kind_table().kinds.values())
        self.features: dict[str, int] = dict(kind_table().numbers)
        """Each feature's number: the kinds by name, and after them the categories by their keys."""
        self._profiles: dict[str, int] = {}
        self.matrix = self.specific = csr_array((0, len(self.features)))
        """Profiles by features: 1 for all its features, and for only its most specific ones."""
        self.profile: Indices = self._numbered(cells)

    def replaced(self, places: Indices, cells: Sequence[Any], count: int) -> Self:
        """The kinds of `count` places, of which some have these cells. New profiles and features come last."""
        new = copy(self)
        new.features, new._profiles, new.profile = (
            dict(self.features),
            dict(self._profiles),
            padded(self.profile, count),
        )
        new.profile[places] = new._numbered(cells)
        if new.matrix is not self.matrix:
            for name in ("shares", "outdoor", "trip"):
                vars(new).pop(name, None)
        return new

    @property
    def are_known(self) -> bool:
        """Whether any place has a kind."""
        return bool(self.shares.nnz)

    @cached_property
    def shares(self) -> csr_array:
        """Profiles by kinds: an equal share for each of its most specific kinds, or none."""
        own = self.specific[:, : len(self.kinds)]
        return csr_array(own / np.maximum(own.sum(axis=1), 1)[:, None])

    def mean(self, by_kind: Floats, otherwise: float) -> Floats:
        """For each profile, the mean of a value over its kinds. `otherwise` is for one that has no kind."""
        return self.shares @ (by_kind - otherwise) + otherwise

    @cached_property
    def outdoor(self) -> Floats:
        """For each profile: 0 if one of its kinds is indoors, or else 1 if one is outdoors, or else NaN."""
        inside, outside = (
            self.shares @ np.array([kind.outdoor is out for kind in self.kinds]) for out in (False, True)
        )
        return np.where(inside > 0, 0, np.where(outside > 0, 1, np.nan))

    @cached_property
    def trip(self) -> Indices:
        """For each profile, how much it is worth a trip: the most of its kinds."""
        most = (self.shares.sign() * np.array([kind.trip + 1 for kind in self.kinds])).max(axis=1).toarray()
        return np.where(most > 0, most - 1, Kind.trip).astype(int)

    def main(self, place: int) -> Kind:
        """The kind to call a place by: of its own, the one most worth a trip, and then the narrowest."""
        start, end = self.shares.indptr[self.profile[place] :][:2]
        own = (self.kinds[number] for number in sorted(self.shares.indices[start:end]))
        return max(own, key=lambda kind: (kind.trip, len(kind.line)), default=Kind(""))

    def holding(self, names: Iterable[str], occasions: Iterable[str]) -> Mask:
        """The places that are of one of these kinds, or good for one of these occasions."""
        names, occasions = set(names), set(occasions)
        fits = [not (names.isdisjoint(kind.line) and occasions.isdisjoint(kind.good_for)) for kind in self.kinds]
        return (self.shares @ np.array(fits) > 0).take(self.profile)

    def _numbered(self, cells: Sequence[Any]) -> Indices:
        texts = [cell if isinstance(cell, str) else "" for cell in cells]
        if new := [text for text in dict.fromkeys(texts) if text not in self._profiles]:
            self._profiles |= {text: number for number, text in enumerate(new, len(self._profiles))}
            all_features, specific = zip(*map(self._features_of, new), strict=True)
            self.matrix, self.specific = self._grown(self.matrix, all_features), self._grown(self.specific, specific)
        return np.fromiter(map(self._profiles.__getitem__, texts), np.int32, len(texts))

    def _features_of(self, cell: str) -> tuple[set[int], set[int]]:
        """All the features of a profile, and the most specific ones."""
        table, categories = kind_table(), list(filter(None, cell.split(";")))
        kinds, others = table.most_specific(categories), dict[int, bool]()
        for category in categories:
            kind = table.of_category(category)
            if not kind or phrase_key(category) != phrase_key(kind.name):
                others[self.features.setdefault(category_key(category), len(self.features))] = kind is None
        return (
            {*others, *(self.features[name] for kind in kinds for name in kind.line)},
            {*filter(others.get, others), *(self.features[kind.name] for kind in kinds)},
        )

    def _grown(self, old: csr_array, rows: Sequence[set[int]]) -> csr_array:
        columns, ends = [number for row in rows for number in sorted(row)], np.cumsum([0, *map(len, rows)])
        old = csr_array((old.data, old.indices, old.indptr), shape=(old.shape[0], len(self.features)))
        new = csr_array((np.ones(len(columns)), np.array(columns, dtype=int), ends), shape=(len(rows), old.shape[1]))
        return vstack([old, new], format="csr")
