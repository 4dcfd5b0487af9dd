"""TrAg's ranking: summed support from trusted raters, and at a discount from those whom they trust."""

import numpy as np

from ontology.recommendation import Reason
from waymoot import reasons
from waymoot.arrays import Floats, Indices, at_or_zero
from waymoot.evidence import Evidence
from waymoot.proposer import Abstain, Query
from waymoot.tuned.blend import Blend, Signals, relative
from waymoot.tuned.geography import NEARNESS, nearness
from waymoot.tuned.ties import refuse_examples, shortlist_from_ties, two_hops_away


def _log_likes(evidence: Evidence) -> Floats:
    """A statistic: how many people liked each place by their ratings, as a logarithm."""
    history = evidence.history
    return np.log1p(np.bincount(history.place, history.preference * history.rated, history.shape[1]))


class TunedTrust(Blend):
    """It reads ratings and never check-ins, since a person does not choose who trusts them."""

    WEIGHTS = {
        "log trusted": 0.8,
        "trusted": 0.0,
        "log trusted by trusted": 0.2,
        "trusted by trusted": 0.0,
        "likes": 0.3,
        **NEARNESS,
    }
    READS_CHECKINS = False

    def signals(self, query: Query) -> Signals:
        refuse_examples(query)
        ties, history, area = query.evidence.trust_ties, query.evidence.history, query.area
        trusted, degrees = ties.row(query.user)
        if not len(trusted):
            raise Abstain("this user trusts nobody yet")

        def liked(users: Indices, weights: Floats) -> tuple[Indices, Floats]:
            entries, which = history.ratings_of(users)
            return history.place[entries], weights[which] * history.preference[entries]

        likes = liked(trusted, degrees), liked(*two_hops_away(query, ties))
        if not any(amounts.any() for _, amounts in likes):
            raise Abstain("the people this user trusts have liked nothing yet")
        direct, indirect = (area.sums(*each) for each in likes)
        slots = area.slots(places := shortlist_from_ties(query, direct, indirect))
        values = relative("trusted", direct[slots]) | relative("trusted by trusted", indirect[slots])
        values["likes"] = at_or_zero(query.evidence.statistic(_log_likes), places)
        values |= nearness(query, places)
        return Signals(places, values)

    def explain(self, query: Query, places: Indices) -> list[Reason | None]:
        further, _ = two_hops_away(query, query.evidence.trust_ties, most=None)
        chains = reasons.opinions_of_raters(query.evidence, further, places)
        return [
            direct or chain.reason("trust-chain", f"{reasons.people(chain.likes)} trusted by those you trust liked it")
            for direct, chain in zip(reasons.trusted_liked(query, places), chains, strict=True)
        ]
