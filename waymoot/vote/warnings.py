"""CorAg's own reasons: who disliked a place that is in the answer."""

import numpy as np

from ontology.accounts import CORAG
from ontology.recommendation import Reason
from waymoot.arrays import Indices
from waymoot.evidence import Evidence, row
from waymoot.evidence.history import DISLIKED, LIKED
from waymoot.reasons import Verdict, of_raters, people


def warnings(evidence: Evidence, user: int | None, places: Indices) -> list[dict[str, Reason]]:
    """For each place: who of the user's ties disliked it, and whether most people did.

    Each is by the kind of the reason that would have told of them.
    """
    friends, trusted = row(evidence.friends, user)[0], row(evidence.trust, user)[0]
    verdicts = (of_raters(evidence, users, places) for users in (friends, np.setdiff1d(trusted, friends)))
    found: list[dict[str, Reason]] = [{} for _ in places]
    for told, place, of_friends, of_trusted in zip(found, places, *verdicts, strict=True):
        if of_friends.dislikes:
            told["friends"] = _warning(of_friends, "friends-disliked", f"{of_friends.dislikes} of your friends")
        if of_trusted.dislikes:
            told["trust"] = _warning(of_trusted, "trust-disliked", f"{people(of_trusted.dislikes)} you trust")
        stars = row(evidence.raters, place)[1]
        of_all = Verdict(int((stars >= LIKED).sum()), int((stars <= DISLIKED).sum()))
        fans = of_all.likes + evidence.visitors[place] - len(stars)
        if of_all.dislikes > max(fans, of_friends.dislikes + of_trusted.dislikes):
            told["popular"] = _warning(of_all, "disliked", people(of_all.dislikes))
    return found


def _warning(opinions: Verdict, kind: str, who: str) -> Reason:
    others = f", though {opinions.likes} liked it" if opinions.likes else ""
    return Reason(kind=kind, text=f"{who} disliked it{others}", by=CORAG)
