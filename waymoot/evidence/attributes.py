"""The attributes of all places: most of them packed, and those that were edited lately as they are."""

from array import array
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from pydantic_core import from_json

from waymoot.arrays import Indices, Mask
from waymoot.evidence.packed import Packed, is_one_of

MOST_EDITS = 500
"""A compaction packs everything again once more places than this have other attributes than are packed."""


@dataclass(frozen=True, eq=False)
class Attributes:
    """Call it with a place for that place's attributes. To look through many places, use `having` or `texts`."""

    size: int
    """The number of places."""
    packed: Packed
    places: Indices
    """The place of each of the packed slots, or -1 if that is gone."""
    edits: Mapping[int, str | None] = field(default_factory=dict)

    @classmethod
    def of(cls, texts: Iterable[tuple[int, str]], size: int) -> "Attributes":
        """Pack some places' attributes, given in their stored form. They are never all in memory."""
        places = array("i")

        def noted() -> Iterator[str]:
            for place, text in texts:
                places.append(place)
                yield text

        packed = Packed(noted())
        return cls(size, packed, np.array(places))

    def __call__(self, place: int) -> dict[str, str]:
        return from_json(self.text(place) or "{}")

    def text(self, place: int) -> str | None:
        """A place's attributes in their stored form."""
        return self.edits[place] if place in self.edits else self._packed_text(place)

    def texts(self) -> Iterator[tuple[int, str]]:
        """Each place that has attributes, with their stored form, in no particular order."""
        for place, text in zip(map(int, self.places), self.packed, strict=True):
            if place >= 0 and place not in self.edits:
                yield place, text
        yield from ((place, text) for place, text in self.edits.items() if text)

    def of_all(self) -> Iterator[tuple[int, str | None]]:
        """`texts`, and then None for each other place."""
        is_bare = np.ones(self.size, dtype=bool)
        for place, text in self.texts():
            is_bare[place] = False
            yield place, text
        yield from ((place, None) for place in is_bare.nonzero()[0].tolist())

    def having(self, key: str, values: Iterable[str]) -> Mask:
        """For every place, whether the key has one of these values, in any letter case."""
        mask, folded = np.zeros(self.size + 1, dtype=bool), frozenset(map(str.casefold, values))
        mask[self.places[self.packed.matching(key, folded)]] = True
        for place, attributes in self._edited.items():
            mask[place] = key in attributes and is_one_of(folded, attributes[key])
        return mask[:-1]

    def replaced(self, texts: Mapping[int, str | None], size: int) -> "Attributes":
        """The attributes after some places were edited or added."""
        edits = {place: text for place, text in texts.items() if place in self.edits or text != self.text(place)}
        if not edits and size == self.size:
            return self
        edited = replace(self, size=size, edits={**self.edits, **edits})
        vars(edited)["_slots"] = self._slots
        return edited

    def of_places(self, places: Indices) -> "Attributes":
        """The attributes of these places, numbered in this order."""
        numbers = np.full(self.size + 1, -1, dtype=np.int32)
        numbers[places] = np.arange(len(places))
        edits = {int(numbers[place]): text for place, text in self.edits.items() if numbers[place] >= 0}
        moved = Attributes(len(places), self.packed, numbers[self.places], edits)
        return moved if len(edits) <= MOST_EDITS else Attributes.of(moved.texts(), len(places))

    def _packed_text(self, place: int) -> str | None:
        slot = int(self._slots[place]) if place < len(self._slots) else -1
        return self.packed[slot] if slot >= 0 else None

    @cached_property
    def _slots(self) -> Indices:
        """Each place's slot, or -1. It ends with the last place that has one."""
        slots = np.full(self.places.max(initial=-1) + 2, -1, dtype=np.int32)
        slots[self.places] = np.arange(len(self.places))
        return slots[:-1]

    @cached_property
    def _edited(self) -> dict[int, dict[str, str]]:
        return {place: self(place) for place in self.edits}
