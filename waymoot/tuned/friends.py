"""FrAg's ranking: summed support from friends, from their friends, and from people who go where friends go."""

import numpy as np

from ontology.fields import MAX_IDS
from ontology.recommendation import Reason
from waymoot import reasons
from waymoot.arrays import Floats, Indices, among, best
from waymoot.evidence.history import History
from waymoot.proposer import Abstain, Query
from waymoot.tuned.blend import Blend, Signals, relative, weighted
from waymoot.tuned.geography import AMONG_FREQUENT_PLACES, FREQUENT_PLACES, NEARNESS, among_frequent_places, nearness
from waymoot.tuned.neighbours import CoVisitors, Neighbours
from waymoot.tuned.profile import ANCHORS, Profile
from waymoot.tuned.ties import refuse_examples, shortlist_from_ties, two_hops_away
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
        refuse_examples(query)
        evidence, history, area = query.evidence, query.evidence.history, query.area
        if not len(friends := query.friends):
            raise Abstain(f"this user has no friends {'in common with the group' if query.request.with_ else 'yet'}")
        closeness = self._closeness(query, friends)
        liked, regular = self._regular_places(history, friends, closeness)
        top = best(evidence.places.order(liked), regular, FREQUENT_PLACES)[::-1]
        frequent, frequency = liked[top], regular[top]
        supports = {
            "close friends": self._support(query, friends, closeness),
            "friends of friends": self._support(query, *two_hops_away(query, evidence.friendships)),
            "co-visitors": CoVisitors(query.privacy, frequent, query.user).random_walk(frequency, damping=0.75),
            "regular places": area.sums(liked, regular),
        }
        if "friends" in weighted(SUPPORTS, self.unweighted(query)):
            supports["friends"] = self._support(query, friends, np.ones(len(friends)))
        if not (len(liked) or supports["friends of friends"].any()):
            raise Abstain("this user's friends have liked nothing yet")
        further = supports["friends of friends"], supports["co-visitors"], self._around(query, frequent)
        slots = area.slots(places := shortlist_from_ties(query, supports["close friends"], *further))
        values = {name: v for kind, given in supports.items() for name, v in relative(kind, given[slots]).items()}
        values |= {
            f"friends' {name}": v for name, v in among_frequent_places(query, places, frequent, frequency).items()
        }
        values |= {"likes": np.log1p(history.likes[places]), "many likes": np.log1p(history.likes[places] / 10)}
        values |= Profile(query).frequent_places(places) | nearness(query, places)
        return Signals(places, values)

    def explain(self, query: Query, places: Indices) -> list[Reason | None]:
        evidence, history = query.evidence, query.evidence.history
        circle, _ = two_hops_away(query, evidence.friendships, most=None)
        entries, _ = history.of_users(query.friends)

        def reason(place: int, liked: Reason | None, strangers: reasons.Opinions) -> Reason | None:
            if liked:
                return liked
            went = entries[history.place[entries] == place]
            if len(went) and (history.preference[went] == 1).all():
                users = sorted(evidence.user_ids[history.user[went]])
                text, values = f"{len(users)} of your friends checked in", {"people": len(users)}
                return Reason(kind="friends-went", text=text, values=values, users=users[:MAX_IDS])
            return reasons.friends_in_common_liked(strangers)

        all_opinions = reasons.opinions_of_strangers(history, places, circle, query.user)
        return list(map(reason, places, reasons.friends_liked(query, places), all_opinions))

    @staticmethod
    def _support(query: Query, users: Indices, weights: Floats) -> Floats:
        """Over the area: the summed weight of those users who liked it. No weight rests on a private check-in."""
        return Neighbours(users, weights, weights).support(query.privacy)

    @staticmethod
    def _around(query: Query, frequent: Indices) -> Floats:
        """Over the area: likes / (km + 5), with km to the nearest of the friends' most frequent places."""
        places, likes = query.evidence.places, query.area.pick(query.evidence.history.likes)
        anchors = places.points[frequent[places.located[frequent]][-ANCHORS:]]
        return likes / (nearest_km(query.area.axes, anchors) + 5) if len(anchors) else np.zeros(len(likes))

    @staticmethod
    def _regular_places(history: History, friends: Indices, closeness: Floats) -> tuple[Indices, Floats]:
        """The places that friends liked, each with their sum of  closeness * preference * sqrt(visits) / places^0.7.

        It is high where friends with few places keep returning, so it finds where they live and not where they travel.
        """
        entries, which = history.of_users(friends)
        weights = closeness[which] * np.sqrt(history.visits[entries]) / history.sizes[friends][which] ** 0.7
        places, place = np.unique(history.place[entries], return_inverse=True)
        sums = np.bincount(place, weights * history.preference[entries], len(places)).astype(float)
        return places[sums > 0], sums[sums > 0]

    @staticmethod
    def _closeness(query: Query, friends: Indices) -> Floats:
        """For each friend, (1 + mutual friends) * (1 + shared places) / sqrt(their number of friends)."""
        ties, history = query.evidence.friendships, query.evidence.history
        rows, which = ties.of_users(friends)
        mutual = np.bincount(which, among(ties.other[rows], friends, history.shape[0]), len(friends))
        entries, whose = history.of_users(friends)
        own = history.place[history.of(query.user)]
        shared = np.bincount(whose, among(history.place[entries], own, history.shape[1]), len(friends))
        return (1 + mutual) * (1 + shared) / np.sqrt(ties.sizes[friends])
