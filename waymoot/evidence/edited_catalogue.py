"""The catalogue after writes: its base, with a few places added, edited or removed."""

from collections.abc import Iterable, Mapping
from datetime import tzinfo
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from waymoot.arrays import Floats, Indices, Mask, padded
from waymoot.evidence import fame
from waymoot.evidence.catalogue import Catalogue, axes_of, with_zones
from waymoot.evidence.categories import Categories
from waymoot.evidence.place_kinds import PlaceKinds
from waymoot.tables.frames import STORED_COLUMNS, Row, frame
from waymoot.world.hours import Hours

COLUMNS = STORED_COLUMNS["places"]
ATTRIBUTES = list(COLUMNS).index("attributes")


class EditedCatalogue(Catalogue):
    """Each array is the base's own unless an edit changes it, and nothing is worked out for the other places."""

    def __init__(self, before: Catalogue, edits: Mapping[str, Row | None], mentioned: Iterable[str]) -> None:
        """`edits` has each place's row, or None if it is not listed. `mentioned` may name places that are new."""
        self._base = base = before.base
        self.numbering = before.numbering.added([*(id_ for id_, row in edits.items() if row), *mentioned])
        new_ids = self.numbering.ids[len(before) :].tolist()
        self.ids = before.ids + new_ids if new_ids else before.ids
        rows = {self.numbering.get(id_): row for id_, row in (dict.fromkeys(new_ids) | dict(edits)).items()}
        self._rows: dict[int, Row | None] = dict(before._rows) if isinstance(before, EditedCatalogue) else {}
        self._rows |= {place: row for place, row in rows.items() if place is not None}
        self.changed = np.fromiter(self._rows, int)

        self.listed = self._with(base.listed, [row is not None for row in self._rows.values()])
        self.lat, self.lon = self._with(base.lat, self._cells("lat")), self._with(base.lon, self._cells("lon"))
        self.private = self._with(base.private, [owner is not None for owner in self._cells("private_to")])
        self.hidden = self._with(base.hidden, list(map(bool, self._cells("hidden"))))
        written = {place: row[ATTRIBUTES] if row else None for place, row in rows.items() if place is not None}
        self.attributes = before.attributes.replaced(written, len(self))
        self.names = base.names + [None] * (len(self) - len(base))
        for place, name in zip(self._rows, self._cells("name"), strict=True):
            self.names[place] = name
        self.owners = self._owners()

    @property
    def base(self) -> Catalogue:
        return self._base

    def row(self, place: int) -> dict[str, Any]:
        if place not in self._rows:
            return self.base.row(place)
        return {name: cell for name, cell in zip(COLUMNS, self._stored(place), strict=True) if name != "attributes"}

    @cached_property
    def table(self) -> pd.DataFrame:  # type: ignore[override]
        edited = frame("places", list(map(self._stored, self._rows))).drop(columns="attributes")
        rows = np.arange(len(self))
        rows[self.changed] = len(self.base) + np.arange(len(self.changed))
        return pd.concat([self.base.table, edited]).iloc[rows].reset_index(drop=True)

    @cached_property
    def axes(self) -> Floats:
        if not self._has_moved:
            return self.base.axes
        axes = np.pad(self.base.axes, [(0, 0), (0, len(self) - len(self.base))])
        axes[:, self.changed] = axes_of(self.lat[self.changed], self.lon[self.changed])
        return axes

    @cached_property
    def located(self) -> Mask:
        return self._with(self.base.located, ~np.isnan(self.lat[self.changed]))

    @cached_property
    def time_zones(self) -> tuple[list[tzinfo], Indices]:
        zones, numbers = with_zones(self.base.time_zones[0], self.lat[self.changed], self.lon[self.changed])
        return zones, self._with(self.base.time_zones[1], numbers)

    @cached_property
    def hours(self) -> Hours:
        if not (self._has_moved or self._differs("opening_hours")):
            return self.base.hours
        lat, lon = self.lat[self.changed].tolist(), self.lon[self.changed].tolist()
        return self.base.hours.replaced(
            self.changed, zip(self._cells("opening_hours"), lat, lon, strict=True), len(self)
        )

    @cached_property
    def outdoor(self) -> Floats:
        kinds, stated = self.place_kinds, np.array(self._cells("outdoor"), dtype=float)
        by_kind = kinds.outdoor[kinds.profile[self.changed]]
        return self._with(self.base.outdoor, np.where(np.isnan(stated), by_kind, stated))

    @cached_property
    def place_kinds(self) -> PlaceKinds:
        if not self._differs("categories"):
            return self.base.place_kinds
        return self.base.place_kinds.replaced(self.changed, self._cells("categories"), len(self))

    @cached_property
    def fame(self) -> Floats:
        before, base = self.base.columns["prominence"], self.base
        prominence = self._with(before, self._cells("prominence"))
        is_same = prominence is before and self.fame_of_tags is base.fame_of_tags and self.private is base.private
        return base.fame if is_same else fame.fame(prominence, self.fame_of_tags, self.private)

    @cached_property
    def fame_of_tags(self) -> Floats:
        changed = fame.of_tags(enumerate(self._cells("attributes")), len(self.changed))
        return self._with(self.base.fame_of_tags, changed)

    @cached_property
    def categories(self) -> Categories:
        if not self._differs("categories"):
            return self.base.categories
        return self.base.categories.replaced(self.changed, self._cells("categories"), len(self))

    @property
    def _has_moved(self) -> bool:
        return self.lat is not self.base.lat or self.lon is not self.base.lon

    def _stored(self, place: int) -> Row:
        """A place that is not listed has only its id."""
        return self._rows[place] or (self.ids[place], *[None] * (len(COLUMNS) - 2), 0)

    def _cells(self, column: str) -> list[Any]:
        number = list(COLUMNS).index(column)
        return [row and row[number] for row in self._rows.values()]

    def _differs(self, column: str) -> bool:
        """Whether a place is new, or has another text in this column than in the base."""
        if len(self) > len(self.base):
            return True
        old = self.base.columns[column][self.changed]
        return [cell if isinstance(cell, str) else None for cell in old] != self._cells(column)

    def _with(self, values: NDArray[Any], changed: Any) -> NDArray[Any]:
        """An array of the base, with these values at the changed places."""
        changed = np.array(changed, dtype=values.dtype)
        if len(values) == len(self) and np.array_equal(values[self.changed], changed, equal_nan=True):
            return values
        values = padded(values, len(self))
        values[self.changed] = changed
        return values

    def _owners(self) -> Mapping[Any, Indices]:
        now = dict(zip(self._rows, self._cells("private_to"), strict=True))
        before = self.base.columns["private_to"][self.changed[self.changed < len(self.base)]]
        owners = dict(self.base.owners)
        for owner in {owner for owner in (*before, *now.values()) if isinstance(owner, str)}:
            kept = [place for place in owners.get(owner, ()) if place not in now]
            owners[owner] = np.array(kept + [place for place in now if now[place] == owner], dtype=int)
        return owners


def compacted(places: Catalogue, mentioned: Mask) -> tuple[Catalogue, Indices]:
    """A catalogue of the places that are listed or mentioned, in the order of their ids, and each one's old index.

    What took Python code for each place is carried over, and the rest that was in use is worked out again.
    """
    numbering, old = places.numbering.compacted(places.listed | mentioned)
    if numbering is places.numbering and places.base is places:
        return places, old
    table = places.table.iloc[old].reset_index(drop=True)
    new = Catalogue(numbering, table, places.listed[old], places.attributes.of_places(old))
    in_use = vars(places.base).keys()
    if "hours" in in_use:
        new.hours = places.hours.of_places(old)
    if "time_zones" in in_use:
        new.time_zones = places.time_zones[0], places.time_zones[1][old]
    if "fame_of_tags" in in_use:
        new.fame_of_tags = places.fame_of_tags[old]
    for name in in_use & {"axes", "grid", "outdoor", "categories", "place_kinds", "fame", "columns"}:
        getattr(new, name)
    return new, old
