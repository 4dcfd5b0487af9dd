"""Local time, and the words for it."""

import math
from datetime import UTC, datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo

from tzfpy import get_tz

from ontology.vocabulary import Daytime, Season, Weekday

DAYTIME_OF_HOUR = (
    [Daytime.NIGHT] * 5
    + [Daytime.MORNING] * 6
    + [Daytime.NOON] * 3
    + [Daytime.AFTERNOON] * 4
    + [Daytime.EVENING] * 4
    + [Daytime.NIGHT] * 2
)
WEEKDAYS = list(Weekday)
SEASON_OF_QUARTER = [Season.WINTER, Season.SPRING, Season.SUMMER, Season.AUTUMN]


def zone_at(lat: float | None, lon: float | None) -> tzinfo:
    """The time zone at a position; UTC where there is none."""
    if lat is None or lon is None or math.isnan(lat):
        return UTC
    return ZoneInfo(get_tz(lon, lat) or "UTC")


def in_zone(moment: datetime, zone: tzinfo) -> datetime:
    """A moment as local time in a zone. One without an offset is taken to be local time already.

    In an hour that daylight saving repeats, it is the first. In one that is skipped, 02:30 is 03:30.
    """
    return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC).astimezone(zone)


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def daytime_as_written(moment: datetime | None) -> str | None:
    """The time of day that a moment's own clock shows. None for a date alone, and for UTC, which is seldom local."""
    if moment is None or moment.time() == time() or moment.utcoffset() == timedelta():
        return None
    return DAYTIME_OF_HOUR[moment.hour].value


def season_of(month: int, southern: bool) -> Season:
    """Meteorological seasons: in the north, winter is December to February."""
    return SEASON_OF_QUARTER[(month + 6 * southern) % 12 // 3]
