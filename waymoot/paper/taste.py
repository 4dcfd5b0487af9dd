"""RatAg's skill: what people of similar taste thought."""

from ontology.recommendation import Reason
from waymoot.arrays import Indices
from waymoot.evidence import row
from waymoot.paper.neighbours import Neighbours, mean_centred, pearson
from waymoot.proposer import Abstain, Proposer, Query, Scores
from waymoot.reasons import of_raters, people


class PaperTaste(Proposer):
    def rank(self, query: Query) -> Scores:
        neighbours = self._neighbours(query)
        return mean_centred(query.evidence, neighbours, query.evidence.mean_ratings[query.user].item())

    def explain(self, query: Query, places: Indices) -> list[Reason | None]:
        alike = self._neighbours(query).users
        verdicts = of_raters(query.evidence, alike, places)
        return [verdict.reason("taste", f"{people(verdict.likes)} of similar taste liked it") for verdict in verdicts]

    def _neighbours(self, query: Query) -> Neighbours:
        _, stars = row(query.evidence.ratings, query.user)
        if query.user is None or not len(stars):
            raise Abstain("this user has rated nothing yet")
        if stars.min() == stars.max():
            raise Abstain("this user's ratings are all the same, so they correlate with nobody's")
        neighbours = pearson(query.evidence, query.user).nearest(self.settings.paper.neighbours, besides=query.user)
        if not neighbours:
            raise Abstain("nobody's ratings agree with this user's yet")
        return neighbours
