"""Opening hours in OpenStreetMap syntax, each on its place's own clock. What is not known never closes a place."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta, tzinfo
from functools import cache, lru_cache
from importlib.resources import files
from itertools import takewhile
from zoneinfo import ZoneInfo

import numpy as np
from opening_hours import OpeningHours, State, UnknownCountryError, validate  # type: ignore[attr-defined]

from ontology.fields import Position
from waymoot.arrays import Mask
from waymoot.clock import in_zone

HORIZON = timedelta(days=31)
"""A place that stays open for longer has no closing time worth telling."""
OPEN_END = timedelta(hours=6)
"""How long a place may stay open past hours such as `18:00-22:00+`."""
MINUTE = timedelta(minutes=1)
BY_THE_SUN = re.compile(r"sunrise|sunset|dawn|dusk", re.IGNORECASE)
IN_SCHOOL_HOLIDAYS = re.compile(r"\bSH\b(?!\s+(off|closed))", re.IGNORECASE)


@lru_cache(1024)
def tidied(text: str) -> str | None:
    """The hours without the slips of a word processor or a list, or None if they cannot be read."""
    text = re.sub("[\N{EN DASH}\N{EM DASH}\N{MINUS SIGN}]", "-", text)
    text = "; ".join(filter(None, (" ".join(rule.split()) for rule in re.split(r"[;\r\n]", text))))
    return text if validate(text) else None


class Timetable:
    """One expression in one time zone. Its times are those on the clock there, without an offset."""

    def __init__(self, text: str, zone: ZoneInfo | None, position: Position | None) -> None:
        self.zone = zone
        self.open_ended = bool(re.search(r":\d\d\s*\+", text))
        self.rules = OpeningHours(text, zone, coords=position, auto_country=False)
        with suppress(UnknownCountryError, KeyError):  # without a calendar, a public holiday is a day like any other
            self.rules = OpeningHours(text, zone, _countries()[str(zone)], position)

    def is_closed(self, time: datetime) -> bool:
        if not self.open_ended:
            return self.rules.is_closed(time)
        return all(state == State.CLOSED for _, _, state, _ in self.rules.intervals(time - OPEN_END, time + MINUTE))

    def closing_time(self, time: datetime) -> datetime | None:
        """None unless it is open, and known to close."""
        spans = takewhile(lambda span: span[2] == State.OPEN, self.rules.intervals(time, time + HORIZON))
        end = max((end.replace(tzinfo=None, fold=0) for _, end, _, _ in spans), default=time)
        return end if time < end < time + HORIZON and not self.open_ended else None


class Hours:
    """The timetables of a catalogue. Places that share one are judged together."""

    def __init__(self, places: Iterable[tuple[object, tzinfo, float, float]]) -> None:
        """For each place: its hours, its time zone, its latitude and its longitude."""
        numbers: dict[tuple[str, ZoneInfo | None, Position | None] | None, int] = {None: 0}
        self._of = np.array([numbers.setdefault(_key(*place), len(numbers)) for place in places], dtype=int)
        self._timetables = [key and Timetable(*key) for key in numbers]
        self._closed = lru_cache(16)(self._closed_at)

    def closed(self, moment: datetime, has_clock: bool) -> Mask:
        """`has_clock` says that the moment is local to the asker, and so serves for places without a position."""
        return self._closed(moment.replace(second=0, microsecond=0).isoformat(), has_clock)[self._of]

    def open_until(self, place: int, moment: datetime, has_clock: bool) -> datetime | None:
        timetable = self._timetables[self._of[place]]
        if not (timetable and (timetable.zone or has_clock)):
            return None
        end = timetable.closing_time(_on_the_clock(moment, timetable.zone))
        if not (end and timetable.zone):
            return end and end.replace(tzinfo=moment.tzinfo)
        first, second = (end.replace(tzinfo=timetable.zone, fold=fold) for fold in (0, 1))
        passed = first.timestamp() <= in_zone(moment, timetable.zone).timestamp()  # in an hour that is repeated
        return in_zone(second if passed else first, timetable.zone)

    def _closed_at(self, minute: str, has_clock: bool) -> Mask:
        """The minute is text, since two datetimes that show different clocks can be equal."""
        clock = cache(lambda zone: _on_the_clock(datetime.fromisoformat(minute), zone))
        return np.array([bool(t and (t.zone or has_clock) and t.is_closed(clock(t.zone))) for t in self._timetables])


def _on_the_clock(moment: datetime, zone: ZoneInfo | None) -> datetime:
    return (in_zone(moment, zone) if zone else moment).replace(tzinfo=None, fold=0)


def _key(text: object, zone: tzinfo, lat: float, lon: float) -> tuple[str, ZoneInfo | None, Position | None] | None:
    """None for hours that are absent or unreadable, or that go by school holidays or by the sun of nowhere."""
    if not (isinstance(text, str) and (hours := tidied(text))) or IN_SCHOOL_HOLIDAYS.search(hours):
        return None
    located = zone if isinstance(zone, ZoneInfo) else None
    if BY_THE_SUN.search(hours):
        return (hours, located, (round(lat, 1), round(lon, 1))) if located else None
    return hours, located, None


@cache
def _countries() -> dict[str, str]:
    """By time zone. The library's own map of borders would cost each agent 110 MB."""
    lines = (files("tzdata.zoneinfo") / "zone.tab").read_text(encoding="utf-8").splitlines()
    return {cells[2]: cells[0] for line in lines if not line.startswith("#") and (cells := line.split("\t"))}
