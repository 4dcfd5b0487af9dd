"""The order of places when nothing is known of the asker's taste: nearest first, or else most popular first."""

import numpy as np

from waymoot.arrays import Floats, Indices, best
from waymoot.evidence.eligibility import ALL, Choices
from waymoot.world.geo import distance_km


def nearest_or_most_popular(choices: Choices, popularity: Floats, count: int) -> Indices:
    """The first `count` eligible places. With a position, those without one follow the farthest, most popular first."""
    catalogue, at = choices.evidence.places, choices.request.at

    def first(places: Indices, scores: Floats) -> Indices:
        return places[best(catalogue.order(places), scores, count)]

    if at is None:
        (places,) = choices.pass_filters(ALL).nonzero()
        return first(places, popularity[places])
    near, others = choices.nearest(count), catalogue.unlocated[choices.pass_filters(catalogue.unlocated)]
    near = first(near, -distance_km(at, catalogue.lat[near], catalogue.lon[near]))
    return np.append(near, first(others, popularity[others]))[:count]
