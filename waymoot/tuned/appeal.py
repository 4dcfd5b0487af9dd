"""Signals of what draws people to a place before any has been there: its fame, its kind and people's interest."""

import numpy as np

from ontology.recommendation import Reason
from waymoot.arrays import Floats, Indices
from waymoot.evidence import Evidence
from waymoot.proposer import Query
from waymoot.tuned.interest import INTEREST, interest

APPEAL = {"fame": 0.5, "worth a trip": 1.0, "popular kind": 0.5, "worth seeing": 1.0, **INTEREST}
FAME = 3.5
"""A fame of f stands in for exp(FAME f) - 1 visits: 32 for the best known."""
TRIP = np.array([-1.2, 0, 0.2, 0.4])
"""By a kind's `trip`. It counts double for someone who gives no position, and so is ready to travel."""
PRIOR_LIKES, WELL_KNOWN = 20, 0.6


def appeal(query: Query, places: Indices) -> dict[str, Floats]:
    """The signals of APPEAL that the data can give. `worth seeing` is only for a request that asks for sights."""
    catalogue, said, values = query.evidence.places, query.request.understood, interest(query.evidence, places)
    kinds = catalogue.place_kinds
    if (fame := catalogue.fame[places]).any():
        values["fame"] = np.log1p(np.expm1(FAME * fame) / (1 + query.evidence.history.likes[places]))
    if kinds.are_known:
        profiles = kinds.profile[places]
        values["worth a trip"] = (TRIP[kinds.trip] * (1 if query.request.at else 2)).take(profiles)
        values["popular kind"] = kinds.mean(query.evidence.statistic(_kind_popularity), 0).take(profiles)
        if said and said.wants_sights:
            values["worth seeing"] = FAME * fame + 0.8 * kinds.trip.take(profiles)
    return values


def draw(query: Query, places: Indices) -> Floats | float:
    """The same as one factor, by the built-in weights, for choosing a shortlist."""
    return np.exp(sum(APPEAL[name] * values for name, values in appeal(query, places).items()))


def well_known(query: Query, place: int) -> Reason | None:
    catalogue = query.evidence.places
    if catalogue.fame[place] < WELL_KNOWN:
        return None
    kind = catalogue.place_kinds.main(place)
    return Reason(kind="fame", text=f"{kind.noun[:200]} that is well known", values={"category": kind.name[:200]})


def _kind_popularity(evidence: Evidence) -> Floats:
    """For each kind, log((likes + a) / (expected + a)). Every place of a known kind is expected to get the same."""
    kinds, counted = evidence.places.place_kinds, evidence.offered & ~evidence.places.private
    likes, places = (
        np.bincount(kinds.profile, each * counted, kinds.shares.shape[0]) @ kinds.shares
        for each in (evidence.history.likes, 1)
    )
    return np.log((likes + PRIOR_LIKES) / (places * likes.sum() / max(places.sum(), 1) + PRIOR_LIKES))
