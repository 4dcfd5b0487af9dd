"""Reads which days a clause names, where a comma or a space may mean "or" as well as "and"."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from itertools import groupby

from waymoot.world.hours.dates import WEEKDAY, WEEKDAYS, selectors
from waymoot.world.hours.rules import EVERY_DAY, Days, Scope
from waymoot.world.hours.tokens import Clause

OF_THE_YEAR, OF_THE_WEEK = "dky", "wnphx"
PART = re.compile(f"(?:[{OF_THE_YEAR}](?:a*[{OF_THE_YEAR}])*|[{OF_THE_WEEK}](?:a*[{OF_THE_WEEK}])*)+")
"""A run of day tokens, by their kinds' letters, with no comma between a date and a weekday."""


class Certainty(Enum):
    """Whether a rule applies to a set of days."""

    SURELY = auto()
    MAYBE = auto()
    UNLESS_SET = auto()
    """Maybe, on the days that no other rule sets."""


Alternative = tuple[Days, Certainty]


@lru_cache(2**12)
def alternatives(tokens: Clause, closes: bool) -> list[Alternative]:
    """The sets of days that a clause's tokens list: `Su,PH` is two. No tokens mean every day."""
    parts = [tokens[slice(*found.span())] for found in PART.finditer("".join(kind for kind, _ in tokens))]
    listed = [each for part in parts or [()] for each in _of_part(part, closes)]
    if len(parts) == 2 and any(days.scope is Scope.SEASON and days.weekdays == EVERY_DAY for days, _ in listed):
        both = list(_of_part(parts[0] + parts[1], closes))  # Jul-Aug, Su
        return both + [(days, Certainty.MAYBE) for days, _ in listed if closes]
    return listed


def _of_part(tokens: Clause, closes: bool) -> Iterator[Alternative]:
    by_kind = groupby(sorted(token for token in tokens if token.kind in OF_THE_YEAR), lambda token: token.kind)
    dates = tuple(tuple(s for _, text in group for s in selectors(text)) for _, group in by_kind)
    for days, certainty in _of_week(tuple(token for token in tokens if token.kind not in OF_THE_YEAR), closes):
        yield days._replace(dates=dates + days.dates), certainty


def _of_week(tokens: Clause, closes: bool) -> list[Alternative]:
    kinds = "".join(kind for kind, _ in tokens).strip("a")
    weekdays = frozenset(day for kind, text in tokens if kind == "w" for day in _weekdays(text))
    holidays = [(Days(after_holiday=_offset(text)), Certainty.SURELY) for kind, text in tokens if kind == "p"]
    holidays += [(Days(), Certainty.MAYBE)] * ("h" in kinds)
    listed = [(Days(weekdays), Certainty.SURELY)] * bool(weekdays) + holidays
    listed += [(Days(dates=(tuple(selectors(text)),)), Certainty.SURELY) for kind, text in tokens if kind == "n"]
    listed = listed or [(Days(), Certainty.SURELY)]
    in_doubt = [(days, Certainty.MAYBE) for days, _ in listed]
    if "x" in kinds:
        return in_doubt
    if weekdays == EVERY_DAY or "ww" in kinds or not re.search("[ph]w|w[ph]", kinds):
        return listed
    both = [(days._replace(weekdays=weekdays), certainty) for days, certainty in holidays]
    if re.fullmatch("[pha]+[wa]+", kinds):  # `PH Su` is a holiday on a Sunday, but may not close the other Sundays
        return both + [(days, Certainty.UNLESS_SET) for days, _ in listed if not closes]
    return in_doubt + both


def _weekdays(text: str) -> list[int]:
    named = [WEEKDAYS.index(day) for day in re.findall(WEEKDAY, text)]
    return [(named[0] + later) % 7 for later in range((named[-1] - named[0]) % 7 + 1)]


def _offset(text: str) -> int:
    return int(re.sub(r"[^-\d]", "", text) or 0)
