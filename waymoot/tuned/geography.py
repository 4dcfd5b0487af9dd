"""Signals of where a place is: from the request's position, and from the places that someone frequents."""

import numpy as np

from waymoot.arrays import Floats, Indices
from waymoot.proposer import Query
from waymoot.world.geo import EARTH_KM, chord_km

FREQUENT_PLACES = 100
RIVALS_KM = 0.3
ONSETS_KM = {"next door": 0.005, "very near": 0.05, "near": 0.4, "in reach": 5}
NEARNESS = {"near": 0.6, "very near": 0.9, "in reach": 0.05, "next door": 0.0, "few nearer": 0.25}
AMONG_FREQUENT_PLACES = {"nearest frequent place": 0.1, "street": 0.0, "quarter": 0.1, "city": 0.2, "latest area": 0.1}
ON_THE_MOVE = {"quarter": 0.0, "city": 0.0, "latest area": 0.0, "lift weekday": 0.2, "lift daytime": 0.5}
"""With a position, where the user usually is matters little, and the visit may be some hours ahead."""


def within_reach(query: Query, support: Floats) -> Floats:
    """Discount support over the area by distance: sqrt(support) / (km + 0.3). Without a position it is unchanged."""
    return np.sqrt(support) / (query.km + 0.3) if query.request.at else support


def nearness(query: Query, places: Indices) -> dict[str, Floats]:
    """Signals of the distance from the request's position: -log(km + onset) for each onset, and -log(rank + 3).

    Their learned weights together make the distance decay. Without a position there are none.
    """
    if not query.request.at:
        return {}
    km = query.choices.km(places)
    laws = {name: -np.log(km + onset) for name, onset in ONSETS_KM.items()}
    return laws | {"few nearer": -np.log(np.searchsorted(np.sort(km), km) + 3)}


def few_rivals(query: Query, places: Indices) -> Floats:
    """Minus the log of about how many of the places lie within RIVALS_KM of each, as close places share visitors."""
    points = query.evidence.places.points[places]
    return -np.log(np.maximum((1 / (1 + (chord_km(points, points) / RIVALS_KM) ** 2)).sum(axis=1), 1))


def among_frequent_places(query: Query, places: Indices, frequent: Indices, weights: Floats) -> dict[str, Floats]:
    """Signals of how close each place is to someone's frequent places, which are given oldest first.

    `street`, `quarter` and `city` are the log of a weighted mean of s^2 / (s^2 + km^2), for s of 0.2, 2 and 20 km.
    `latest area` weighs the latest places most.
    """
    points = query.evidence.places.points
    located = (query.evidence.places.located[frequent] & (weights > 0)).nonzero()[0][-FREQUENT_PLACES:]
    if not len(located):
        return {}
    squared = np.abs(2 * EARTH_KM**2 + points[places] @ (-2 * points[frequent[located]].T))
    shares = weights[located] / weights[located].sum()
    fresh = 0.8 ** np.arange(len(located))[::-1]
    street, quarter, city = (scale**2 / (scale**2 + squared) for scale in (0.2, 2, 20))
    return {
        "nearest frequent place": -np.log(np.sqrt(squared.min(axis=1)) + 0.05),
        "street": np.log(street @ shares + 0.002),
        "quarter": np.log(quarter @ shares + 0.005),
        "city": np.log(city @ shares + 0.005),
        "latest area": np.log((quarter @ fresh + 0.2 * (city @ fresh)) / fresh.sum() + 0.005),
    }
