"""CorAg's own reasons: who disliked a place that is in the answer."""

import numpy as np

from ontology.accounts import CORAG
from ontology.recommendation import Reason
from waymoot.arrays import Indices
from waymoot.evidence import Evidence
from waymoot.reasons import Opinions, opinions_of_raters, people


def warnings(evidence: Evidence, user: int | None, places: Indices) -> list[dict[str, Reason]]:
    """For each place, warnings that the user's friends, the people whom they trust, or most people disliked it.

    Each is keyed by the kind of a voter's reason that already tells of those people, and so replaces it.
    """
    friends, trusted = evidence.friendships.row(user)[0], evidence.trust_ties.row(user)[0]
    all_opinions = (opinions_of_raters(evidence, users, places) for users in (friends, np.setdiff1d(trusted, friends)))
    totals = evidence.history.totals
    found: list[dict[str, Reason]] = [{} for _ in places]
    for by_kind, place, of_friends, of_trusted in zip(found, places, *all_opinions, strict=True):
        if of_friends.dislikes:
            by_kind["friends"] = _warning(of_friends, "friends-disliked", f"{of_friends.dislikes} of your friends")
        if of_trusted.dislikes:
            by_kind["trust"] = _warning(of_trusted, "trust-disliked", f"{people(of_trusted.dislikes)} you trust")
        of_all = Opinions(int(totals.rated_well[place]), int(totals.rated_badly[place]))
        liked_or_checked_in = of_all.likes + totals.visitors[place] - totals.raters[place]
        if of_all.dislikes > max(liked_or_checked_in, of_friends.dislikes + of_trusted.dislikes):
            by_kind["popular"] = _warning(of_all, "disliked", people(of_all.dislikes))
    return found


def _warning(opinions: Opinions, kind: str, who: str) -> Reason:
    others = f", though {opinions.likes} liked it" if opinions.likes else ""
    return Reason(kind=kind, text=f"{who} disliked it{others}", values=opinions.values, by=CORAG)
