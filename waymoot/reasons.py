"""Reasons that both methods give. Each is true of the store, and within its privacy."""

import numpy as np

from ontology.fields import MAX_IDS
from ontology.recommendation import Reason
from waymoot.arrays import Indices, among, spans
from waymoot.evidence import Evidence, row
from waymoot.geo import distance_km, spoken
from waymoot.history import LIKED, History
from waymoot.privacy import discreetly
from waymoot.proposer import Query


def people(count: int) -> str:
    return "1 person" if count == 1 else f"{count} people"


def strangers_who_liked(history: History, places: Indices, circle: Indices | None, besides: int | None) -> list[int]:
    entries, which = history.fans_of(places)
    users = history.user[entries]
    counted = (users != besides) & (circle is None or among(users, circle, history.shape[0]))
    everyone = np.bincount(which[counted], minlength=len(places))
    raters = np.bincount(which[counted & history.rated[entries]], minlength=len(places))
    return discreetly(raters, everyone - raters).tolist()


def fans(evidence: Evidence, users: Indices, places: Indices) -> list[list[str]]:
    """For each place, the ids of those of the users who rated it well."""
    positions, which = spans(evidence.raters.indptr, places)
    raters = evidence.raters.indices[positions]
    fond = (evidence.raters.data[positions] >= LIKED) & among(raters, users, len(evidence.users))
    found: list[list[str]] = [[] for _ in places]
    for place, user in zip(which[fond].tolist(), evidence.user_ids[raters[fond]], strict=True):
        found[place].append(user)
    return found


def friends_liked(query: Query, places: Indices) -> list[Reason | None]:
    return [
        Reason(kind="friends", text=f"{len(users)} of your friends liked it", users=users[:MAX_IDS]) if users else None
        for users in fans(query.evidence, row(query.evidence.friends, query.user)[0], places)
    ]


def trusted_liked(query: Query, places: Indices) -> list[Reason | None]:
    return [
        Reason(kind="trust", text=f"{people(len(users))} you trust liked it", users=users[:MAX_IDS]) if users else None
        for users in fans(query.evidence, row(query.evidence.trust, query.user)[0], places)
    ]


def away(query: Query, places: Indices) -> list[Reason | None]:
    if query.request.at is None:
        return [None] * len(places)
    distances = distance_km(query.request.at, query.evidence.places.lat[places], query.evidence.places.lon[places])
    return [None if np.isnan(km) else Reason(kind="distance", text=f"{spoken(km)} away") for km in distances.tolist()]


def like_own_places(count: int) -> Reason:
    return Reason(
        kind="cluster", text=f"like {count} places you have been to" if count > 1 else "like a place you have been to"
    )
