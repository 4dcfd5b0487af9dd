"""Enjoyment: a step after the count, which favours the places that the user will be glad to have gone to."""

from collections.abc import Mapping, Sequence
from math import log
from statistics import median

from ontology.fields import DISLIKED, LIKED

LEADING = 50
"""How many of the places with the most points it may reorder."""
PER_STAR, SHORT_OF_LIKED = 0.7, 0.7
FORMULA = f"ln(rank + 2) - {PER_STAR} stars + {SHORT_OF_LIKED} max({LIKED} - stars, 0)"


def by_enjoyment(order: Sequence[str], stars: Mapping[str, float]) -> tuple[list[str], list[str]]:
    """The order with its leading places sorted by FORMULA; and apart, those that the user is expected to dislike.

    Those are set apart only if the user is expected to like another. A place without expected stars counts as having
    the median of the others'.
    """
    leading = {place: stars[place] for place in order[:LEADING] if place in stars}
    if not leading:
        return list(order), []
    usual, keys = median(leading.values()), {}
    for rank, place in enumerate(order[:LEADING], 1):
        expected = leading.get(place, usual)
        keys[place] = log(rank + 2) - PER_STAR * expected + SHORT_OF_LIKED * max(LIKED - expected, 0)
    best_first = sorted(keys, key=keys.__getitem__)
    is_any_liked = max(leading.values()) >= LIKED
    disliked = [place for place in best_first if is_any_liked and leading.get(place, LIKED) <= DISLIKED]
    return [*(place for place in best_first if place not in disliked), *order[LEADING:]], disliked
