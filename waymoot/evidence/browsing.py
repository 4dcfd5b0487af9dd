"""Searching places and users a page at a time, and choosing places for a map."""

import unicodedata
from bisect import bisect_right
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import numpy as np
import pandas as pd

from ontology.tables import USER_COLUMNS
from waymoot.arrays import Indices, Mask, best
from waymoot.evidence import Evidence
from waymoot.evidence.catalogue import Catalogue

GRID = 24


@dataclass(frozen=True)
class Box:
    """A range of latitudes and longitudes. To cross the date line, let west exceed east, or a longitude exceed 180."""

    south: float = -90
    west: float = -180
    north: float = 90
    east: float = 180

    @property
    def width(self) -> float:
        return self.east - self.west if self.east >= self.west else (self.east - self.west) % 360

    def holds(self, places: Catalogue) -> Mask:
        return (places.lat >= self.south) & (places.lat <= self.north) & ((places.lon - self.west) % 360 <= self.width)


def folded(text: str) -> str:
    """The text without letter case or accents."""
    return "".join(sign for sign in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(sign))


def places(evidence: Evidence, allowed: Mask, text: str, after: str | None, count: int) -> list[int]:
    """Up to `count` allowed places whose id, name or categories hold every word of the text, in order of id."""
    start = 0 if after is None else bisect_right(evidence.places.ids, after)
    candidates, words = (start + np.flatnonzero(allowed[start:])).tolist(), folded(text).split()
    texts = _texts(evidence.places) if words else []
    return list(islice((place for place in candidates if all(word in texts[place] for word in words)), count))


def users(evidence: Evidence, text: str, after: str | None, count: int) -> list[str]:
    """Up to `count` user ids that contain the text, in order."""
    named = evidence.users[evidence.derive(named_users)]
    later = named if after is None else named[named.searchsorted(after, side="right") :]
    return list(islice((user for user in later if text.casefold() in user.casefold()), count))


def named_users(evidence: Evidence) -> Mask:
    """The users whom a row names. The evidence also keeps a user whose last row was removed, until it is reloaded."""
    named = np.zeros(len(evidence.users), dtype=bool)
    for table, columns in USER_COLUMNS.items():
        named[evidence.rows[table][columns].to_numpy(dtype=int)] = True
    return named


def spread_over_map(evidence: Evidence, allowed: Mask, count: int) -> Indices:
    """Up to `count` places that cover a map: the most visited of each grid cell, then the second of each, and so on."""
    inside = np.flatnonzero(allowed)
    if len(inside) <= count:
        return inside
    inside = inside[best(inside, evidence.visitors[inside].astype(float), len(inside))]
    lat, lon = (degrees[inside] for degrees in (evidence.places.lat, evidence.places.lon))
    row, column = ((GRID * (axis - axis.min()) / (np.ptp(axis) + 1e-9)).astype(int) for axis in (lat, lon))
    turn = pd.Series(row).groupby(row * (GRID + 1) + column).cumcount().to_numpy()
    return inside[np.argsort(turn, kind="stable")[:count]]


@lru_cache(1)
def _texts(places: Catalogue) -> list[str]:
    columns = places.table[["id", "name", "categories"]].fillna("").to_numpy()
    return [folded(" ".join(cells)) for cells in columns]
