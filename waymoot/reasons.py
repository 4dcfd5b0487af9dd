"""Reasons that both methods give.

Each is true of the stored data, mentions those who disagree, and obeys the privacy rule.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ontology.fields import DISLIKED, LIKED, MAX_IDS
from ontology.recommendation import Reason, Value
from waymoot.arrays import Indices, among, column_counts
from waymoot.evidence import Evidence, row
from waymoot.evidence.catalogue import Catalogue
from waymoot.evidence.history import History
from waymoot.evidence.privacy import headcount
from waymoot.proposer import Query
from waymoot.world.geo import chord_km, distance_km, spoken

NEAR_KM = 0.5


def people(count: int) -> str:
    return "1 person" if count == 1 else f"{count} people"


def naming(catalogue: Catalogue, place: int) -> dict[str, Any]:
    """The values of a reason that names a place."""
    return {"place": catalogue.ids[place], "name": (catalogue.names[place] or catalogue.ids[place])[:180]}


@dataclass(frozen=True)
class Opinions:
    """How many of some people liked one place, and how many disliked it."""

    likes: int
    dislikes: int
    liked_by: tuple[str, ...] = ()
    """The ids of those who rated it well."""

    @property
    def values(self) -> dict[str, Value]:
        return {"likes": self.likes, "dislikes": self.dislikes}

    def reason(self, kind: str, liked_text: str, named: bool = False, **values: Value) -> Reason | None:
        """A reason with this text and the number of dislikes. None unless likes outnumber dislikes."""
        if self.likes <= self.dislikes:
            return None
        text = f"{liked_text}, though {self.dislikes} disliked it" if self.dislikes else liked_text
        users = list(self.liked_by[:MAX_IDS]) if named else []
        return Reason(kind=kind, text=text, values=self.values | values, users=users)


def opinions_of_raters(evidence: Evidence, users: Indices, places: Indices) -> list[Opinions]:
    """Each place's likes and dislikes among the ratings of some users."""
    entries, which = evidence.history.ratings_at(places)
    raters, stars = evidence.history.user[entries], evidence.history.stars[entries]
    counted = among(raters, users, len(evidence.user_ids))
    liked, liked_by = counted & (stars >= LIKED), [list[str]() for _ in places]
    for place, user in zip(which[liked].tolist(), evidence.user_ids[raters[liked]], strict=True):
        liked_by[place].append(user)
    dislikes = np.bincount(which[counted & (stars <= DISLIKED)], minlength=len(places)).tolist()
    return [Opinions(len(ids), count, tuple(sorted(ids))) for ids, count in zip(liked_by, dislikes, strict=True)]


def opinions_of_strangers(
    history: History, places: Indices, circle: Indices | None, besides: int | None
) -> list[Opinions]:
    """Each place's likes and dislikes among `circle`, or among everyone, leaving out the user `besides`.

    A check-in without a rating counts as a like, but only where three people have one.
    """
    entries, which = history.at_places(places)
    users = history.user[entries]
    counted = (users != besides) & (circle is None or among(users, circle, history.shape[0]))
    rated, stars = history.rated[entries], history.stars[entries]
    raters, checked_in, dislikes = (
        np.bincount(which[counted & side], minlength=len(places))
        for side in (stars >= LIKED, ~rated, stars <= DISLIKED)
    )
    return list(map(Opinions, headcount(raters, checked_in).tolist(), dislikes.tolist()))


def friends_liked(query: Query, places: Indices) -> list[Reason | None]:
    opinions = opinions_of_raters(query.evidence, query.evidence.friendships.row(query.user)[0], places)
    return [each.reason("friends", f"{each.likes} of your friends liked it", named=True) for each in opinions]


def trusted_liked(query: Query, places: Indices) -> list[Reason | None]:
    opinions = opinions_of_raters(query.evidence, query.evidence.trust_ties.row(query.user)[0], places)
    return [each.reason("trust", f"{people(each.likes)} you trust liked it", named=True) for each in opinions]


def friends_in_common_liked(opinions: Opinions) -> Reason | None:
    return opinions.reason("circle", f"{people(opinions.likes)} with friends in common liked it")


def distance_away(query: Query, places: Indices) -> list[Reason | None]:
    if query.request.at is None:
        return [None] * len(places)
    distances = distance_km(query.request.at, query.evidence.places.lat[places], query.evidence.places.lon[places])
    return [None if np.isnan(km) else _away(km) for km in distances.tolist()]


def _away(km: float) -> Reason:
    number, unit = spoken(km).replace(",", "").split()
    values = {"distance": float(number) if "." in number else int(number), "unit": unit}
    return Reason(kind="distance", text=f"{spoken(km)} away", values=values)


def like_own_places(query: Query, places: Indices) -> list[Reason | None]:
    """Say that each place shares a category with places that the user has been to, or else is near them.

    Places that the user disliked do not count. Of several shared categories, the rarest is named.
    """
    catalogue, history = query.evidence.places, query.evidence.history
    entries = history.of(query.user)
    own = history.place[entries][history.preference[entries] > 0]
    own = own[catalogue.is_visible(own, query.request.user)]
    own_kinds = column_counts(catalogue.kinds, own)
    nearby = (chord_km(catalogue.points[places], catalogue.points[own]) < NEAR_KM) & (places[:, None] != own)

    def reason(place: int, near: int) -> Reason | None:
        kinds = row(catalogue.kinds, place)[0]
        alike = own_kinds[kinds] - (place in own)
        if alike.any():
            rarest = np.where(alike > 0, catalogue.categories.sizes[kinds], np.inf).argmin()
            category, count = catalogue.categories.names[kinds[rarest]][:200], int(alike[rarest])
            values = {"category": category, "places": count}
            return Reason(kind="cluster", text=f"{category}, like {_own(count)}", values=values)
        return Reason(kind="cluster", text=f"near {_own(near)}", values={"places": near}) if near else None

    return list(map(reason, places, nearby.sum(axis=1).tolist()))


def _own(count: int) -> str:
    return f"{count} places you have been to" if count > 1 else "a place you have been to"
