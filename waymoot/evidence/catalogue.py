"""Every place that the store lists or mentions."""

import math
from collections.abc import Iterable, Mapping
from datetime import tzinfo
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from waymoot.arrays import Floats, Indices, Mask
from waymoot.evidence import fame
from waymoot.evidence.attributes import Attributes
from waymoot.evidence.categories import Categories
from waymoot.evidence.numbering import Alignment, Numbering
from waymoot.evidence.place_kinds import PlaceKinds
from waymoot.world import grid
from waymoot.world.clock import zone_at
from waymoot.world.geo import on_globe
from waymoot.world.hours import Hours


class Catalogue:
    """The places, as arrays with an item for each index. Break ties by `order`, since a new place comes last."""

    def __init__(self, numbering: Numbering, table: pd.DataFrame, listed: Mask, attributes: Attributes) -> None:
        self.numbering = numbering
        self.table = table
        """The columns of `places.csv` but for the attributes, a row for each index."""
        self.attributes = attributes
        self.listed = listed
        self.ids: list[str] = numbering.ids.tolist()
        self.names: list[str | None] = table["name"].astype(object).where(table["name"].notna(), None).tolist()
        self.lat: Floats = table["lat"].to_numpy(dtype=float)
        self.lon: Floats = table["lon"].to_numpy(dtype=float)
        self.private: Mask = table["private_to"].notna().to_numpy()
        self.hidden: Mask = table["hidden"].eq(True).to_numpy(dtype=bool)
        self.owners: Mapping[Any, Any] = table.groupby("private_to").indices
        """Each user's private places."""
        self.changed: Indices = np.zeros(0, dtype=int)
        """The places that were added, edited or removed since the `base`."""

    @classmethod
    def of(cls, listed: pd.DataFrame, mentioned: Iterable[str], attributes: Iterable[Any] = ()) -> "Catalogue":
        """If `listed` lacks the attributes, they come as pairs of an id and their text, a few at a time."""
        numbering = Numbering({*listed["id"], *mentioned})
        if "attributes" in listed:
            attributes, listed = listed[["id", "attributes"]].dropna().to_numpy(), listed.drop(columns="attributes")
        packed = Attributes.of(((numbering.index[id_], text) for id_, text in attributes), len(numbering))
        table = listed.set_index("id").reindex(numbering.ids.tolist()).reset_index()
        is_listed = np.zeros(len(numbering), dtype=bool)
        is_listed[numbering.numbers(listed["id"])] = True
        return cls(numbering, table, is_listed, packed)

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def base(self) -> "Catalogue":
        """The catalogue as it was last compacted, with its ids in order."""
        return self

    @property
    def index(self) -> Mapping[str, int]:
        return self.numbering.index

    def order(self, places: Indices) -> Indices | Floats:
        """Keys that sort places by their ids."""
        return self.numbering.order(places)

    def find(self, ids: Iterable[str]) -> Indices:
        """The indices of those ids that are known."""
        places = self.numbering.numbers(ids)
        return places[places >= 0]

    def align(self, ids: NDArray[np.str_]) -> Alignment:
        """Match the ids that a model was saved with to today's places."""
        return self.numbering.align(ids)

    def named(self, places: Indices) -> NDArray[np.str_]:
        """The ids of these places, as an array that a model can store."""
        return np.array([self.ids[place] for place in places], dtype=str)

    def row(self, place: int) -> dict[str, Any]:
        """One place's columns but for the attributes, as the store has them. An empty cell is None."""
        cells = {name: values[place : place + 1].tolist()[0] for name, values in self.columns.items()}
        return {name: None if isinstance(cell, float) and math.isnan(cell) else cell for name, cell in cells.items()}

    def mask(self, ids: Iterable[str]) -> Mask:
        mask = np.zeros(len(self), dtype=bool)
        mask[self.find(ids)] = True
        return mask

    def visible_to(self, user: str | None) -> Mask:
        """The public places, and the user's own private ones."""
        mask = ~self.private
        mask[self.owners.get(user, [])] = True
        return mask

    def is_visible(self, places: Indices, user: str | None) -> Mask:
        return self.visible_to(user)[places] if user in self.owners else ~self.private[places]

    def in_categories(self, categories: Iterable[str]) -> Mask:
        """The places in any of these categories, however they are spelled."""
        return self.categories.holding(categories)

    def in_box(self, south: float, west: float, north: float, east: float) -> Indices:
        """The places in a `grid.Box`, in the order of their indices."""
        near = self.around(box := (south, west, north, east))
        return near[grid.in_box(box, self.lat[near], self.lon[near])]

    def around(self, box: grid.Box) -> Indices:
        """The places in a box and a few others that have a position, in the order of their indices."""
        mask = np.zeros(len(self), dtype=bool)
        mask[self.base.grid.around(box)] = True
        mask[self.changed] = self.located[self.changed]
        return mask.nonzero()[0]

    @property
    def kinds(self) -> csr_array:
        """Places by categories: `Categories.matrix`."""
        return self.categories.matrix

    @property
    def points(self) -> Floats:
        """A row of x, y and z for each place, for `geo.chord_km`. One without a position is at the earth's centre."""
        return self.axes.T

    @cached_property
    def columns(self) -> dict[str, NDArray[Any]]:
        return {str(name): values.to_numpy() for name, values in self.table.items()}

    @cached_property
    def axes(self) -> Floats:
        return axes_of(self.lat, self.lon)

    @cached_property
    def located(self) -> Mask:
        return ~np.isnan(self.lat)

    @cached_property
    def unlocated(self) -> Indices:
        return (~self.located).nonzero()[0]

    @cached_property
    def grid(self) -> grid.Grid:
        return grid.Grid(self.lat, self.lon)

    @cached_property
    def time_zones(self) -> tuple[list[tzinfo], Indices]:
        """The time zones that occur, and which of them each place is in. One without a position is in UTC."""
        return with_zones([], self.lat, self.lon)

    @cached_property
    def hours(self) -> Hours:
        return Hours(zip(self.table["opening_hours"].tolist(), self.lat.tolist(), self.lon.tolist(), strict=True))

    @cached_property
    def outdoor(self) -> Floats:
        """1 for an outdoor place, 0 for an indoor one, and NaN where neither its column nor its kind tells."""
        stated = self.table["outdoor"].astype(float).to_numpy()
        return np.where(np.isnan(stated), self.place_kinds.outdoor.take(self.place_kinds.profile), stated)

    @cached_property
    def place_kinds(self) -> PlaceKinds:
        return PlaceKinds(self.table["categories"].tolist())

    @cached_property
    def fame(self) -> Floats:
        return fame.fame(self.table["prominence"].to_numpy(dtype=float), self.fame_of_tags, self.private)

    @cached_property
    def fame_of_tags(self) -> Floats:
        return fame.of_tags(self.attributes.texts(), len(self))

    @cached_property
    def categories(self) -> Categories:
        return Categories.of(self.table["categories"].tolist(), self.private)


def axes_of(lat: Floats, lon: Floats) -> Floats:
    return np.ascontiguousarray(np.nan_to_num(on_globe(lat, lon)).T)


def with_zones(zones: list[tzinfo], lat: Floats, lon: Floats) -> tuple[list[tzinfo], Indices]:
    """Some time zones followed by any others of these positions, and each position's number among them."""
    numbers = {zone: number for number, zone in enumerate(zones)}
    found = [numbers.setdefault(zone, len(numbers)) for zone in map(zone_at, lat.tolist(), lon.tolist())]
    return list(numbers), np.array(found, dtype=int)
