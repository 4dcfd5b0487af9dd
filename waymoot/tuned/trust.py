"""TrAg's skill: summed support from trusted raters, and at a discount from those whom they trust."""

import numpy as np
from scipy.sparse import csr_array

from ontology.recommendation import Reason
from waymoot import reasons
from waymoot.arrays import Floats, Indices, times_rows
from waymoot.evidence import Evidence, row
from waymoot.evidence.history import liking
from waymoot.proposer import Abstain, Query
from waymoot.tuned.blend import Blend, Signals, relative
from waymoot.tuned.geography import NEARNESS, nearness
from waymoot.tuned.ties import backed, second_hand


def _liked_ratings(evidence: Evidence) -> csr_array:
    ratings = evidence.ratings
    return csr_array((liking(ratings.data), ratings.indices, ratings.indptr), shape=ratings.shape)


def _admirers(evidence: Evidence) -> Floats:
    return np.log1p(evidence.derive(_liked_ratings).sum(axis=0))


class TunedTrust(Blend):
    """Trust is one-sided, so it reads ratings and never check-ins."""

    WEIGHTS = {
        "log trusted": 0.8,
        "trusted": 0.0,
        "log their trusted": 0.2,
        "their trusted": 0.0,
        "fans": 0.3,
        **NEARNESS,
    }
    READS_CHECKINS = False

    def signals(self, query: Query) -> Signals:
        evidence, liked = query.evidence, query.evidence.derive(_liked_ratings)
        trusted, degrees = row(evidence.trust, query.user)
        if not len(trusted):
            raise Abstain("this user trusts nobody yet")
        further, weights = second_hand(evidence.trust, query.user)
        direct, indirect = times_rows(degrees, liked, trusted), times_rows(weights, liked, further)
        if not (direct.any() or indirect.any()):
            raise Abstain("the people this user trusts have liked nothing yet")
        places = backed(query, direct, indirect)
        values = relative("trusted", direct[places]) | relative("their trusted", indirect[places])
        values["fans"] = evidence.derive(_admirers)[places]
        values |= nearness(query, places)
        return Signals(places, values)

    def explain(self, query: Query, places: Indices) -> list[Reason | None]:
        further, _ = second_hand(query.evidence.trust, query.user, most=len(query.evidence.users))

        chains = reasons.of_raters(query.evidence, further, places)
        return [
            direct or chain.reason("trust-chain", f"{reasons.people(chain.likes)} trusted by those you trust liked it")
            for direct, chain in zip(reasons.trusted_liked(query, places), chains, strict=True)
        ]
