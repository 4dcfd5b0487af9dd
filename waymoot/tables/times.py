"""Reading times as people write them. One that could mean two things is refused, never guessed."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta, timezone, tzinfo
from itertools import filterfalse

from dateutil import parser

from ontology.fields import checked_time

YEAR_LAST = re.compile(r"(?<![\d:])(\d{1,2})[./ -] ?(\d{1,2})[./ -] ?\d{4}(?!\d)")
UNIX = re.compile(r"(\d{9,10}(\.\d+)?)|(\d{12,13})")
COMPACT = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d[0-2]\d([0-5]\d)?")
USUAL = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:[\d:.+Z-]+")
DATE_WITH_OFFSET = re.compile(r"\d{4}-\d\d-\d\d ?[+-][\d:]+")
DOTTED_TIME = re.compile(r"(?<=\d[T ])\d\d?\.\d\d(\.\d\d)?(?![\d.])")
CLOCK = re.compile(r"\d:\d\d|\d[T ]\d\d?\.\d\d|\dT\d|\d ?[ap]\.?m\b", re.IGNORECASE)
OFFSET = re.compile(r"(\d ?Z|UTC|GMT)\b|[:T][\d.:]+ ?([AP]M ?)?[+-]\d", re.IGNORECASE)
ADVICE = "write it as 2026-07-04 18:30"


def has_no_offset(cell: str) -> bool:
    """Whether the cell has a time of day, but no offset from UTC."""
    return bool(CLOCK.search(cell)) and not OFFSET.search(cell)


def time_reader(column: Iterable[str], zone: tzinfo | None = None) -> Callable[[str], datetime]:
    """A reader for one column of times. Any date in it such as 25/04/2026 settles the order of day and month.

    `zone` applies to the times without an offset. It does not apply to a date alone, which stays the date at its place.
    """
    leading = [
        (int(match[1]), int(match[2])) for match in map(YEAR_LAST.search, filterfalse(USUAL.match, column)) if match
    ]
    day_first, month_first = any(a > 12 for a, _ in leading), any(b > 12 for _, b in leading)

    def read(cell: str) -> datetime:
        cell = cell.strip()
        if USUAL.fullmatch(cell):
            try:
                return checked_time(datetime.fromisoformat(cell))
            except ValueError:
                pass
        if COMPACT.fullmatch(cell):
            raise ValueError(f"could be Unix time, or a date without separators; {ADVICE}")
        if unix := UNIX.fullmatch(cell):
            return checked_time(datetime.fromtimestamp(float(cell) / (1000 if unix[3] else 1), UTC))
        moment = None
        if DATE_WITH_OFFSET.fullmatch(cell):
            raise ValueError(f"has an offset but no time; {ADVICE}+01:00")
        cell = DOTTED_TIME.sub(lambda match: match[0].replace(".", ":"), cell)
        with suppress(ValueError):
            moment = datetime.fromisoformat(cell)
        numeric = YEAR_LAST.search(cell)
        if numeric and day_first and month_first:
            raise ValueError(f"is in a column that puts now the day first and now the month; {ADVICE}")
        if numeric and not (day_first or month_first) and int(numeric[1]) != int(numeric[2]):
            raise ValueError(f"could have the day or the month first, and no other date settles it; {ADVICE}")
        return checked_time(moment or _spelled_out(cell, day_first=bool(numeric) and day_first))

    def read_in_zone(cell: str) -> datetime:
        moment = read(cell)
        is_date = moment.time() == time() and not CLOCK.search(cell)
        return moment if moment.tzinfo or is_date else moment.replace(tzinfo=zone)

    return read_in_zone if zone else read


def _spelled_out(cell: str, day_first: bool) -> datetime:
    """Parse a date such as `4 July 2026`.

    dateutil takes missing parts from a default, so parsing with two defaults shows whether any part was missing.
    """
    cell = re.sub(r"(GMT|UTC)\s*(?=[+-]\d)", "", cell)  # dateutil reads GMT+2 the POSIX way, as two hours behind
    defaults = datetime(2000, 1, 1), datetime(2004, 3, 3)
    try:
        one, other = (parser.parse(cell, default=day, dayfirst=day_first, tzinfos=_offset) for day in defaults)
    except (ValueError, OverflowError):
        raise ValueError(f"should be a date, with any time zone as an offset; {ADVICE}, or with +01:00") from None
    if one != other or str(one.year) not in cell:
        raise ValueError(f"should have a day, a month and a year of four digits; {ADVICE}")
    return one


def _offset(name: str | None, seconds: int | None) -> tzinfo | None:
    if name and seconds is None:
        raise ValueError("an abbreviation such as CST names several zones")
    return None if seconds is None else timezone(timedelta(seconds=seconds))
