"""FrAg's skill: summed support from friends, and from people who share them."""

import numpy as np

from ontology.recommendation import MAX_IDS, Reason
from waymoot import reasons
from waymoot.arrays import Floats, Indices, best, spans
from waymoot.evidence import row
from waymoot.history import History
from waymoot.proposer import Abstain, Query
from waymoot.reasons import CROWD, fans, people
from waymoot.tuned.blend import Blend, Signals, relative
from waymoot.tuned.geography import AMONG_HAUNTS, NEARNESS, among_haunts, nearness
from waymoot.tuned.neighbours import support
from waymoot.tuned.ties import backed, second_hand


class Friends(Blend):
    WEIGHTS = {
        **{"log friends": 0.7, "friends": 0.0, "log close friends": 0.1, "close friends": 0.0},
        **{"log circle": 0.3, "circle": 0.0, "fans": 0.3},
        **dict.fromkeys(AMONG_HAUNTS, 0.0),
        **NEARNESS,
    }
    EITHER_WAY = frozenset({"fans"})

    def signals(self, query: Query) -> Signals:
        """Strangers' check-ins count only where three agree."""
        evidence, history = query.evidence, query.evidence.derive(History)
        friends, _ = row(evidence.friends, query.user)
        if not len(friends):
            raise Abstain("this user has no friends yet")
        circle, weights = second_hand(evidence.friends, query.user)
        direct = support(history, friends, np.ones(len(friends)))
        close = support(history, friends, self._closeness(query, friends))
        entries, which = spans(history.indptr, circle)
        places, likes = history.place[entries], history.liking[entries]
        shown = ~np.isnan(history.stars[entries]) | (np.bincount(places, likes == 1)[places] >= CROWD)
        indirect = np.bincount(places, weights[which] * likes * shown, len(direct)).astype(float)
        if not (direct.any() or indirect.any()):
            raise Abstain("this user's friends have liked nothing yet")
        places = backed(query, direct, indirect)
        haunts = np.flatnonzero(close)
        haunts = haunts[best(haunts, close[haunts], 100)][::-1]
        values = relative("friends", direct[places]) | relative("close friends", close[places])
        values |= relative("circle", indirect[places]) | {"fans": np.log(np.maximum(history.fans[places], CROWD - 1))}
        return Signals(places, values | among_haunts(query, places, haunts, close[haunts]) | nearness(query, places))

    def explain(self, query: Query, places: Indices) -> list[Reason | None]:
        evidence, history = query.evidence, query.evidence.derive(History)
        friends, _ = row(evidence.friends, query.user)
        circle, _ = second_hand(evidence.friends, query.user)

        def reason(place: int) -> Reason | None:
            content = history.user[history.fans_of(place)]
            if liked := reasons.friends_liked(query, place):
                return liked
            if users := list(evidence.users.to_numpy()[np.intersect1d(content, friends)]):
                return Reason(
                    kind="friends-went", text=f"{len(users)} of your friends checked in", users=users[:MAX_IDS]
                )
            count = len(np.intersect1d(content, circle))
            count = count if count >= CROWD else len(fans(evidence, circle, place))
            return Reason(kind="circle", text=f"{people(count)} with friends in common liked it") if count else None

        return [reason(place) for place in places]

    @staticmethod
    def _closeness(query: Query, friends: Indices) -> Floats:
        """A friend counts for more with each friend and place that the two share, and for less with many others."""
        ties, history = query.evidence.friends, query.evidence.derive(History)
        positions, which = spans(ties.indptr, friends)
        mutual = np.bincount(which, np.isin(ties.indices[positions], friends), len(friends))
        entries, whose = spans(history.indptr, friends)
        shared = np.bincount(
            whose, np.isin(history.place[entries], history.place[history.of(query.user)]), len(friends)
        )
        return (1 + mutual) * (1 + shared) / np.sqrt(ties.indptr[friends + 1] - ties.indptr[friends])
