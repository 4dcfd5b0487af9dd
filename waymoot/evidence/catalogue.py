"""Every place that the store lists or mentions."""

import re
import unicodedata
import weakref
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import tzinfo
from functools import cache, cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from waymoot.arrays import Floats, Indices, Mask
from waymoot.world.clock import zone_at
from waymoot.world.geo import on_globe
from waymoot.world.hours import Hours


def category_key(category: str) -> str:
    """The form in which categories are compared: without letter case or accents, and with a space for - and _."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", category.casefold()))
    return re.sub(r"[\s_-]+", " ", plain).strip()


@dataclass(frozen=True)
class Alignment:
    """How the rows of a model, learned earlier, match the places of today."""

    places: Indices
    """For each row of a model, its place today; -1 if that is gone."""
    rows: Indices
    """For each place today, its row in the model; -1 if it is newer."""


class Catalogue:
    """The places, as arrays. A place's index is its position among the sorted ids, so ties by index are ties by id."""

    def __init__(self, listed: pd.DataFrame, mentioned: Iterable[str]) -> None:
        self.ids: list[str] = sorted({*listed["id"], *mentioned})
        self.index = {place: index for index, place in enumerate(self.ids)}
        self.table = listed.set_index("id").reindex(self.ids).reset_index()
        """The columns of `places.csv`, a row for each index."""
        self.listed: Mask = self.mask(listed["id"])
        self.names: list[str | None] = [name if isinstance(name, str) else None for name in self.table["name"]]
        self.lat: Floats = self.table["lat"].to_numpy(dtype=float)
        self.lon: Floats = self.table["lon"].to_numpy(dtype=float)
        self.private: Mask = self.table["private_to"].notna().to_numpy()
        self._owned = self.table.groupby("private_to").indices
        self._alignments: dict[int, Alignment] = {}

    def __len__(self) -> int:
        return len(self.ids)

    def find(self, ids: Iterable[str]) -> Indices:
        """The indices of those ids that are known."""
        return np.array([self.index[place] for place in ids if place in self.index], dtype=int)

    def align(self, ids: NDArray[np.str_]) -> Alignment:
        """Match the ids that a model was saved with to today's places. It is cached for as long as the array lives."""
        if id(ids) not in self._alignments:
            places = np.array([self.index.get(place, -1) for place in ids.tolist()], dtype=int)
            rows = np.full(len(self), -1)
            rows[places[places >= 0]] = np.flatnonzero(places >= 0)
            self._alignments[id(ids)] = Alignment(places, rows)
            weakref.finalize(ids, self._alignments.pop, id(ids))
        return self._alignments[id(ids)]

    def named(self, places: Indices) -> NDArray[np.str_]:
        """The ids of these places, as an array that a model can store."""
        return np.array([self.ids[place] for place in places], dtype=str)

    def mask(self, ids: Iterable[str]) -> Mask:
        mask = np.zeros(len(self), dtype=bool)
        mask[self.find(ids)] = True
        return mask

    def visible_to(self, user: str) -> Mask:
        """The public places, and the user's own private ones."""
        mask = ~self.private
        mask[self._owned.get(user, [])] = True
        return mask

    def in_categories(self, categories: Iterable[str]) -> Mask:
        """The places in any of these categories, however they are spelled."""
        mask = np.zeros(len(self), dtype=bool)
        for category in categories:
            mask[self._by_category.get(category_key(category), [])] = True
        return mask

    @cached_property
    def points(self) -> Floats:
        """Positions in three dimensions, for `geo.chord_km`.

        A place without one is at the earth's centre, far from all.
        """
        return np.nan_to_num(on_globe(self.lat, self.lon))

    @cached_property
    def axes(self) -> Floats:
        """`points` transposed, which is faster for computing the distance to all of them."""
        return np.ascontiguousarray(self.points.T)

    @cached_property
    def located(self) -> Mask:
        return ~np.isnan(self.lat)

    @cached_property
    def zones(self) -> list[tzinfo]:
        """The time zones that occur. A place without a position is in UTC."""
        return list(dict.fromkeys(self._zone_of))

    @cached_property
    def zone(self) -> Indices:
        """Which of `zones` each place is in."""
        numbers = {zone: number for number, zone in enumerate(self.zones)}
        return np.array([numbers[zone] for zone in self._zone_of], dtype=int)

    @cached_property
    def hours(self) -> Hours:
        return Hours(zip(self.table["opening_hours"].tolist(), self.lat.tolist(), self.lon.tolist(), strict=True))

    @cached_property
    def outdoor(self) -> Floats:
        """1 for an outdoor place, 0 for an indoor one, and NaN where it is not known."""
        return self.table["outdoor"].astype(float).to_numpy()

    @cached_property
    def categories(self) -> list[str]:
        """The categories in lower case, in the order of `category_keys`. A public place's spelling is preferred."""
        spellings: dict[str, str] = {}
        for categories in self.table["categories"].iloc[self.private.argsort(kind="stable")].dropna().unique():
            for category in categories.split(";"):
                spellings.setdefault(category_key(category), category.lower())
        return [spellings[key] for key in self.category_keys]

    @cached_property
    def category_keys(self) -> list[str]:
        return list(self._by_category)

    @cached_property
    def category_sizes(self) -> Indices:
        return np.array(list(map(len, self._by_category.values())), dtype=int)

    @cached_property
    def kinds(self) -> csr_array:
        """Places by `categories`. A place's row sums to 1, or to 0 if it has none."""
        members = list(self._by_category.values())
        places = np.array([place for group in members for place in group], dtype=int)
        columns = np.repeat(np.arange(len(members)), [len(group) for group in members])
        shares = 1 / np.bincount(places)[places]
        return csr_array((shares, (places, columns)), shape=(len(self), len(members)))

    @cached_property
    def _zone_of(self) -> list[tzinfo]:
        return list(map(zone_at, self.lat.tolist(), self.lon.tolist()))

    @cached_property
    def _by_category(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        keys = cache(lambda categories: set(map(category_key, categories.split(";"))))
        for index, categories in enumerate(self.table["categories"]):
            for key in keys(categories) if isinstance(categories, str) else ():
                places.setdefault(key, []).append(index)
        return dict(sorted(places.items()))
