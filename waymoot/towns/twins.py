"""Twins: two objects of a source that are one place, as a museum's point and its building are."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import product

from pydantic_core import from_json

from ontology.attributes import fitted
from ontology.fields import MAX_TEXT
from waymoot.kinds.table import kind_table
from waymoot.kinds.words import words_of
from waymoot.towns.extract import Extract, Listed
from waymoot.world.geo import EARTH_KM

SAME_SPOT_KM, OUTLINE_KM = 0.02, 0.05
"""How far apart two points can be twins, and how much farther than their outlines reach two others can."""
CELL_DEGREES = 0.02
MOST_COMPARED = 200
SIGHTS = {"sight", "nature", "entertainment", "sport"}
"""A place of one of these kinds is often mapped once more, as another of them."""


class Neighbourhoods:
    """Places by their names and by cells of about 2 km, so that a chain's branches need not all be compared."""

    def __init__(self, places: Iterable[Listed] = ()) -> None:
        self._cells: dict[tuple[str, int, int], list[Listed]] = defaultdict(list)
        for place in places:
            self.add(place)

    def add(self, place: Listed) -> None:
        self._cells[_cell(place)].append(place)

    def twins_of(self, place: Listed, points_km: float = SAME_SPOT_KM) -> Iterator[Listed]:
        """Those with its name, of a like kind, that lie within its outline or it within theirs."""
        name, row, column = _cell(place)
        for cell in product([name], (row, row - 1, row + 1), (column, column - 1, column + 1)):
            for other in self._cells.get(cell, [])[-MOST_COMPARED:]:
                reach = place.radius_km + other.radius_km
                if _apart_km(place, other) <= (reach + OUTLINE_KM if reach else points_km) and _are_alike(place, other):
                    yield other


def merge_twins(extract: Extract) -> None:
    """The twin that is open, and has the most attributes, takes in the others. It keeps its own where they differ."""
    by_id = {place.id: place for place in extract.places}
    names = Counter(_name(place) for place in by_id.values())
    seen, gone = Neighbourhoods(), set[str]()
    shared = (place for place in by_id.values() if names[_name(place)] > 1)
    for place in sorted(shared, key=lambda place: (place.hidden, -len(place.attributes or ""), place.id)):
        if twin := next(seen.twins_of(place), None):
            _take_in(twin, place)
            gone.add(place.id)
        else:
            seen.add(place)
    extract.places, extract.merged = [place for place in by_id.values() if place.id not in gone], len(gone)
    extract.other_ids |= gone


def _take_in(place: Listed, twin: Listed) -> None:
    place.aliases += (twin.id,)
    place.radius_km = max(place.radius_km, twin.radius_km)
    if twin.hidden == place.hidden:
        categories = ";".join(filter(None, [place.categories, twin.categories])).split(";")
        place.categories = ";".join(dict.fromkeys(categories))[:MAX_TEXT] or None
        place.opening_hours = place.opening_hours or twin.opening_hours
        place.attributes = fitted(from_json(twin.attributes or "{}") | from_json(place.attributes or "{}"))


def _name(place: Listed) -> str:
    return "".join(words_of(place.name)) or place.name


def _cell(place: Listed) -> tuple[str, int, int]:
    assert place.lat is not None and place.lon is not None
    return _name(place), int(place.lat // CELL_DEGREES), int(place.lon // CELL_DEGREES)


def _apart_km(one: Listed, other: Listed) -> float:
    """On a flat map, which serves for neighbours."""
    north, east = (one.lat or 0) - (other.lat or 0), (one.lon or 0) - (other.lon or 0)
    return EARTH_KM * math.radians(math.hypot(north, east * math.cos(math.radians(one.lat or 0))))


def _are_alike(one: Listed, other: Listed) -> bool:
    """A café that is named after its park is not that park."""
    these, those = ({"sight" if top in SIGHTS else top for top in top_kinds(each.categories)} for each in (one, other))
    return bool(these & those) or one.categories == other.categories or {*these, *those} == {"food", "nightlife"}


def top_kinds(categories: str | None) -> set[str]:
    return {kind.line[-1] for kind in kind_table().most_specific((categories or "").split(";"))}
