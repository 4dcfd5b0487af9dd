"""Which places are gone from a town's newer extract, and whether so many are that the file must be incomplete."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from ontology.errors import WaymootError
from waymoot.towns.extract import Extract, Listed
from waymoot.towns.twins import top_kinds
from waymoot.world.grid import Box, in_box

MOST_SHARE, ALWAYS_ALLOWED = 0.2, 20
"""Over this share of a town may not vanish at once, unless those are this few and less than half."""
SMALLEST_GROUP = 5
"""Nor may over half of the places of one top kind, or of one type of object, if that is this many."""
OVERLAP, EDGE, FEW = 0.1, 0.02, 3


class Origin(NamedTuple):
    place: Listed
    """As the source last had it, under its stored id."""
    extract: int
    """Shared by the places that first came in one file, or were last downloaded for one boundary."""


def vanished(extract: Extract, absent: list[Origin], present: Mapping[int, int], whole: bool) -> list[Listed]:
    """Those of a source's places that are absent from its extract, and are to be hidden.

    One that is still on the map as something else, such as a bank, always is. The others are only if the extract is
    `whole`. `present` counts the extract's places by the earlier extract that brought them.
    """
    absent = [each for each in absent if not each.place.hidden and (extract.everything or each.place.is_outing)]
    gone = {p.id: p for p, _ in absent if not extract.other_ids.isdisjoint((p.id, *p.aliases))}
    if whole:
        by_extract = defaultdict(list)
        for place, number in absent:
            by_extract[number].append(place)
        box = extract.box or _box_of(extract.places)
        for number, places in by_extract.items():
            if not extract.boundary:
                places = _in_area(places, present.get(number, 0), box, bool(extract.box))
            gone |= {place.id: place for place in places if extract.boundary in (None, number)}
        _check_is_complete(extract, list(gone.values()))
    return list(gone.values())


def _in_area(absent: list[Listed], present: int, box: Box, is_stated: bool) -> list[Listed]:
    """Those of one earlier extract's absent places that the new one should have had.

    None, if that was a neighbouring town whose corner lies in the box. A box that only fits the file's places may have
    shrunk as its outermost vanished, so a few beyond it count too.
    """
    is_inside = in_box(box, *np.array([(place.lat, place.lon) for place in absent]).T)
    inside, outside = int(is_inside.sum()), int((~is_inside).sum())
    if outside > inside + present and present < OVERLAP * (inside + present):
        return []
    is_edge = not is_stated and outside <= min(max(FEW, EDGE * present), present)
    return [place for place, within in zip(absent, is_inside, strict=True) if within or is_edge]


def _box_of(places: list[Listed]) -> Box:
    degrees = np.array([(place.lat, place.lon) for place in places])
    (south, west), (north, east) = degrees.min(axis=0), degrees.max(axis=0)
    return south, west, north, east


def _check_is_complete(extract: Extract, gone: list[Listed]) -> None:
    left, lost = _by_group(extract.places), _by_group(gone)
    share = len(gone) / (len(gone) + len(extract.places))
    what = [
        f"{n:,} of {n + left[group]:,} {group}" for group, n in lost.items() if n >= SMALLEST_GROUP and n > left[group]
    ]
    if len(gone) > 1 and share > MOST_SHARE and (len(gone) > ALWAYS_ALLOWED or share >= 0.5):
        what = [f"{len(gone):,} of the {len(gone) + len(extract.places):,} places in its area"]
    if what:
        raise WaymootError(
            f"{extract.name} lacks {what[0]}, so it looks filtered or cut off, and nothing was imported. "
            "Without --whole and --replace it updates its own places and hides no others"
        )


def _by_group(places: Iterable[Listed]) -> Counter[str]:
    """A cut-off file has lost its relations and ways, which come last. A filtered one has lost some kinds."""
    groups, cells = Counter[str](), Counter[str | None]()
    for place in places:
        cells[place.categories] += 1
        groups.update(f"{id_.partition('/')[0]}s" for id_ in (place.id, *place.aliases) if "/" in id_)
    for categories, count in cells.items():
        groups.update({f"places of the kind {top}": count for top in top_kinds(categories)})
    return groups
