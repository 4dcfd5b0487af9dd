"""TrAg's ranking (msrpra, equation 5): the ratings of people whom the user trusts. It never reads check-ins."""

from ontology.recommendation import Reason
from waymoot import reasons
from waymoot.arrays import Indices
from waymoot.paper.neighbours import Neighbours, trust_weighted
from waymoot.proposer import Abstain, Proposer, Query, Scores


class PaperTrust(Proposer):
    def rank(self, query: Query) -> Scores:
        trusted = Neighbours(*query.evidence.trust_ties.row(query.user))
        if not trusted:
            raise Abstain("this user trusts nobody yet")
        scores = trust_weighted(query.evidence, trusted.nearest(query, self.settings.paper.neighbours))
        if not len(scores.places):
            raise Abstain("the people this user trusts have rated nothing yet")
        return scores

    def explain(self, query: Query, places: Indices) -> list[Reason | None]:
        return reasons.trusted_liked(query, places)
