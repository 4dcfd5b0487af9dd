"""The indices of users, or of places."""

import weakref
from bisect import bisect_left
from collections import ChainMap
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass
from itertools import repeat
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from waymoot.arrays import Floats, Indices, Mask


@dataclass(frozen=True)
class Alignment:
    """How the rows of a model, learned earlier, match the places of today."""

    places: Indices
    """For each row of a model, its place today; -1 if that is gone."""
    rows: Indices
    """For each place today, its row in the model; -1 if it is newer."""


class Numbering:
    """Ids, numbered in their order as text. Those that are `added` later come after them, so that no index shifts."""

    def __init__(self, ids: Iterable[str]) -> None:
        in_order = sorted(ids)
        self.ids: NDArray[np.object_] = np.array(in_order, dtype=object)
        self._sorted = dict(zip(in_order, range(len(in_order)), strict=True))
        self._added: dict[str, int] = {}
        self._added_order = np.zeros(0)
        self._base: Self | None = None
        self._alignments: dict[int, tuple[weakref.ref[Any], Alignment]] = {}

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def index(self) -> Mapping[str, int]:
        return ChainMap(self._sorted, self._added) if self._added else self._sorted

    def get(self, id_: str) -> int | None:
        return self._sorted.get(id_, self._added.get(id_))

    def numbers(self, ids: Iterable[str]) -> Indices:
        """The index of each id, or -1."""
        ids = list(ids)
        unless_sorted = map(self._added.get, ids, repeat(-1)) if self._added else repeat(-1)
        return np.fromiter(map(self._sorted.get, ids, unless_sorted), int, len(ids))

    def order(self, indices: Indices) -> Indices | Floats:
        """Keys that sort indices by their ids."""
        if not self._added:
            return indices
        later = indices - len(self._sorted)
        return np.where(later < 0, indices, self._added_order.take(later, mode="clip"))

    def added(self, ids: Iterable[str]) -> Self:
        """A numbering that has these ids too."""
        if not (new := sorted({id_ for id_ in ids if self.get(id_) is None})):
            return self
        grown = copy(self)
        grown.ids = np.append(self.ids, np.array(new, dtype=object))
        grown._added = self._added | dict(zip(new, range(len(self), len(grown)), strict=True))
        grown._base, grown._alignments = self if self._base is None else self._base, {}
        before = [bisect_left(grown._base.ids, id_) - 1 for id_ in new]
        among_added = grown.ids[len(self._sorted) :].argsort().argsort()
        grown._added_order = np.append(np.floor(self._added_order), before) + (among_added + 1) / (len(among_added) + 1)
        return grown

    def compacted(self, kept: Mask) -> tuple["Numbering", Indices]:
        """A numbering of just some of the ids, all in order, and each one's old index."""
        (old,) = kept.nonzero()
        if kept.all() and not self._added:
            return self, old
        old = old[self.order(old).argsort(kind="stable")]
        numbering = Numbering(self.ids[old].tolist())
        for reference, _ in list((self if self._base is None else self._base)._alignments.values()):
            if (ids := reference()) is not None:
                numbering.align(ids)
        return numbering, old

    def align(self, ids: NDArray[np.str_]) -> Alignment:
        """Match the ids that a model was saved with. It is cached for as long as their array lives."""
        reference, alignment = self._alignments.get(id(ids), (None, None))
        if alignment is None or reference is None or reference() is not ids:
            alive = {key: known for key, known in self._alignments.items() if known[0]() is not None}
            self._alignments = alive | {id(ids): (weakref.ref(ids), alignment := self._aligned(ids))}
        return alignment

    def _aligned(self, ids: NDArray[np.str_]) -> Alignment:
        if self._base is None:
            places, rows = self.numbers(ids.tolist()), np.full(len(self), -1)
            (found,) = (places >= 0).nonzero()
        else:  # only the rows that the base could not match
            known = self._base.align(ids)
            places, rows = known.places.copy(), np.append(known.rows, np.full(len(self._added), -1))
            (found,) = (places < 0).nonzero()
            places[found] = self.numbers(ids[found].tolist())
            found = found[places[found] >= 0]
        rows[places[found]] = found
        return Alignment(places, rows)
