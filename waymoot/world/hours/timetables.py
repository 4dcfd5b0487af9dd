"""When each place of a catalogue is open, in its own local time."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from functools import cache, lru_cache, reduce
from itertools import product
from zoneinfo import ZoneInfo

import numpy as np

from ontology.fields import Position
from waymoot.arrays import Indices, Mask, padded
from waymoot.world.clock import in_zone, zone_at
from waymoot.world.hours.calendars import Regions, regions_at
from waymoot.world.hours.minutes import ALL_DAY, DAY, NEVER
from waymoot.world.hours.rules import EVERY_DAY, Day, Days, Rule, Scope, State, day_of
from waymoot.world.hours.syntax import CACHE_SIZE, rules_of
from waymoot.world.hours.times import solar_minutes

HORIZON = 31
"""How many days ahead to look for a closing time. A place that stays open for longer is given none."""
ONE_DAY = timedelta(1)
UNASKED = -1


class DayKinds:
    """Groups the days that a set of rules cannot tell apart, so that their hours are computed once.

    All timetables with the same date conditions share one, such as all that ask only for `PH`.
    """

    def __init__(self, dated: frozenset[Days], regions: Regions) -> None:
        self._dated, self.regions = list(dated), regions
        self.kind_of = lru_cache(2 * HORIZON)(self._kind_of)

    def _kind_of(self, day: date) -> Hashable:
        return day.weekday(), *(days.hold(each, self.regions) for days in self._dated for each in (day - ONE_DAY, day))


class Timetable:
    """One text of opening hours in one time zone. Its times are local there, without an offset."""

    def __init__(self, text: str, zone: ZoneInfo | None, regions: Regions, position: Position | None) -> None:
        """`regions` are needed only for holidays, and `position` only for the sun."""
        self.zone, self._position = zone, position
        self._rules = rules_of(text)
        self._otherwise = ALL_DAY.doubted() if _tells_only_exceptions(self._rules) else NEVER
        dated = frozenset(rule.days._replace(weekdays=EVERY_DAY) for rule in self._rules if rule.scope > Scope.WEEKLY)
        self._day_kinds = _day_kinds(dated, regions)
        self._is_plain = not (dated or any(rule.solar or rule.is_doubtful for rule in self._rules))
        self._known: dict[Hashable, Day] = {}
        today = date.today()
        for later in range(7):  # now, so that a request need only look its day up
            self._on(today + timedelta(later))

    def is_closed(self, day: date, minute: int) -> bool:
        opening, _, on_request = self._on(day)
        return not (opening.possible | on_request) >> minute & 1

    def is_open(self, day: date, minute: int) -> bool:
        return bool(self._on(day).opening.sure >> minute & 1)

    def closing_time(self, day: date, minute: int) -> datetime | None:
        """When it next closes. None unless it is surely open now, and surely closes then."""
        start = minute
        for later in range(HORIZON + 1):
            opening = self._on(day + timedelta(later)).opening
            rest = opening.sure >> start
            end = start + (~rest & rest + 1).bit_length() - 1  # the first minute that is not sure
            if end < DAY:
                is_told = minute < later * DAY + end < minute + HORIZON * DAY and not opening.possible >> end & 1
                return datetime.combine(day, time()) + timedelta(later, minutes=end) if is_told else None
            start = 0
        return None

    def _on(self, day: date) -> Day:
        """The day's hours from midnight to midnight. They are computed once for all days of one kind."""
        kind = day if self._position else self._day_kinds.kind_of(day)
        if not (known := self._known.get(kind)):
            if len(self._known) > 2 * HORIZON:
                self._known.clear()
            known = self._known[kind] = _between_midnights(self._starting(day - ONE_DAY), self._starting(day))
        return known

    def _starting(self, day: date) -> Day:
        """The hours that start on the day.

        They are sure only where all readings agree: as a holiday or not, and with the doubtful rules or without.
        """
        weekday = day.weekday()
        rules = [rule for rule in self._rules if weekday in rule.days.weekdays]
        if self._is_plain:
            return _day_of(tuple(rules), self._otherwise)
        held = [
            (self._with_solar_times(rule, day) if rule.solar else rule, holds)
            for rule in rules
            if (holds := rule.scope is Scope.WEEKLY or rule.days.hold(day, self._day_kinds.regions)) is not False
        ]
        readings = {
            tuple([rule for rule, holds in held if (holds or as_holiday) and (with_doubtful or not rule.is_doubtful)])
            for as_holiday, with_doubtful in product((False, True), repeat=2)
        }
        return reduce(Day.or_else, [_day_of(reading, self._otherwise) for reading in readings])

    def _with_solar_times(self, rule: Rule, day: date) -> Rule:
        times = rule.times or NEVER
        for span, is_open_ended in rule.solar:
            minutes = solar_minutes(span, day, self.zone, self._position)
            times |= minutes.doubted() if is_open_ended else minutes
        return replace(rule, times=times)


def _tells_only_exceptions(rules: tuple[Rule, ...]) -> bool:
    """Whether the rules leave ordinary days unknown, as `Mo off` and `Dec 24 10:00-14:00; Dec 25 off` do."""
    openings = [rule for rule in rules if rule.state is not State.CLOSED]
    return len(openings) < len(rules) and not any(rule.recurs for rule in openings)


@lru_cache(CACHE_SIZE)
def _between_midnights(last: Day, this: Day) -> Day:
    """Add the last day's hours past midnight to this day's. This day's rules do not cancel them; only a break does."""
    opening = (this.opening - last.breaks.after_midnight()) | (last.opening.after_midnight() - this.breaks)
    return Day(opening.before_midnight(), on_request=(this.on_request | last.on_request >> DAY) & ALL_DAY.possible)


