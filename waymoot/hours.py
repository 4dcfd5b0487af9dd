"""Opening hours in OpenStreetMap syntax, each on its place's own clock. What is not known never closes a place."""

import re
from collections.abc import Iterable
from datetime import datetime, time, timedelta
from functools import cache, lru_cache
from importlib.resources import files
from itertools import takewhile
from zoneinfo import ZoneInfo

import numpy as np
from opening_hours import OpeningHours, State, UnknownCountryError, validate  # type: ignore[attr-defined]

from ontology.fields import Position
from waymoot.arrays import Mask
from waymoot.clock import in_zone, zone_at

HORIZON = timedelta(days=31)
"""A place that stays open for longer has no closing time worth telling."""
REMEMBERED = 2**16
"""Timetables outlive their catalogue, since a write to one place makes a new one."""
OPEN_END = re.compile(r"(-(\d+:\d\d|[a-z]+))?\s*\+(?=\s*($|[,;|a-z\"]))", re.IGNORECASE)
LATEST_END = time(6)
"""Hours such as `18:00+` may last until this time the next morning."""
BY_THE_SUN = re.compile(r"sunrise|sunset|dawn|dusk", re.IGNORECASE)
ANTARCTIC = -65
"""South of here, the library takes polar day for polar night."""
IN_SCHOOL_HOLIDAYS = re.compile(r"\bSH\b(?!(,\s*PH)?\s+(off|closed))", re.IGNORECASE)
ONLY_CLOSURES = re.compile(r'(?!24/7)([^;:"]+ (off|closed)( "[^"]*")?(;|$))+', re.IGNORECASE)


@lru_cache(REMEMBERED)
def tidied(text: str) -> str | None:
    """The hours without the slips of a word processor or a list, or None if they cannot be read."""
    text = re.sub("[\N{EN DASH}\N{EM DASH}\N{MINUS SIGN}]", "-", text)
    text = re.sub(r"(?<=\d),?\s*\n\s*(?=\d+:)", ",", text)  # a line of times goes on with the rule above
    text = re.sub(r"\s*\n\s*(?=\d+:|off|closed)", " ", text)
    text = "; ".join(filter(None, (" ".join(rule.split()) for rule in re.split(r"[;\r\n]", text))))
    return text if validate(text) else None


class Timetable:
    """One expression in one time zone. Its times are those on the clock there, without an offset."""

    def __init__(self, text: str, zone: ZoneInfo | None, position: Position | None) -> None:
        self.zone = zone
        lenient = OPEN_END.sub(f"-{24 + LATEST_END.hour}:00", text)
        self.open_ended = lenient != text and validate(lenient)
        text = lenient if self.open_ended else text
        if ONLY_CLOSURES.fullmatch(text):  # `Mo off` tells nothing of Tuesday
            text = f"24/7 unknown; {text}"
        try:
            self.rules = OpeningHours(text, zone, _countries().get(str(zone)), position, auto_country=False)
        except UnknownCountryError:  # without a calendar, a public holiday is a day like any other
            self.rules = OpeningHours(text, zone, None, position, auto_country=False)

    def is_closed(self, clock: datetime) -> bool:
        try:
            return self.rules.is_closed(clock)
        except BaseException as error:
            _unless_a_panic(error)
            return False

    def closing_time(self, clock: datetime) -> datetime | None:
        """None unless it is open, and known to close."""
        try:
            spans = takewhile(lambda span: span[2] == State.OPEN, self.rules.intervals(clock, clock + HORIZON))
            end = max((end.replace(tzinfo=None, fold=0) for _, end, _, _ in spans), default=clock)
        except BaseException as error:
            _unless_a_panic(error)
            return None
        return end if clock < end < clock + HORIZON and not (self.open_ended and end.time() == LATEST_END) else None


class Hours:
    """The timetables of a catalogue. Places that share one are judged together."""

    def __init__(self, places: Iterable[tuple[object, float, float]]) -> None:
        """For each place: its hours, its latitude and its longitude."""
        numbers: dict[Timetable | None, int] = {None: 0}
        self._of = np.array([numbers.setdefault(_timetable(*place), len(numbers)) for place in places], dtype=int)
        self._timetables = list(numbers)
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


def _unless_a_panic(error: BaseException) -> None:
    """The library panics on some days at hours such as `(sunset+05:00)-26:00`, with a class that it does not export."""
    if type(error).__name__ != "PanicException":
        raise error


def _on_the_clock(moment: datetime, zone: ZoneInfo | None) -> datetime:
    return (in_zone(moment, zone) if zone else moment).replace(tzinfo=None, fold=0)


_shared = lru_cache(REMEMBERED)(Timetable)


def _timetable(text: object, lat: float, lon: float) -> Timetable | None:
    """None for hours that are absent or unreadable, or that go by school holidays or by a sun that is not known."""
    if not (isinstance(text, str) and (hours := tidied(text))) or IN_SCHOOL_HOLIDAYS.search(hours):
        return None
    zone = found if isinstance(found := zone_at(lat, lon), ZoneInfo) else None
    if BY_THE_SUN.search(hours):
        return _shared(hours, zone, (round(lat, 1), round(lon, 1))) if lat > ANTARCTIC else None
    return _shared(hours, zone, None)


@cache
def _countries() -> dict[str, str]:
    """By time zone. The library's own map of borders would cost each agent 110 MB."""
    lines = (files("tzdata.zoneinfo") / "zone.tab").read_text(encoding="utf-8").splitlines()
    return {cells[2]: cells[0] for line in lines if not line.startswith("#") and (cells := line.split("\t"))}
