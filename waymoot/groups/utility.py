"""What a place is worth to a member, and the fair rule."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from math import prod

Utilities = Mapping[str, float]
"""A member's ranking: each place's utility, best first. A conflict is worth 0."""
SCALE, STEP = 300, 10
UNRANKED = 0.1
"""The utility of a place that is not in the ranking."""


def utilities(ranking: Sequence[str], favoured: Sequence[bool]) -> dict[str, float]:
    """1 for the first place, and 1/300 less for each further rank.

    Ranks do not show how much someone cares. So it also falls by ten ranks at the first place that is of no kind that
    the member favours, and by ten more after the last that is.
    """
    first_other = next((number for number, yes in enumerate(favoured) if not yes), len(favoured))
    after_last = max((number + 1 for number, yes in enumerate(favoured) if yes), default=0)
    steps = [start for start in (first_other, after_last) if start]
    return {
        place: round(1 - (number + STEP * sum(number >= start for start in steps)) / SCALE, 3)
        for number, place in enumerate(ranking)
    }


def by_fair_rule(places: Iterable[str], members: Collection[Utilities]) -> list[str]:
    """The places by the product of the members' utilities (Nash 1950), highest first. Equals keep their order."""
    return sorted(places, key=lambda place: -nash_product(each.get(place, UNRANKED) for each in members))


def nash_product(values: Iterable[float]) -> float:
    return prod(sorted(values))  # sorted, so that rounding does not depend on the members' order
