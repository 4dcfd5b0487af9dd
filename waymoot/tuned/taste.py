"""RatAg's ranking: what people of similar taste liked, and how many stars the user would give."""

import numpy as np

from ontology.fields import DISLIKED
from ontology.recommendation import Reason
from waymoot.arrays import Floats, Indices, numbered
from waymoot.evidence import Evidence
from waymoot.evidence.privacy import headcount
from waymoot.proposer import Abstain, Model, Query, Scores
from waymoot.reasons import Opinions, naming, people
from waymoot.tuned import linear, stars
from waymoot.tuned.blend import Blend, Signals, relative, shortlist, weighted
from waymoot.tuned.geography import AMONG_FREQUENT_PLACES, NEARNESS, nearness, within_reach
from waymoot.tuned.interest import INTEREST, interest, shared_interest
from waymoot.tuned.popularity import POPULARITY, popularity
from waymoot.tuned.profile import Profile
from waymoot.tuning.replay import Replay

SUPPORTS = {
    "user knn": 0.2,
    "random walk": 0.3,
    "ridge": 0.2,
    "ease": 0.2,
    "recent user knn": 0.1,
    "recent ridge": 0.1,
    "recent ease": 0.0,
    "visited after": 0.1,
    "visited before": 0.0,
    "shared interest": 0.3,
}
"""Each kind of support is two signals, by `relative`. This is the built-in weight of its logarithm."""


class TunedTaste(Blend):
    WEIGHTS = {
        **{f"log {name}": weight for name, weight in SUPPORTS.items()},
        **dict.fromkeys(SUPPORTS, 0.0),
        "svd": 0.5,
        "category": 0.3,
        **POPULARITY,
        **INTEREST,
        **AMONG_FREQUENT_PLACES,
        **NEARNESS,
    }
    EITHER_WAY = frozenset({"likes", "return visits", "trend"})

    def learn(self, evidence: Evidence) -> Model:
        history = evidence.history
        return linear.ease(history, evidence.places) | linear.svd(history, evidence.places)

    def tune(self, evidence: Evidence, replay: Replay) -> tuple[Model, list[Scores | None]]:
        model, scores = super().tune(evidence, replay)
        return model | stars.learn_weights(replay), scores

    def fits(self, model: Model) -> bool:
        return super().fits(model) and stars.fits(model)

    def signals(self, query: Query) -> Signals:
        own = Profile(query)
        if not (len(own.places) or len(query.own.opened)):
            raise Abstain("this user has rated and visited nothing yet")
        if not (own.preference.any() or len(query.own.opened)):
            raise Abstain("this user has liked no place yet")
        unweighted = self.unweighted(query)
        kinds = weighted(SUPPORTS, unweighted) if own.preference.any() else {"shared interest"}
        supports = self._supports(query, own, kinds)
        if not any((support > 0).any() for support in supports.values()):
            where = "this user's places" if query.area.is_whole else "both this user's places and those near here"
            raise Abstain(f"too few others have been to {where} yet")
        likes = query.area.pick(own.history.likes)
        overall = likes * own.around()
        overall *= 2 / max(len(own.places), 1) / overall.max(initial=1e-12)  # a thin history needs more to choose from
        for support in supports.values():
            overall += np.maximum(support, 0) / support.max(initial=1e-12)
        is_wanted = (likes > 0) | (supports.get("shared interest", 0) > 0)
        slots = query.area.slots(places := shortlist(query, within_reach(query, overall * is_wanted)))
        values = {name: v for kind, support in supports.items() for name, v in relative(kind, support[slots]).items()}
        if "svd" not in unweighted:
            values["svd"] = linear.by_svd(query, own.places, own.preference * (0.3 + own.recency), places)
        values |= popularity(query.evidence, places) | interest(query.evidence, places) | own.categories(places)
        values |= own.frequent_places(places) | nearness(query, places)
        return Signals(places, values)

    @staticmethod
    def _supports(query: Query, own: Profile, kinds: set[str]) -> dict[str, Floats]:
        """Over the area: those kinds of support."""
        covisitors, supports = own.covisitors, {}
        if "user knn" in kinds:
            supports["user knn"] = covisitors.user_knn(own.preference * own.visits**0.3)
        if "recent user knn" in kinds:
            supports["recent user knn"] = covisitors.user_knn(own.recency / covisitors.visitors**0.25, liked_too=False)
        if "random walk" in kinds:
            supports["random walk"] = covisitors.random_walk((0.2 + own.preference) * (0.3 + own.recency))
        lasting_and_recent = 0.5 + 0.5 * own.preference, own.recency
        if kinds & {"ridge", "recent ridge"}:
            solved = zip(("ridge", "recent ridge"), covisitors.ridge(*lasting_and_recent), strict=True)
            supports |= {kind: neighbours.support(query.privacy) for kind, neighbours in solved if kind in kinds}
        for kind, direction in (("visited after", 1), ("visited before", -1)):
            if kind in kinds:
                supports[kind] = covisitors.next_places(own.recency, direction)
        if kinds & {"ease", "recent ease"}:
            scores = zip(("ease", "recent ease"), linear.by_ease(query, own.places, *lasting_and_recent), strict=True)
            supports |= {kind: support for kind, support in scores if kind in kinds}
        if "shared interest" in kinds and query.evidence.feedback.sizes.any():
            supports["shared interest"] = shared_interest(query)
        return supports

    def explain(self, query: Query, places: Indices) -> list[Reason | None]:
        """Say how many people who liked one of the user's own places liked this one too.

        It names the own place with the best (likes - dislikes) / sqrt(visitors). Check-ins count only where three
        agree.
        """
        own = Profile(query)
        history, covisitors, catalogue = own.history, own.covisitors, query.evidence.places
        both_liked = (history.preference[covisitors.entries] == 1) & (own.preference[covisitors.which] == 1)
        users, links = covisitors.users[both_liked], covisitors.which[both_liked]
        rated = history.rated[covisitors.entries[both_liked]]
        nameable = catalogue.is_visible(own.places, query.request.user)

        entries, which = history.at_places(places)
        visitors, visitor = numbered(history.user[entries], history.shape[0])
        # `opinions` is the winners by their visitors: who liked it, who liked it by a rating, and who disliked it.
        # `went` is those visitors by the user's own places: who liked it, and who liked it by a rating.
        opinions, went = np.zeros((3, len(places), visitors + 1)), np.zeros((2, visitors + 1, len(own.places)))
        liked, disliked = history.preference[entries] == 1, history.stars[entries] <= DISLIKED
        opinions[:, which, visitor[history.user[entries]]] = liked, liked & history.rated[entries], disliked
        went[:, visitor[users], links] = np.ones(len(users)), rated

        def counted(everyone: Floats, raters: Floats) -> Floats:
            openly = raters @ went[1]
            return headcount(openly, everyone @ went[0] - openly) * nameable * (own.places != places[:, None])

        def reason(likes: Floats, dislikes: Floats) -> Reason | None:
            if not likes.any():
                return None
            link = int(((likes - dislikes) / np.sqrt(covisitors.visitors)).argmax())
            other = naming(catalogue, own.places[link])
            shared = Opinions(int(likes[link]), int(dislikes[link]))
            return shared.reason("taste", f"{people(shared.likes)} who liked {other['name']} liked it too", **other)

        return list(map(reason, counted(opinions[0], opinions[1]), counted(opinions[2], opinions[2])))

    def predict(self, query: Query, places: Indices) -> Floats | None:
        return stars.predict(query, places)
