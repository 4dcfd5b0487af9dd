"""One rule of opening hours, and how the rules that apply to a day combine into its hours."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from enum import Enum, IntEnum, auto
from typing import NamedTuple

from waymoot.world.hours.calendars import Regions, is_holiday
from waymoot.world.hours.dates import is_season, selects
from waymoot.world.hours.minutes import ALL_DAY, DAY, NEVER, Minutes

EVERY_DAY = frozenset(range(7))


class State(Enum):
    OPEN = auto()
    CLOSED = auto()
    UNKNOWN = auto()


class Join(Enum):
    """The separator between a rule and the one before."""

    REPLACES = ";"
    ADDS = ","
    FALLS_BACK = "||"


class Scope(IntEnum):
    """How general a rule's days are, the most general first."""

    WEEKLY = auto()
    SEASON = auto()
    SPECIAL_DAYS = auto()


class Days(NamedTuple):
    """The days that meet all of these conditions."""

    weekdays: frozenset[int] = EVERY_DAY
    dates: tuple[tuple[str, ...], ...] = ()
    """Of each group of selectors, one must select the day."""
    after_holiday: int | None = None
    """How many days after a public holiday: 0 for the holiday itself."""

    def hold(self, day: date, regions: Regions) -> bool | None:
        """Whether the day meets the conditions other than its weekday. None if that depends on an uncertain holiday."""
        if not all(any(selects(selector, day) for selector in group) for group in self.dates):
            return False
        return self.after_holiday is None or is_holiday(day - timedelta(self.after_holiday), regions)

    @property
    def scope(self) -> Scope:
        if self.after_holiday is not None or any(not any(map(is_season, group)) for group in self.dates):
            return Scope.SPECIAL_DAYS
        return Scope.SEASON if self.dates else Scope.WEEKLY


@dataclass(frozen=True, slots=True, eq=False)
class Rule:
    days: Days
    scope: Scope
    state: State
    join: Join
    times: Minutes | None
    """None if the rule states no times."""
    solar: tuple[tuple[str, bool], ...] = ()
    """Further spans that depend on the sun, each with whether its end is open."""
    is_doubtful: bool = False
    """Whether it may not be meant for these days. They are then read both with it and without."""

    @property
    def closes_the_day(self) -> bool:
        return self.state is State.CLOSED and self.times in (None, ALL_DAY)

    @property
    def recurs(self) -> bool:
        """Whether its days repeat by the week, as `Mo`, `Jul Mo` and `Mo[1]` do."""
        return self.scope is not Scope.SPECIAL_DAYS or any("[" in each for group in self.days.dates for each in group)

    def is_exception_to(self, later: "Rule") -> bool:
        """Whether it is narrower than the later rule, which is then unlikely to be meant to replace it."""
        if self.scope is Scope.SPECIAL_DAYS or later.scope is not Scope.WEEKLY:
            return self.scope is Scope.SPECIAL_DAYS and later.scope is not Scope.SPECIAL_DAYS
        if self.scope is Scope.SEASON:
            return self.closes_the_day or self.days.weekdays <= later.days.weekdays
        return self.days.weekdays < later.days.weekdays


class Day(NamedTuple):
    """The hours that start on one day. They may run past its midnight."""

    opening: Minutes
    breaks: Minutes = NEVER
    """Closures for part of the day, which also cut into the hours of the days beside it."""
    on_request: int = 0
    """The minutes in which a fallback such as `|| "by appointment"` may open the place."""

    def or_else(self, other: "Day") -> "Day":
        opening, breaks = self.opening.or_else(other.opening), self.breaks.or_else(other.breaks)
        return Day(opening, breaks, self.on_request | other.on_request)


def day_of(rules: Iterable[Rule], otherwise: Minutes) -> Day:
    """Apply a day's rules in order. `otherwise` is the hours of a day that none of them sets."""
    opening, breaks, on_request = otherwise, NEVER, 0
    last = None
    for rule in rules:
        times = rule.times or ALL_DAY
        times = times.doubted() if rule.state is State.UNKNOWN else times
        if rule.join is Join.FALLS_BACK and rule.state is State.UNKNOWN:
            on_request |= times.possible
        elif rule.join is Join.FALLS_BACK and last:
            continue
        elif rule.closes_the_day:
            opening, last = NEVER, rule
        elif rule.state is State.CLOSED:
            opening, breaks = opening - times, breaks | times
        elif last is None:
            opening, last = times - breaks.doubted(), rule
        elif not (last.closes_the_day and last.scope is not Scope.SEASON and last.is_exception_to(rule)):
            opening, last = _combined(opening, last, times, rule), rule
    return Day(opening, breaks, on_request)


def _combined(hours: Minutes, last: Rule, times: Minutes, rule: Rule) -> Minutes:
    """The hours of a day after a second rule has given it times.

    By the syntax a semicolon replaces and a comma adds, but mappers mix them up. So where times overlap after a comma,
    or follow each other after a semicolon, the earlier ones are in doubt.
    """
    overlaps, adds = hours.possible & times.possible, rule.join is Join.ADDS
    if last.closes_the_day:
        return times.doubted() if last.is_exception_to(rule) else times
    if rule.days == last.days:
        return hours.or_else(times) if overlaps and not adds else hours | times
    ends_a_night = times.possible & 1 and hours.possible >> (DAY - 1)  # 11:00-24:00; Sa,Su 00:00-02:00
    if (adds or ends_a_night) and not overlaps:
        return hours | times
    if rule.state is State.UNKNOWN or last.is_exception_to(rule):
        return hours.or_else(times)
    if adds or (not overlaps and rule.scope is last.scope is Scope.WEEKLY):
        return hours.doubted() | times
    return times
