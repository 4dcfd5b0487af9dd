"""Parses a text into rules. It accepts OpenStreetMap's syntax, and the common ways in which people stray from it."""

import re
from dataclasses import replace
from functools import lru_cache

from waymoot.world.hours.days import Certainty, alternatives
from waymoot.world.hours.minutes import DAY, NEVER, Minutes
from waymoot.world.hours.rules import EVERY_DAY, Days, Join, Rule, Scope, State
from waymoot.world.hours.spelling import respelled
from waymoot.world.hours.times import PAST_NOON, SUN, minutes_of, solar
from waymoot.world.hours.tokens import Clause, clauses_of, tokens_of

CACHE_SIZE = 2**16
"""The size of the caches of parsed hours. They are global, because every write to a place makes a new catalogue."""
LONGEST = 10_000
"""The longest text that is parsed, in characters. OpenStreetMap allows 255."""
PART_OF_THE_PLACE = re.compile(r'"(bar|kitchen|restaurant|caf[eé]|shop|breakfast|brunch|lunch|dinner)"')
"""A comment that sets no condition. Any other, such as "by appointment", leaves its hours unknown."""
UNKNOWN = Rule(Days(), Scope.WEEKLY, State.UNKNOWN, Join.REPLACES, None)


def tidied(text: str) -> str | None:
    """The hours in standard spelling, or None if they cannot be read."""
    return respelled(text) if rules_of(text) else None


@lru_cache(CACHE_SIZE)
def rules_of(text: str) -> tuple[Rule, ...]:
    """The rules of a text. There are none if it cannot be read."""
    if len(text) > LONGEST:
        return ()
    try:
        tokens = list(tokens_of(respelled(text)))
        is_24_hour = any(kind == "t" and PAST_NOON.search(span) for kind, span in tokens)
        written = [(clause, _rules(join, clause, is_24_hour)) for join, clause in clauses_of(tokens)]
    except ValueError:
        return ()
    if any(rules[0].state is not State.CLOSED and ("h", "sh") in clause for clause, rules in written):
        return (UNKNOWN,)  # it opens by the school holidays, of which there is no calendar
    return _with_unstated_times(_read_in_context(written))


@lru_cache(CACHE_SIZE)
def _rules(join: Join, clause: Clause, is_24_hour: bool) -> list[Rule]:
    """One rule for each set of days that the clause lists."""
    state = _state(clause)
    spans = [text for kind, text in clause if kind == "t"]
    by_the_sun = tuple(solar(span) for span in spans if SUN.search(span))
    by_the_clock = [minutes_of(span, is_24_hour) for span in spans if not SUN.search(span)]
    days_named = tuple(token for token in clause if token.kind not in "tsc")
    return [
        Rule(
            days,
            days.scope,
            state,
            Join.FALLS_BACK if certainty is Certainty.UNLESS_SET else join,
            _joined(by_the_clock, days) if spans else None,
            by_the_sun,
            is_doubtful=certainty is not Certainty.SURELY,
        )
        for days, certainty in alternatives(days_named, state is State.CLOSED)
    ]


def _state(clause: Clause) -> State:
    words = {text for kind, text in clause if kind == "s"}
    if "off" in words:
        return State.CLOSED
    is_conditional = any(kind == "c" and not PART_OF_THE_PLACE.fullmatch(text) for kind, text in clause)
    return State.UNKNOWN if "unknown" in words or (is_conditional and not words) else State.OPEN


def _joined(spans: list[Minutes], days: Days) -> Minutes:
    """The union of the spans. In `Fr 18:00-24:00,00:00-02:00`, the second may be Friday's or Saturday's."""
    times = NEVER
    for span in spans:
        if times.possible >> (DAY - 1) and span.possible & 1 and days != Days():
            span = Minutes(0, span.possible | span.possible << DAY)
        times |= span
    return times


def _read_in_context(written: list[tuple[Clause, list[Rule]]]) -> list[Rule]:
    """All the rules, where a clause that leaves out its days or its season may take them from an earlier one."""
    found: list[Rule] = []
    before: list[Rule] = []
    season = None
    for clause, rules in written:
        rule, has_days = rules[0], any(kind not in "tsca" for kind, _ in clause)
        if before and not has_days and rule.join is not Join.FALLS_BACK:
            rules = _without_days(rule, before, is_one_word=len(clause) == 1)
        if rule.scope is Scope.SEASON and rule.state is State.OPEN:
            season = rule.days
        found += [each for rule in rules for each in _after_season(rule, season)]
        before = rules
    return found


def _without_days(rule: Rule, before: list[Rule], is_one_word: bool) -> list[Rule]:
    """Interpret a rule that names no days. By the syntax it replaces all before it, but that is seldom meant."""
    last = before[0]
    if rule.state is State.CLOSED:  # `...; off` may mean "otherwise"
        return [replace(rule, is_doubtful=is_one_word)]
    if not (rule.times and last.times) or last.state is State.CLOSED:
        return [rule]
    if rule.join is Join.ADDS or not rule.times.possible % (1 << last.times.possible.bit_length()):  # a later span
        return [replace(each, join=Join.ADDS, state=rule.state, times=rule.times, solar=rule.solar) for each in before]
    return [replace(rule, is_doubtful=last.scope is Scope.WEEKLY)]  # its days may have been forgotten


def _after_season(rule: Rule, season: Days | None) -> list[Rule]:
    """Interpret a weekly rule that follows a season's.

    In `Apr-Oct Mo-Fr 10:00-18:00, Sa 10:00-14:00`, the Saturdays may be those of the season alone.
    """
    if not season or rule.scope is not Scope.WEEKLY or rule.state is not State.OPEN:
        return [rule]
    if rule.days.weekdays & season.weekdays:
        return [rule]
    in_season = replace(rule, days=rule.days._replace(dates=season.dates), scope=Scope.SEASON)
    return [replace(rule, is_doubtful=True), in_season]


def _with_unstated_times(rules: list[Rule]) -> tuple[Rule, ...]:
    """Mark open days without times, such as `We-Sa`, as unknown.

    A season alone, such as a campsite's, is open all day.
    """
    is_timed = any(rule.times and rule.state is State.OPEN for rule in rules)

    def completed(rule: Rule) -> Rule:
        if rule.times or rule.state is not State.OPEN:
            return rule
        is_season = not is_timed and rule.days.weekdays == EVERY_DAY and rule.scope is Scope.SEASON
        return rule if is_season else replace(rule, state=State.UNKNOWN)

    return tuple(map(completed, rules))
