"""ContextAg's ranking: what is near, or else what is popular. It never abstains."""

import numpy as np

from ontology.recommendation import Reason
from waymoot import reasons
from waymoot.arrays import Indices
from waymoot.evidence.fallback import nearest_or_most_popular
from waymoot.evidence.privacy import CROWD
from waymoot.proposer import Proposer, Query, Scores


class PaperContext(Proposer):
    def rank(self, query: Query) -> Scores:
        places = nearest_or_most_popular(query.choices, query.evidence.popularity, query.request.depth)
        return Scores(places, -np.arange(len(places), dtype=float), personal=False)

    def explain(self, query: Query, places: Indices) -> list[Reason | None]:
        history = query.evidence.history
        entries, which = history.at_places(places)

        def visited(number: int) -> Reason | None:
            there = entries[which == number]
            visits, rated, others = history.visits[there], history.rated[there], history.user[there] != query.user
            counted = visits if ((visits > rated) & others).sum() >= CROWD else rated
            count = np.count_nonzero(counted[others])
            values = {"visits": int(counted[others].sum()), "people": int(count)}
            return (
                Reason(kind="popular", text=f"{values['visits']} visits by {count} people", values=values)
                if count >= CROWD
                else None
            )

        return [away or visited(number) for number, away in enumerate(reasons.distance_away(query, places))]
