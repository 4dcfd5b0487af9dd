"""Enjoyment: a step after the count, which favours the places that the user will be glad to have gone to."""

from collections.abc import Mapping, Sequence
from math import log
from statistics import median

from ontology.fields import DISLIKED, LIKED

LEADING = 50
"""How many of the places with the most points it may reorder."""
GLAD = 4
STEEPNESS = 0.7
"""Until it is learned: the chance of a visit falls with a place's rank as (rank + 2)^-STEEPNESS."""


def by_enjoyment(order: Sequence[str], stars: Mapping[str, float], steepness: float) -> tuple[list[str], list[str]]:
    """The order, with its leading places sorted by  steepness * ln(rank + 2) + max(GLAD - stars, 0);  and the disliked.

    Those are set apart only if the user is expected to like another. A place without expected stars counts as having
    the median of the other leading ones.
    """
    if not stars:
        return list(order), []
    usual, keys = median([stars[place] for place in order[:LEADING] if place in stars] or [GLAD]), {}
    for rank, place in enumerate(order[:LEADING], 1):
        keys[place] = steepness * log(rank + 2) + max(GLAD - stars.get(place, usual), 0)
    best_first = [*sorted(keys, key=keys.__getitem__), *order[LEADING:]]
    disliked = {place for place in stars if stars[place] <= DISLIKED} if max(stars.values()) >= LIKED else set()
    return [place for place in best_first if place not in disliked], [*filter(disliked.__contains__, best_first)]
