"""FrAg's ranking: summed support from friends, from their friends, and from people who go where friends go."""

import numpy as np

from ontology.fields import MAX_IDS
from ontology.recommendation import Reason
from waymoot import reasons
from waymoot.arrays import Floats, Indices, among, best, spans
from waymoot.evidence import row
from waymoot.evidence.history import History
from waymoot.proposer import Abstain, Query
from waymoot.tuned.blend import Blend, Signals, relative
from waymoot.tuned.geography import AMONG_FREQUENT_PLACES, FREQUENT_PLACES, NEARNESS, among_frequent_places, nearness
from waymoot.tuned.neighbours import CoVisitors, Neighbours
from waymoot.tuned.profile import ANCHORS, Profile
from waymoot.tuned.ties import shortlist_from_ties, two_hops_away
from waymoot.world.geo import nearest_km

SUPPORTS = {"friends": 0.6, "close friends": 0.2, "regular places": 0.0, "friends of friends": 0.2, "co-visitors": 0.1}
"""Each kind of support is two signals, by `relative`. This is the built-in weight of its logarithm."""


class TunedFriends(Blend):
    WEIGHTS = {
        **{f"log {name}": weight for name, weight in SUPPORTS.items()},
        **dict.fromkeys(SUPPORTS, 0.0),
        **{f"friends' {name}": 0.0 for name in AMONG_FREQUENT_PLACES},
        **AMONG_FREQUENT_PLACES,
        **NEARNESS,
        "likes": 0.3,
        "many likes": 0.0,
    }

    def signals(self, query: Query) -> Signals:
        evidence, history = query.evidence, query.evidence.derive(History)
        friends, _ = row(evidence.friends, query.user)
        if not len(friends):
            raise Abstain("this user has no friends yet")
        closeness = self._closeness(query, friends)
        close, regular = self._support(query, friends, closeness), self._regular_places(history, friends, closeness)
        frequent = (regular > 0).nonzero()[0]
        frequent = frequent[best(frequent, regular[frequent], FREQUENT_PLACES)][::-1]
        supports = {
            "friends": self._support(query, friends, np.ones(len(friends))),
            "close friends": close,
            "regular places": regular,
            "friends of friends": self._support(query, *two_hops_away(evidence.friends, query.user)),
            "co-visitors": CoVisitors(query.privacy, frequent, query.user).random_walk(regular[frequent], damping=0.75),
        }
        if not (close.any() or supports["friends of friends"].any()):
            raise Abstain("this user's friends have liked nothing yet")
        places = shortlist_from_ties(
            query,
            close,
            supports["friends of friends"],
            supports["co-visitors"],
            self._around(query, frequent, history.likes),
        )
        values = {name: v for kind, given in supports.items() for name, v in relative(kind, given[places]).items()}
        values |= {
            f"friends' {name}": v
            for name, v in among_frequent_places(query, places, frequent, regular[frequent]).items()
        }
        values |= {"likes": np.log1p(history.likes[places]), "many likes": np.log1p(history.likes[places] / 10)}
        values |= Profile(query).frequent_places(places) | nearness(query, places)
        return Signals(places, values)

    def explain(self, query: Query, places: Indices) -> list[Reason | None]:
        evidence, history = query.evidence, query.evidence.derive(History)
        friends, _ = row(evidence.friends, query.user)
        circle, _ = two_hops_away(evidence.friends, query.user, most=len(evidence.users))

        entries, _ = spans(history.indptr, friends)

        def reason(place: int, liked: Reason | None, strangers: reasons.Opinions) -> Reason | None:
            if liked:
                return liked
            went = entries[history.place[entries] == place]
            if len(went) and (history.preference[went] == 1).all():
                users = evidence.user_ids[history.user[went]].tolist()
                return Reason(
                    kind="friends-went", text=f"{len(users)} of your friends checked in", users=users[:MAX_IDS]
                )
            return reasons.friends_in_common_liked(strangers)

        all_opinions = reasons.opinions_of_strangers(history, places, circle, query.user)
        return list(map(reason, places, reasons.friends_liked(query, places), all_opinions))

    @staticmethod
    def _support(query: Query, users: Indices, weights: Floats) -> Floats:
        """For every place, the summed weight of those users who liked it. No weight rests on a private check-in."""
        return Neighbours(users, weights, weights).support(query.privacy)

    @staticmethod
    def _around(query: Query, frequent: Indices, likes: Floats) -> Floats:
        """For every place, likes / (km + 5), with km to the nearest of the friends' most frequent places."""
        places = query.evidence.places
        anchors = places.points[frequent[places.located[frequent]][-ANCHORS:]]
        return likes / (nearest_km(places.axes, anchors) + 5) if len(anchors) else np.zeros(len(likes))

    @staticmethod
    def _regular_places(history: History, friends: Indices, closeness: Floats) -> Floats:
        """For every place, the sum over friends of  closeness * preference * sqrt(visits) / their places^0.7.

        It is high where friends with few places keep returning, so it finds where they live and not where they travel.
        """
        entries, which = spans(history.indptr, friends)
        weights = closeness[which] * np.sqrt(history.visits[entries]) / history.sizes[friends][which] ** 0.7
        return np.bincount(history.place[entries], weights * history.preference[entries], history.shape[1]).astype(
            float
        )

    @staticmethod
    def _closeness(query: Query, friends: Indices) -> Floats:
        """For each friend, (1 + mutual friends) * (1 + shared places) / sqrt(their number of friends)."""
        ties, history = query.evidence.friends, query.evidence.derive(History)
        positions, which = spans(ties.indptr, friends)
        mutual = np.bincount(which, among(ties.indices[positions], friends, history.shape[0]), len(friends))
        entries, whose = spans(history.indptr, friends)
        own = history.place[history.of(query.user)]
        shared = np.bincount(whose, among(history.place[entries], own, history.shape[1]), len(friends))
        return (1 + mutual) * (1 + shared) / np.sqrt(ties.indptr[friends + 1] - ties.indptr[friends])