class Hours:
    """The timetables of a catalogue. One that several places share is evaluated once."""

    def __init__(
        self, places: Iterable[tuple[object, float, float]], known: Iterable[Timetable | None] = (None,)
    ) -> None:
        """For each place: its hours, its latitude and its longitude. The `known` timetables keep their numbers."""
        numbers = {timetable: number for number, timetable in enumerate(known)}
        self._of = np.array([numbers.setdefault(_timetable(*place), len(numbers)) for place in places], dtype=int)
        self._timetables = list(numbers)
        self._is_told, count = np.array([timetable is not None for timetable in numbers], dtype=bool), len(numbers)
        self.any_told = bool(self._is_told.any())
        self._states = lru_cache(16)(lambda _minute, _has_clock: np.full(count, UNASKED, dtype=np.int8))

    def replaced(self, indices: Indices, places: Iterable[tuple[object, float, float]], count: int) -> "Hours":
        """The hours of `count` places, of which those at some indices are these."""
        new, of = Hours(places, self._timetables), padded(self._of, count)
        of[indices] = new._of
        new._of = of
        return new

    def of_places(self, indices: Indices) -> "Hours":
        """The hours of some places, in that order."""
        used, of = np.unique(self._of[indices], return_inverse=True)
        new = Hours((), [self._timetables[number] for number in used])
        new._of = of
        return new

    def closed(self, moment: datetime, has_clock: bool, places: Indices | slice = slice(None)) -> Mask:
        """Which of some places are surely closed at that moment. Only their timetables are evaluated, once a minute.

        `has_clock` says that the moment is the asker's local time, which then serves for places without a position.
        """
        moment, numbers = moment.replace(second=0, microsecond=0), self._of[places]
        states = self._states(
            moment.isoformat(), has_clock
        )  # by text, since datetimes with different offsets can be equal
        if len(unasked := numbers[states[numbers] == UNASKED]):
            clock, unasked = cache(lambda zone: _local_day_and_minute(moment, zone)), np.unique(unasked)
            timetables = map(self._timetables.__getitem__, unasked.tolist())
            states[unasked] = [bool(t and (t.zone or has_clock) and t.is_closed(*clock(t.zone))) for t in timetables]
        return states[numbers] == 1

    def are_told(self, places: Indices) -> Mask:
        """Which of some places have hours that can be read."""
        return self._is_told[self._of[places]]

    def surely_open(self, moment: datetime, has_clock: bool, places: Indices) -> Mask:
        """`is_open` for a few places."""
        _, first, which = np.unique(self._of[places], return_index=True, return_inverse=True)
        clock = cache(lambda zone: _local_day_and_minute(moment, zone))
        timetables = map(self._timetables.__getitem__, self._of[places[first]].tolist())
        states = [bool(t and (t.zone or has_clock) and t.is_open(*clock(t.zone))) for t in timetables]
        return np.array(states, dtype=bool)[which]

    def is_open(self, place: int, moment: datetime, has_clock: bool) -> bool | None:
        """True if the place is surely open at that moment, False if it is surely closed, and otherwise None."""
        timetable = self._timetables[self._of[place]]
        if not (timetable and (timetable.zone or has_clock)):
            return None
        if timetable.is_open(*_local_day_and_minute(moment, timetable.zone)):
            return True
        return False if self.closed(moment, has_clock, slice(place, place + 1))[0] else None

    def open_until(self, place: int, moment: datetime, has_clock: bool) -> datetime | None:
        """When the place closes, if it is surely open at that moment and its closing time is sure."""
        timetable = self._timetables[self._of[place]]
        if not (timetable and (timetable.zone or has_clock)):
            return None
        end = timetable.closing_time(*_local_day_and_minute(moment, timetable.zone))
        if not (end and timetable.zone):
            return end and end.replace(tzinfo=moment.tzinfo)
        first, second = (end.replace(tzinfo=timetable.zone, fold=fold) for fold in (0, 1))
        passed = first.timestamp() <= in_zone(moment, timetable.zone).timestamp()  # in an hour that is repeated
        return _first_existing(second if passed else first, timetable.zone)


def _local_day_and_minute(moment: datetime, zone: ZoneInfo | None) -> tuple[date, int]:
    """The date and the minute of the day in that zone."""
    clock = in_zone(moment, zone) if zone else moment
    return clock.date(), 60 * clock.hour + clock.minute


def _first_existing(moment: datetime, zone: ZoneInfo) -> datetime:
    """The moment itself or, if daylight saving skips it, the moment when the clock jumps."""
    while (shown := in_zone(moment, zone)).time() != moment.time():
        moment += timedelta(minutes=1)
    return shown


_day_kinds = lru_cache(CACHE_SIZE)(DayKinds)
_day_of = lru_cache(CACHE_SIZE)(day_of)
_shared = lru_cache(CACHE_SIZE)(Timetable)


def _timetable(text: object, lat: float, lon: float) -> Timetable | None:
    """A place's timetable, or None if its hours are absent or unreadable.

    Places in one zone share it, unless holidays or the sun make it depend on the position.
    """
    if not (isinstance(text, str) and (rules := rules_of(text))):
        return None
    if not isinstance(zone := zone_at(lat, lon), ZoneInfo):
        return _shared(text, None, (), None)
    has_holidays = any(rule.days.after_holiday is not None for rule in rules)
    regions = regions_at(zone, round(lat, 2), round(lon, 2)) if has_holidays else ()
    return _shared(text, zone, regions, (round(lat, 1), round(lon, 1)) if any(rule.solar for rule in rules) else None)
