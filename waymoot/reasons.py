"""Reasons that both methods give. Each is true of the store, and within its privacy."""

import numpy as np

from ontology.recommendation import MAX_IDS, Reason
from waymoot.arrays import Indices
from waymoot.evidence import Evidence, row
from waymoot.geo import distance_km, spoken
from waymoot.history import LIKED, History
from waymoot.privacy import discreetly
from waymoot.proposer import Query


def people(count: int) -> str:
    return "1 person" if count == 1 else f"{count} people"


def strangers_who_liked(history: History, place: int, among: Indices | None, besides: int | None) -> int:
    entries = history.fans_of(place)
    users = history.user[entries]
    entries = entries[(users != besides) & (among is None or np.isin(users, among))]
    return int(discreetly(history.rated[entries].sum(), (~history.rated[entries]).sum()))


def fans(evidence: Evidence, users: Indices, place: int) -> list[str]:
    """The ids of those of the users who rated the place well."""
    raters, stars = row(evidence.raters, place)
    return list(evidence.users.to_numpy()[np.intersect1d(raters[stars >= LIKED], users, assume_unique=True)])


def friends_liked(query: Query, place: int) -> Reason | None:
    users = fans(query.evidence, row(query.evidence.friends, query.user)[0], place)
    return (
        Reason(kind="friends", text=f"{len(users)} of your friends liked it", users=users[:MAX_IDS]) if users else None
    )


def trusted_liked(query: Query, place: int) -> Reason | None:
    users = fans(query.evidence, row(query.evidence.trust, query.user)[0], place)
    return (
        Reason(kind="trust", text=f"{people(len(users))} you trust liked it", users=users[:MAX_IDS]) if users else None
    )


def away(query: Query, place: int) -> Reason | None:
    lat, lon = query.evidence.places.lat[place], query.evidence.places.lon[place]
    if query.request.at is None or np.isnan(lat):
        return None
    return Reason(kind="distance", text=f"{spoken(float(distance_km(query.request.at, lat, lon)))} away")


def like_own_places(count: int) -> Reason:
    return Reason(
        kind="cluster", text=f"like {count} places you have been to" if count > 1 else "like a place you have been to"
    )
