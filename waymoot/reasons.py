"""Reasons that both methods give. Each is true of the store, tells of those who disagree, and is within its privacy."""

from dataclasses import dataclass

import numpy as np

from ontology.fields import MAX_IDS
from ontology.recommendation import Reason
from waymoot.arrays import Indices, among, column_counts, spans
from waymoot.evidence import Evidence, row
from waymoot.evidence.history import DISLIKED, LIKED, History
from waymoot.evidence.privacy import headcount
from waymoot.proposer import Query
from waymoot.world.geo import chord_km, distance_km, spoken

NEAR_KM = 0.5


def people(count: int) -> str:
    return "1 person" if count == 1 else f"{count} people"


@dataclass(frozen=True)
class Verdict:
    """What one group of people made of one place."""

    likes: int
    dislikes: int
    fans: tuple[str, ...] = ()
    """The ids of those who rated it well."""

    def reason(self, kind: str, praise: str, named: bool = False) -> Reason | None:
        """The praise of those who liked it, with a word of the others. None unless they outnumber those."""
        if self.likes <= self.dislikes:
            return None
        text = f"{praise}, though {self.dislikes} disliked it" if self.dislikes else praise
        return Reason(kind=kind, text=text, users=list(self.fans[:MAX_IDS]) if named else [])


def of_raters(evidence: Evidence, users: Indices, places: Indices) -> list[Verdict]:
    """For each place, by the ratings of some users."""
    positions, which = spans(evidence.raters.indptr, places)
    raters, stars = evidence.raters.indices[positions], evidence.raters.data[positions]
    counted = among(raters, users, len(evidence.users))
    fond, fans = counted & (stars >= LIKED), [list[str]() for _ in places]
    for place, user in zip(which[fond].tolist(), evidence.user_ids[raters[fond]], strict=True):
        fans[place].append(user)
    dislikes = np.bincount(which[counted & (stars <= DISLIKED)], minlength=len(places)).tolist()
    return [Verdict(len(ids), count, tuple(ids)) for ids, count in zip(fans, dislikes, strict=True)]


def of_strangers(history: History, places: Indices, circle: Indices | None, besides: int | None) -> list[Verdict]:
    """For each place, by the ratings and check-ins of a circle of users, or of everyone."""
    entries, which = history.visitors_of(places)
    users = history.user[entries]
    counted = (users != besides) & (circle is None or among(users, circle, history.shape[0]))
    rated, stars = history.rated[entries], history.stars[entries]
    raters, checked_in, dislikes = (
        np.bincount(which[counted & side], minlength=len(places))
        for side in (stars >= LIKED, ~rated, stars <= DISLIKED)
    )
    return list(map(Verdict, headcount(raters, checked_in).tolist(), dislikes.tolist()))


def friends_liked(query: Query, places: Indices) -> list[Reason | None]:
    verdicts = of_raters(query.evidence, row(query.evidence.friends, query.user)[0], places)
    return [verdict.reason("friends", f"{verdict.likes} of your friends liked it", named=True) for verdict in verdicts]


def trusted_liked(query: Query, places: Indices) -> list[Reason | None]:
    verdicts = of_raters(query.evidence, row(query.evidence.trust, query.user)[0], places)
    return [verdict.reason("trust", f"{people(verdict.likes)} you trust liked it", named=True) for verdict in verdicts]


def in_circle(verdict: Verdict) -> Reason | None:
    return verdict.reason("circle", f"{people(verdict.likes)} with friends in common liked it")


def away(query: Query, places: Indices) -> list[Reason | None]:
    if query.request.at is None:
        return [None] * len(places)
    distances = distance_km(query.request.at, query.evidence.places.lat[places], query.evidence.places.lon[places])
    return [None if np.isnan(km) else Reason(kind="distance", text=f"{spoken(km)} away") for km in distances.tolist()]


def likeness(query: Query, places: Indices) -> list[Reason | None]:
    """What each place shares with others that the user went to and did not dislike: a category, or a district."""
    catalogue, history = query.evidence.places, query.evidence.derive(History)
    entries = history.of(query.user)
    own = history.place[entries][history.liking[entries] > 0]
    own = own[catalogue.visible_to(query.request.user)[own]]
    own_kinds = column_counts(catalogue.kinds, own)
    nearby = (chord_km(catalogue.points[places], catalogue.points[own]) < NEAR_KM) & (places[:, None] != own)

    def reason(place: int, near: int) -> Reason | None:
        kinds = row(catalogue.kinds, place)[0]
        alike = own_kinds[kinds] - (place in own)
        if alike.any():
            rarest = np.where(alike > 0, catalogue.category_sizes[kinds], np.inf).argmin()
            return Reason(
                kind="cluster", text=f"{catalogue.categories[kinds[rarest]][:200]}, like {_own(alike[rarest])}"
            )
        return Reason(kind="cluster", text=f"near {_own(near)}") if near else None

    return list(map(reason, places, nearby.sum(axis=1)))


def _own(count: int) -> str:
    return f"{count} places you have been to" if count > 1 else "a place you have been to"
