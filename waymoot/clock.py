"""Local time, and the words for it."""

import math
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo

from tzfpy import get_tz

from ontology.vocabulary import Daytime, Season

DAYTIME_OF_HOUR = (
    [Daytime.NIGHT] * 5
    + [Daytime.MORNING] * 6
    + [Daytime.NOON] * 3
    + [Daytime.AFTERNOON] * 4
    + [Daytime.EVENING] * 4
    + [Daytime.NIGHT] * 2
)
SEASON_OF_QUARTER = [Season.WINTER, Season.SPRING, Season.SUMMER, Season.AUTUMN]


def zone_at(lat: float | None, lon: float | None) -> tzinfo:
    """UTC where there is no position."""
    if lat is None or lon is None or math.isnan(lat):
        return UTC
    return ZoneInfo(get_tz(lon, lat) or "UTC")


def in_zone(moment: datetime, zone: tzinfo) -> datetime:
    """A time without an offset is taken as local time there."""
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)


def season_of(month: int, southern: bool) -> Season:
    """Meteorological seasons: in the north, winter is December to February."""
    return SEASON_OF_QUARTER[(month + 6 * southern) % 12 // 3]
