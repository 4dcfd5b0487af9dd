"""ClusterAg's ranking: places like the user's own, in kind or in audience, or of the kinds that they said they like."""

import numpy as np

from ontology.recommendation import Reason
from waymoot.arrays import Floats, Indices
from waymoot.evidence import Evidence
from waymoot.proposer import Abstain, Model, Query
from waymoot.tuned import factors
from waymoot.tuned.appeal import APPEAL, appeal, draw
from waymoot.tuned.blend import Blend, Signals, relative, shortlist
from waymoot.tuned.geography import AMONG_FREQUENT_PLACES, NEARNESS, ON_THE_MOVE, nearness
from waymoot.tuned.likeness import Likeness
from waymoot.tuned.popularity import popularity
from waymoot.tuned.profile import Profile

KINDS_BESIDE_AUDIENCE = 0.7
"""What likeness in kind counts for in the shortlist, beside 1 for each variant of the factors."""


class TunedClusters(Blend):
    WEIGHTS = {
        "likeness": 7.0,
        "said to like": 2.5,
        **{f"log {name}": 0.4 for name in factors.VARIANTS},
        **dict.fromkeys(factors.VARIANTS, 0.0),
        "category": 0.2,
        "likes": 0.6,
        "share who liked": 0.5,
        **APPEAL,
        **AMONG_FREQUENT_PLACES,
        **NEARNESS,
    }
    POSITIONED = ON_THE_MOVE | {f"log {name}": 0.1 for name in factors.VARIANTS}
    EITHER_WAY = frozenset({"likes"})

    def learn(self, evidence: Evidence) -> Model:
        return factors.learn(evidence)

    def signals(self, query: Query) -> Signals:
        own, area, likes = Profile(query), query.area, query.evidence.history.likes
        if not (len(own.places) or len(query.own.opened) or query.leanings.tastes):
            raise Abstain("this user has been nowhere yet, and has stated no taste")
        (slots,) = area.pick(query.choices.may_pass).nonzero()
        near, support = area.places(slots), np.zeros(len(area))
        likeness, audiences = Likeness(own), factors.scores(query, near)
        if not (likeness.is_known or query.leanings.tastes or audiences):
            raise Abstain("this user's places show no taste yet: they are too few, or have no categories")
        taste = sum(self.WEIGHTS[name] * values for name, values in self._taste(query, likeness, near).items())
        alike = np.exp(taste) * np.sqrt(likes[near] + 1) * draw(query, near)
        alike *= KINDS_BESIDE_AUDIENCE / alike.max(initial=1e-12)
        support[slots] = sum((each.clip(0) / each.max(initial=1e-12) for each in audiences.values()), alike)
        places = shortlist(query, support * ((query.km + 0.2) ** -1.5 if query.request.at else own.around()))
        values = self._taste(query, likeness, places) | appeal(query, places)
        for name, scores in audiences.items():
            values |= relative(name, scores[near.searchsorted(places)])
        values |= {name: each for name, each in popularity(query.evidence, places).items() if name in self.WEIGHTS}
        return Signals(places, values | own.categories(places) | own.frequent_places(places) | nearness(query, places))

    def explain(self, query: Query, places: Indices) -> list[Reason | None]:
        likeness = Likeness(Profile(query))

        def reason(place: int, is_liked: bool) -> Reason | None:
            if place in query.own.saved:
                return Reason(kind="saved", text="you saved it")
            if is_liked and (category := query.leanings.taste_for(place)):
                text = f"{category.replace('_', ' ')}, which you said you like"
                return Reason(kind="stated", text=text, values={"category": category})
            return likeness.reason(place)

        return list(map(reason, places.tolist(), query.leanings.said_to_like(places)))

    @staticmethod
    def _taste(query: Query, likeness: Likeness, places: Indices) -> dict[str, Floats]:
        stated = {"said to like": query.leanings.said_to_like(places) * 1.0} if query.leanings.tastes else {}
        return {"likeness": likeness.of(places)} | stated
