"""The field's usual baselines, EASE and user kNN, and how such a recommender picks its setting.

They keep their models in memory, users and all, so they are for evaluation only.
"""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from scipy.linalg.lapack import spotrf, spotri
from scipy.sparse import csr_array

from waymoot.arrays import Floats, best, times_rows
from waymoot.evaluation.metrics import ranking
from waymoot.evidence import Evidence, row
from waymoot.proposer import Model, Proposer, Query, Scores
from waymoot.tuning.replay import Case, Replay
from waymoot.tuning.segments import Segment

Scorer = Callable[[int], Floats]
"""From a user's row to a score for every place."""
CASES = 600
"""The most cases of the replay that a setting is tried on."""
WIDEST = 6000
"""The most rows of the dense matrix that EASE inverts. It then takes 144 MB."""


class Choice(NamedTuple):
    liked: bool
    """Whether to learn from the liked places only, or from all that were visited."""
    setting: Any


class Peer(Proposer):
    """A recommender that picks its setting from GRID on the replay. Unknown users get the most popular places."""

    GRID: ClassVar[tuple[Any, ...]]
    POSITIONED: ClassVar[bool] = False
    """Whether its setting is picked on the requests that have a position, or on the others."""

    @abstractmethod
    def fit(self, visits: csr_array, setting: Any) -> Scorer: ...

    def learn(self, evidence: Evidence) -> Model:
        self.train(evidence, evidence.derive(self.best_choice))
        return {}

    def rank(self, query: Query) -> Scores:
        known = query.user is not None and self.sizes[query.user]
        return Scores(np.arange(len(self.popularity)), self.scorer(query.user or 0) if known else self.popularity)

    def train(self, evidence: Evidence, choice: Choice) -> Self:
        history = evidence.history
        visits = history.matrix((history.preference >= (1 if choice.liked else 0)).astype(np.float32))
        visits.eliminate_zeros()
        self.sizes, self.popularity = visits.sum(axis=1), visits.sum(axis=0).astype(float)
        self.scorer = self.fit(visits, choice.setting)
        return self

    @classmethod
    def best_choice(cls, evidence: Evidence) -> Choice:
        """The choice with the highest nDCG@10 on the evidence's replay, or the first if that has no case."""
        choices = [Choice(liked, setting) for liked in {False, bool(evidence.ratings.nnz)} for setting in cls.GRID]
        known = (case for case in Replay(evidence).cases if case.segment != Segment.NEW)
        cases = [case for case in known if bool(case.request.at) == cls.POSITIONED][-CASES:]
        if not cases:
            return choices[0]
        return max(choices, key=lambda choice: sum(map(cls().train(cases[0].evidence, choice)._ndcg, cases)))

    def _ndcg(self, case: Case) -> float:
        query = Query(case.evidence, case.request)
        top = self.rank(query).top(query)
        return ranking(list(map(str, top[:10])), set(map(str, case.truth)), 10)["ndcg"][0]


class EASE(Peer):
    """Steck 2019: with P = (X'X + ridge I)^-1, a user x who has not been to place j scores it -(x P)_j / P_jj.

    With fewer users than visited places it is solved on the users' side, which gives the same scores. With more than
    WIDEST of both, it covers the WIDEST most visited places, and the others score 0.
    """

    GRID = (30, 100, 300, 1000)

    def fit(self, visits: csr_array, setting: float) -> Scorer:
        users, places = visits.shape[0], max(int(np.count_nonzero(visits.sum(axis=0))), 1)
        if users <= min(places, WIDEST):
            return self._by_users(visits, setting)
        return self._by_places(visits, setting, min(places, WIDEST))

    @staticmethod
    def _by_places(visits: csr_array, ridge: float, count: int) -> Scorer:
        visitors = visits.sum(axis=0).astype(float)
        covered = best(np.arange(len(visitors)), visitors, count)
        block = visits[:, covered]
        precision = _inverse(block.T @ block, ridge)

        def score(user: int) -> Floats:
            scores = np.zeros(len(visitors))
            scores[covered] = -precision[row(block, user)[0]].sum(axis=0) / precision.diagonal()
            return scores

        return score

    @staticmethod
    def _by_users(visits: csr_array, ridge: float) -> Scorer:
        """By the Woodbury identity, with G = (X X' + ridge I)^-1:  X P = G X,  and  P_jj = (1 - x_j' G x_j) / ridge."""
        inverse, by_place = _inverse(visits @ visits.T, ridge), visits.T.tocsr()
        blocks = (by_place[start : start + 2000] for start in range(0, by_place.shape[0], 2000))
        leverage = np.concatenate([block.multiply(block @ inverse).sum(axis=1) for block in blocks])
        return lambda user: -(by_place @ inverse[user]) * ridge / (1 - leverage)


def _inverse(gram: csr_array, ridge: float) -> Floats:
    """(gram + ridge I)^-1, by Cholesky's factorisation."""
    dense = gram.toarray(order="F")
    dense[np.diag_indices_from(dense)] += ridge
    upper, _ = spotri(spotrf(dense, overwrite_a=True)[0], overwrite_c=True)
    upper += np.triu(upper, 1).T
    return upper.T


class UserKNN(Peer):
    """A place scores the summed cosine between the asker and those of their k nearest users who have been there."""

    GRID = (50, 200)

    def fit(self, visits: csr_array, setting: int) -> Scorer:
        by_place, norms = visits.T.tocsr(), np.sqrt(np.maximum(visits.sum(axis=1), 1))

        def score(user: int) -> Floats:
            own, ones = row(visits, user)
            cosine = times_rows(ones, by_place, own) / norms / norms[user]
            cosine[user] = 0
            (alike,) = cosine.nonzero()
            nearest = alike[best(alike, cosine[alike], setting)]
            return times_rows(cosine[nearest], visits, nearest)

        return score
