"""Every place that the store lists or mentions."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pandas as pd

from waymoot.arrays import Floats, Indices, Mask


class Catalogue:
    """A place's index is its position among the ids sorted as text, so a tie by index is a tie by id."""

    def __init__(self, listed: pd.DataFrame, mentioned: Iterable[str]) -> None:
        self.ids: list[str] = sorted({*listed["id"], *mentioned})
        self.index = {place: index for index, place in enumerate(self.ids)}
        self.table = listed.set_index("id").reindex(self.ids).reset_index()
        """The columns of `places.csv`, a row for each index."""
        self.listed: Mask = self.mask(listed["id"])
        self.names: list[str | None] = [name if isinstance(name, str) else None for name in self.table["name"]]
        self.lat: Floats = self.table["lat"].to_numpy(dtype=float)
        self.lon: Floats = self.table["lon"].to_numpy(dtype=float)
        self._private: Mask = self.table["private_to"].notna().to_numpy()
        self._owned = self.table.groupby("private_to").indices

    def __len__(self) -> int:
        return len(self.ids)

    def find(self, ids: Iterable[str]) -> Indices:
        """The indices of those ids that are known."""
        return np.array([self.index[place] for place in ids if place in self.index], dtype=int)

    def mask(self, ids: Iterable[str]) -> Mask:
        mask = np.zeros(len(self), dtype=bool)
        mask[self.find(ids)] = True
        return mask

    def visible_to(self, user: str) -> Mask:
        """A private place exists for its owner alone."""
        mask = ~self._private
        mask[self._owned.get(user, [])] = True
        return mask

    def in_categories(self, categories: Iterable[str]) -> Mask:
        """The places in any of these categories, in any letter case."""
        mask = np.zeros(len(self), dtype=bool)
        for category in categories:
            mask[self._by_category.get(category.strip().casefold(), [])] = True
        return mask

    @cached_property
    def _by_category(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for index, categories in enumerate(self.table["categories"]):
            for category in categories.split(";") if isinstance(categories, str) else ():
                places.setdefault(category.casefold(), []).append(index)
        return places
