"""What a place is worth to a member, and the fair rule."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from math import prod

Utilities = Mapping[str, float]
"""A member's ranking: each place's utility, best first. A conflict is worth 0."""
SCALE, INDIFFERENT = 300, 20
UNRANKED = 0.1
"""The utility of a place that is not in the ranking."""


def utilities(ranking: Sequence[str], favoured: Sequence[bool]) -> dict[str, float]:
    """1 for the first place, and 1/300 less for each further rank.

    Ranks do not show how much someone cares. So a place of no kind that the member favours counts 20 ranks lower.
    """
    ranks = {
        place: rank + INDIFFERENT * (not yes) for rank, (place, yes) in enumerate(zip(ranking, favoured, strict=True))
    }
    best_first = sorted(ranks, key=ranks.__getitem__)
    return {place: round(1 - (ranks[place] - ranks[best_first[0]]) / SCALE, 3) for place in best_first}


def by_fair_rule(places: Iterable[str], members: Collection[Utilities]) -> list[str]:
    """The places by the product of the members' utilities (Nash 1950), highest first. Equals keep their order."""
    return sorted(places, key=lambda place: -nash_product(each.get(place, UNRANKED) for each in members))


def nash_product(values: Iterable[float]) -> float:
    return prod(sorted(values))  # sorted, so that rounding does not depend on the members' order
