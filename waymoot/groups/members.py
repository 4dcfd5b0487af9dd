"""What the store says of a member: their vetoes, the kinds that they favour, and where they have been."""

import numpy as np

from ontology.fields import DISLIKED, LIKED
from ontology.recommendation import Request
from waymoot.arrays import Indices, Mask, column_counts, rows_times
from waymoot.evidence import Evidence
from waymoot.evidence.feedback import DISMISSED
from waymoot.evidence.leanings import Leanings
from waymoot.evidence.own_places import OwnPlaces

SHORT_HISTORY = 10


def vetoes(evidence: Evidence, member: str) -> Mask:
    """For every place, whether the member dismissed it, gave it 2.5 stars or less, or said they dislike its kind.

    Their own good rating of a place overrules what they said of its kind.
    """
    user, history = evidence.user(member), evidence.history
    vetoed = _leanings(evidence, member).said_to_dislike()
    places, stars = history.place[history.of(user)], history.stars[history.of(user)]
    vetoed[places[stars >= LIKED]] = False
    vetoed[places[stars <= DISLIKED]] = True
    vetoed[evidence.feedback.places_of(user, DISMISSED)] = True
    return vetoed


def favoured(evidence: Evidence, member: str, places: Indices) -> Mask:
    """Which of some places are of a kind that the member said they like or, in a short history, mostly liked.

    The ranking of someone with a longer history shows their taste better than that does.
    """
    leanings, kinds = _leanings(evidence, member), evidence.places.place_kinds
    if len(leanings.own.places) > SHORT_HISTORY:
        return leanings.said_to_like(places)
    profiles, liked = kinds.profile[leanings.own.places], leanings.own.preference == 1
    is_liked = column_counts(kinds.specific, profiles[liked]) > column_counts(kinds.specific, profiles[~liked])
    return leanings.said_to_like(places) | (rows_times(kinds.specific, kinds.profile[places], is_liked * 1.0) > 0)


def visited_by(evidence: Evidence, member: str) -> Indices:
    return evidence.history.place[evidence.history.of(evidence.user(member))]


def visited_by_all(evidence: Evidence, members: list[str]) -> Indices:
    places, counts = np.unique(np.concatenate([visited_by(evidence, each) for each in members]), return_counts=True)
    return places[counts == len(members)]


def _leanings(evidence: Evidence, member: str) -> Leanings:
    return Leanings(evidence, request := Request(user=member), OwnPlaces(evidence, request))
