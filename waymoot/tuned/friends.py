"""FrAg's skill: summed support from friends, from people who share them, and from people who go where they go."""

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
from waymoot.tuned.ties import backed, second_hand
from waymoot.world.geo import nearest_km

SUPPORTS = {"friends": 0.6, "close friends": 0.2, "home ground": 0.0, "circle": 0.2, "like friends": 0.1}


class TunedFriends(Blend):
    WEIGHTS = {
        **{f"log {name}": weight for name, weight in SUPPORTS.items()},
        **dict.fromkeys(SUPPORTS, 0.0),
        **{f"friends' {name}": 0.0 for name in AMONG_FREQUENT_PLACES},
        **AMONG_FREQUENT_PLACES,
        **NEARNESS,
        "fans": 0.3,
        "many fans": 0.0,
    }

    def signals(self, query: Query) -> Signals:
        evidence, history = query.evidence, query.evidence.derive(History)
        friends, _ = row(evidence.friends, query.user)
        if not len(friends):
            raise Abstain("this user has no friends yet")
        closeness = self._closeness(query, friends)
        close, home = self._support(query, friends, closeness), self._home_ground(history, friends, closeness)
        frequent = (home > 0).nonzero()[0]
        frequent = frequent[best(frequent, home[frequent], FREQUENT_PLACES)][::-1]
        supports = {
            "friends": self._support(query, friends, np.ones(len(friends))),
            "close friends": close,
            "home ground": home,
            "circle": self._support(query, *second_hand(evidence.friends, query.user)),
            "like friends": CoVisitors(query.discretion, frequent, query.user).walk(home[frequent], damping=0.75),
        }
        if not (close.any() or supports["circle"].any()):
            raise Abstain("this user's friends have liked nothing yet")
        places = backed(
            query,
            close,
            supports["circle"],
            supports["like friends"],
            self._around(query, frequent, history.fans),
        )
        values = {name: v for kind, given in supports.items() for name, v in relative(kind, given[places]).items()}
        values |= {
            f"friends' {name}": v for name, v in among_frequent_places(query, places, frequent, home[frequent]).items()
        }
        values |= {"fans": np.log1p(history.fans[places]), "many fans": np.log1p(history.fans[places] / 10)}
        values |= Profile(query).frequent_places(places) | nearness(query, places)
        return Signals(places, values)

    def explain(self, query: Query, places: Indices) -> list[Reason | None]:
        evidence, history = query.evidence, query.evidence.derive(History)
        friends, _ = row(evidence.friends, query.user)
        circle, _ = second_hand(evidence.friends, query.user, most=len(evidence.users))

        entries, _ = spans(history.indptr, friends)

        def reason(place: int, liked: Reason | None, strangers: reasons.Verdict) -> Reason | None:
            if liked:
                return liked
            went = entries[history.place[entries] == place]
            if len(went) and (history.liking[went] == 1).all():
                users = evidence.user_ids[history.user[went]].tolist()
                return Reason(
                    kind="friends-went", text=f"{len(users)} of your friends checked in", users=users[:MAX_IDS]
                )
            return reasons.in_circle(strangers)

        verdicts = reasons.of_strangers(history, places, circle, query.user)
        return list(map(reason, places, reasons.friends_liked(query, places), verdicts))

    @staticmethod
    def _support(query: Query, users: Indices, weights: Floats) -> Floats:
        """From people whom friendships link to the asker, and no check-in."""
        return Neighbours(users, weights, weights).support(query.discretion)

    @staticmethod
    def _around(query: Query, frequent: Indices, fans: Floats) -> Floats:
        """Popularity near the friends' most frequent places."""
        places = query.evidence.places
        anchors = places.points[frequent[places.located[frequent]][-ANCHORS:]]
        return fans / (nearest_km(places.axes, anchors) + 5) if len(anchors) else np.zeros(len(fans))

    @staticmethod
    def _home_ground(history: History, friends: Indices, closeness: Floats) -> Floats:
        """Where friends keep returning, most of all those who go to few places: where they live, not their travels."""
        entries, which = spans(history.indptr, friends)
        weights = closeness[which] * np.sqrt(history.visits[entries]) / history.sizes[friends][which] ** 0.7
        return np.bincount(history.place[entries], weights * history.liking[entries], history.shape[1]).astype(float)

    @staticmethod
    def _closeness(query: Query, friends: Indices) -> Floats:
        """A friend counts for more with each friend and place that the two share, and for less with many others."""
        ties, history = query.evidence.friends, query.evidence.derive(History)
        positions, which = spans(ties.indptr, friends)
        mutual = np.bincount(which, among(ties.indices[positions], friends, history.shape[0]), len(friends))
        entries, whose = spans(history.indptr, friends)
        own = history.place[history.of(query.user)]
        shared = np.bincount(whose, among(history.place[entries], own, history.shape[1]), len(friends))
        return (1 + mutual) * (1 + shared) / np.sqrt(ties.indptr[friends + 1] - ties.indptr[friends])
