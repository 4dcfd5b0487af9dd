"""RatAg's ranking (msrpra, equations 1 and 2): the ratings of people of similar taste."""

import numpy as np

from ontology.recommendation import Reason
from waymoot.arrays import Indices
from waymoot.paper.neighbours import Neighbours, mean_centred, pearson
from waymoot.proposer import Abstain, Proposer, Query, Scores
from waymoot.reasons import opinions_of_raters, people


class PaperTaste(Proposer):
    def rank(self, query: Query) -> Scores:
        neighbours = self._neighbours(query)
        return mean_centred(
            query.evidence, neighbours, query.evidence.history.mean_stars(np.array([query.user])).item()
        )

    def explain(self, query: Query, places: Indices) -> list[Reason | None]:
        alike = self._neighbours(query).users
        all_opinions = opinions_of_raters(query.evidence, alike, places)
        return [
            opinions.reason("taste", f"{people(opinions.likes)} of similar taste liked it") for opinions in all_opinions
        ]

    def _neighbours(self, query: Query) -> Neighbours:
        stars = query.evidence.history.stars[query.evidence.history.rated_by(query.user)]
        if query.user is None or not len(stars):
            raise Abstain("this user has rated nothing yet")
        if stars.min() == stars.max():
            raise Abstain("this user's ratings are all the same, so they correlate with nobody's")
        neighbours = pearson(query.evidence, query.user).nearest(query, self.settings.paper.neighbours)
        if not neighbours:
            raise Abstain("nobody's ratings agree with this user's yet")
        return neighbours
