"""TrAg's ranking: summed support from trusted raters, and at a discount from those whom they trust."""

import numpy as np
from scipy.sparse import csr_array

from ontology.recommendation import Reason
from waymoot import reasons
from waymoot.arrays import Floats, Indices, times_rows
from waymoot.evidence import Evidence, row
from waymoot.evidence.history import preference
from waymoot.proposer import Abstain, Query
from waymoot.tuned.blend import Blend, Signals, relative
from waymoot.tuned.geography import NEARNESS, nearness
from waymoot.tuned.ties import shortlist_from_ties, two_hops_away


def _liked_ratings(evidence: Evidence) -> csr_array:
    ratings = evidence.ratings
    return csr_array((preference(ratings.data), ratings.indices, ratings.indptr), shape=ratings.shape)


def _log_likes(evidence: Evidence) -> Floats:
    return np.log1p(evidence.derive(_liked_ratings).sum(axis=0))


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
        evidence, liked = query.evidence, query.evidence.derive(_liked_ratings)
        trusted, degrees = row(evidence.trust, query.user)
        if not len(trusted):
            raise Abstain("this user trusts nobody yet")
        further, weights = two_hops_away(evidence.trust, query.user)
        direct, indirect = times_rows(degrees, liked, trusted), times_rows(weights, liked, further)
        if not (direct.any() or indirect.any()):
            raise Abstain("the people this user trusts have liked nothing yet")
        places = shortlist_from_ties(query, direct, indirect)
        values = relative("trusted", direct[places]) | relative("trusted by trusted", indirect[places])
        values["likes"] = evidence.derive(_log_likes)[places]
        values |= nearness(query, places)
        return Signals(places, values)

    def explain(self, query: Query, places: Indices) -> list[Reason | None]:
        further, _ = two_hops_away(query.evidence.trust, query.user, most=len(query.evidence.users))

        chains = reasons.opinions_of_raters(query.evidence, further, places)
        return [
            direct or chain.reason("trust-chain", f"{reasons.people(chain.likes)} trusted by those you trust liked it")
            for direct, chain in zip(reasons.trusted_liked(query, places), chains, strict=True)
        ]
