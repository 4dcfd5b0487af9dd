"""The places that one request looks at."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waymoot.arrays import Floats, Indices
from waymoot.evidence.catalogue import Catalogue


class Area:
    """Some places of a catalogue, or all. An array "over the area" has an item, or slot, for each of them."""

    def __init__(self, catalogue: Catalogue, places: Indices | None = None) -> None:
        """The places are in ascending order."""
        self.catalogue = catalogue
        self.is_whole = places is None or len(places) == len(catalogue)
        self.chosen: Indices | slice = slice(None) if places is None or self.is_whole else places
        """An index for any array with an item for every place."""
        self._size = len(catalogue) if places is None else len(places)

    def __len__(self) -> int:
        return self._size

    def places(self, slots: Indices) -> Indices:
        return slots if isinstance(self.chosen, slice) else self.chosen[slots]

    def slots(self, places: Indices) -> Indices:
        """Each place's slot. All that lie outside share one more, after the last."""
        return places if self.is_whole else len(self) - self._from_end[places].astype(int)

    def pick(self, values: NDArray[Any]) -> NDArray[Any]:
        """An array over the area, from one with an item for every place."""
        return values[self.chosen]

    def sums(self, places: Indices, amounts: Floats | None = None) -> Floats:
        """Over the area: the sum of the amounts at each place, or how often it is named."""
        return np.bincount(self.slots(places), amounts, len(self) + 1)[:-1].astype(float, copy=False)

    @cached_property
    def axes(self) -> Floats:
        return self.catalogue.axes if isinstance(self.chosen, slice) else self.catalogue.axes.take(self.chosen, axis=1)

    @cached_property
    def _from_end(self) -> Indices:
        """Counted from the end, so that the places outside are zeros, which cost next to nothing."""
        from_end = np.zeros(len(self.catalogue), dtype=np.int32)
        from_end[self.chosen] = np.arange(len(self), 0, -1)
        return from_end
