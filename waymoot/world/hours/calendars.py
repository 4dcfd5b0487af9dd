"""The public holidays at a position.

Its time zone tells the country, or the two that share the zone. `regions.csv` has a box around each region whose
holidays differ from its neighbours'. A day is surely a holiday only if it is one in every region whose box holds the
place.
"""

import csv
from collections import defaultdict
from datetime import date, timedelta
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple
from zoneinfo import ZoneInfo

import holidays

SHARED_ZONES = {"Asia/Bangkok": ("TH", "VN"), "Europe/Belgrade": ("RS", "XK"), "Europe/Simferopol": ("UA", "RU")}
PARTLY_OBSERVED = {"bank", "catholic", "de_facto", "government", "optional", "protestant"}
"""The `holidays` library's categories that only some towns or trades observe, such as the Assumption in Bavaria."""


class Region(NamedTuple):
    country: str
    subdivision: str | None
    """None for the holidays of the whole country."""


class Box(NamedTuple):
    south: float
    west: float
    north: float
    east: float


class Year(NamedTuple):
    """A region's holidays in one year: the certain ones, and all that are possible."""

    sure: frozenset[date]
    possible: frozenset[date]


Regions = tuple[Region, ...]


@lru_cache(2**12)
def regions_at(zone: ZoneInfo, lat: float, lon: float) -> Regions:
    """The regions in which the position may lie. There are none at sea."""
    boxes = {region: box for country in _countries().get(zone.key, ()) for region, box in _regions(country).items()}
    near = (r for r, box in boxes.items() if not box or (box.south <= lat <= box.north and box.west <= lon <= box.east))
    return tuple(near) or tuple(boxes)


@lru_cache(2**12)
def is_holiday(day: date, regions: Regions) -> bool | None:
    """Whether the day is a public holiday. None if the regions differ, or have no calendar."""
    years = [_year(region, day.year) for region in regions]
    if not (years and all(year.possible for year in years)):
        return None
    if all(day in year.sure for year in years):
        return True
    return None if any(day in year.possible for year in years) else False


@lru_cache(2**10)
def _year(region: Region, year: int) -> Year:
    """The region's holidays. An estimated date, which depends on sighting the moon, may be a day early or late."""
    calendar = holidays.country_holidays(*region, years=year, language="en_US")
    estimated = {day for day, name in calendar.items() if "estimated" in name}
    possible = {*calendar, *(day + timedelta(shift) for day in estimated for shift in (-1, 1))}
    if categories := PARTLY_OBSERVED.intersection(calendar.supported_categories):
        possible.update(holidays.country_holidays(*region, years=year, categories=categories))
    return Year(frozenset(calendar.keys() - estimated), frozenset(possible))


@cache
def _regions(country: str) -> dict[Region, Box | None]:
    """The country's regions, with their boxes. In a country without boxes, a place may lie in any subdivision."""
    try:
        known = [None, *holidays.country_holidays(country).subdivisions]
    except NotImplementedError:
        return {}
    boxed: dict[Region, Box | None] = {r: box for r, box in _boxes()[country].items() if r.subdivision in known}
    return boxed or dict.fromkeys(Region(country, subdivision) for subdivision in known)


@cache
def _boxes() -> dict[str, dict[Region, Box]]:
    boxes: dict[str, dict[Region, Box]] = defaultdict(dict)
    lines = (files(__package__) / "regions.csv").read_text(encoding="utf-8").splitlines()
    for country, subdivision, *edges in csv.reader(lines[1:]):
        boxes[country][Region(country, subdivision or None)] = Box(*map(float, edges))
    return boxes


@cache
def _countries() -> dict[str, tuple[str, ...]]:
    """The countries of each time zone. The map of borders in opening-hours-py would cost each agent 110 MB."""
    lines = (files("tzdata.zoneinfo") / "zone.tab").read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return {row[2]: SHARED_ZONES.get(row[2], (row[0],)) for row in rows}
