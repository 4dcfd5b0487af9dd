"""Spans of time, such as `09:00-17:00`, `11am-2.30pm`, `18:00+` or `sunrise-sunset`, as minutes."""

import re
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from opening_hours import OpeningHours, State, validate

from ontology.fields import Position
from waymoot.world.hours.dates import MONTHS
from waymoot.world.hours.minutes import ALL_DAY, DAY, Minutes, between, surely

NOON = DAY // 2
LATEST_END = DAY + 6 * 60
"""Hours such as `18:00+` may last until 06:00 the next morning."""
ANTARCTIC = -65
"""South of here, the library takes polar day for polar night."""
SUN = re.compile("sunrise|sunset|dawn|dusk")
CLOCK = r"(?:\d{3,4}|\d\d?(?: ?[:.h] ?\d\d(?::00)?)?)(?!\d)(?: ?(?:[ap]\.?m\.?|hrs|h|uhr)(?![a-z]))?"
TIME = rf"(?:{CLOCK}|{SUN.pattern}|\((?:{SUN.pattern}) ?[+-] ?\d\d:\d\d\))"
OPEN_END = r"\+|- ?(?:late|close|closing|open end|\?)|-(?= ?(?:[,;]|$))"
SPAN = re.compile(rf"({TIME}) ?(?:-+ ?({TIME})(?:/\d\d(?::\d\d)?)?( ?\+)?|({OPEN_END}))")
ALWAYS = r"24(?: ?-?(?:hours?|hrs?|h)(?: a day| service)?(?: ?/ ?(?:24|7)h?)?| ?[/x] ?(?:24|7)h?)(?![a-z\d])"
PAST_NOON = re.compile(r"(?<![\d:.h])(1[3-9]|2[0-4])")
"""An hour that shows a text to use the 24-hour clock."""


class Clock(NamedTuple):
    """A time as it is written."""

    minute: int
    half: str
    """`a` for am, `p` for pm, or empty."""
    is_padded: bool
    is_bare: bool
    """Whether it is an hour without minutes."""

    def in_half(self, half: str) -> int:
        return self.minute % NOON + NOON * (half == "p") if half and self.minute < NOON + 60 else self.minute


def _clock(text: str) -> Clock:
    hour, minute, *_ = *re.findall(r"\d\d?(?=\d\d\b|\d\d\D|\D|$)", text), ""
    if int(minute or 0) > 59:
        raise ValueError(text)
    half = "a" if "a" in text else "p" if "p" in text else ""
    return Clock(60 * int(hour) + int(minute or 0), half, hour.startswith("0"), not minute)


@lru_cache(2**12)
def minutes_of(span: str, is_24_hour: bool) -> Minutes:
    """The minutes of a span. Raises ValueError if it is no valid time.

    `is_24_hour` says that the text around it uses the 24-hour clock.
    """
    if not (parts := SPAN.fullmatch(span)):
        return ALL_DAY
    start = _clock(parts[1])
    readings = _readings(start, _clock(parts[2]), is_24_hour) if parts[2] else [(start.in_half(start.half), LATEST_END)]
    if any(opens > DAY or closes > 2 * DAY for opens, closes in readings):
        raise ValueError(span)
    minutes = surely(between(*readings[0])).or_else(surely(between(*readings[-1])))
    if parts[3]:
        minutes |= Minutes(0, between(readings[0][0], max(LATEST_END, minutes.possible.bit_length() + 1)))
    return minutes.doubted() if parts[4] else minutes


def _readings(start: Clock, end: Clock, is_24_hour: bool) -> list[tuple[int, int]]:
    """The start and end that may be meant: one pair, or two."""
    opens, closes = start.in_half(start.half), end.in_half(end.half)
    if (opens, closes) == (0, DAY - 1):
        return [(0, DAY)]
    if end.half == "p" and closes == NOON <= opens:  # 6pm-12pm
        return [(opens, DAY)]
    if end.half == "p" and start.half == "a" and opens < 60:  # 12am-11pm
        return [(opens, closes), (opens + NOON, closes)] if opens + NOON < closes else [(opens, closes)]
    if end.half and not (start.half or start.is_padded):  # 1-5pm, 9-5pm, 8-2am
        later = start.in_half("p")
        is_later = later < closes if end.half == "p" else start.in_half("a") >= closes
        return [(later if is_later else start.in_half("a"), closes)]
    if end.half or end.is_padded or closes >= NOON + 60 or (is_24_hour and not start.half):
        return [(opens, closes)]
    if start.half:  # 9am-5, 6pm-11
        return [(opens, closes), (opens, opens + (closes - opens - 1) % NOON + 1)]
    if (start.is_bare or end.is_bare) and not (start.is_padded and opens < closes):
        raise ValueError("a bare hour may be before noon or after it")
    if closes <= opens < closes + NOON:  # 9:00-5:00
        return [(opens, closes), (opens, closes + NOON)]
    if opens < 7 * 60 and not start.is_padded:  # 2:00-6:00
        return [(opens, closes), (opens + NOON, closes + NOON)]
    return [(opens, closes)]


def solar(span: str) -> tuple[str, bool]:
    """Respell a span that depends on the sun for the library. Also returns whether its end is open."""
    parts = SPAN.fullmatch(span)
    assert parts
    start, end = (_spelled(each) for each in (parts[1], parts[2] or "30:00"))
    if not validate(spelled := f"{start}-{end}"):
        raise ValueError(span)
    return (f"{start}-30:00", True) if parts[3] or parts[4] else (spelled, False)


def _spelled(text: str) -> str:
    if SUN.search(text):
        return text.replace(" ", "")
    clock = _clock(text)
    return "{:02}:{:02}".format(*divmod(clock.in_half(clock.half), 60))


@lru_cache(2**12)
def solar_minutes(span: str, day: date, zone: ZoneInfo | None, position: Position | None) -> Minutes:
    """The minutes of such a span on that day. They are unknown if the sun's times cannot be computed."""
    unknown = Minutes(0, between(0, LATEST_END))
    if not position or position[0] <= ANTARCTIC:
        return unknown
    midnight = datetime.combine(day, time())
    hours = OpeningHours(f"{day.year} {MONTHS[day.month - 1].title()} {day.day} {span}", zone, None, position, False)
    try:
        spans = [each[:2] for each in hours.intervals(midnight, midnight + timedelta(2)) if each[2] == State.OPEN]
    except BaseException as error:  # it panics at hours such as `(sunset+05:00)-26:00`, with a class of no module
        if type(error).__name__ != "PanicException":
            raise
        return unknown
    ends = [[(end.replace(tzinfo=None) - midnight) // timedelta(minutes=1) for end in each] for each in spans]
    return surely(sum(between(start, end) for start, end in ends if start < end))
