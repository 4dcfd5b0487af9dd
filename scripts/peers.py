"""What a developer would pick instead, as proposers for `waymoot evaluate --proposer scripts/peers.py:EASE`.

Each picks its settings on the same replay that the society tunes on. They keep their models in memory, users and all,
so they are for evaluation only. ALS and SVD need the `peers` extra.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, ClassVar

import numpy as np
from scipy.linalg import inv
from scipy.sparse import csr_array, csr_matrix

from waymoot.arrays import Floats, best
from waymoot.evaluation.metrics import ranking
from waymoot.evidence import Evidence
from waymoot.proposer import Abstain, Model, Proposer, Query, Scores
from waymoot.tuning.replay import Case, Replay
from waymoot.tuning.segments import Segment
from waymoot.world.geo import distance_km

Scorer = Callable[[int], Floats]
"""From a user's row to a score for every place."""
CASES = 600


class Peer(Proposer):
    """A recommender that picks its setting from GRID on the replay. Unknown users get the most popular places.

    It learns from all places visited or from the liked ones, whichever does better.
    """

    GRID: ClassVar[tuple[Any, ...]]

    @abstractmethod
    def fit(self, visits: csr_array, setting: Any) -> Scorer: ...

    def learn(self, evidence: Evidence) -> Model:
        replay = Replay(evidence)
        positioned = isinstance(self, NearAndPopular)
        cases = [case for case in replay.cases if case.segment != Segment.NEW and bool(case.request.at) == positioned]
        replayed = cases[0].evidence if cases else replay.evidence
        choices = [(liked, setting) for liked in {False, bool(evidence.ratings.nnz)} for setting in self.GRID]
        self._use(evidence, *max(choices, key=lambda choice: self._trial(replayed, choice, cases[-CASES:])))
        return {}

    def rank(self, query: Query) -> Scores:
        known = query.user is not None and self.sizes[query.user]
        return Scores(np.arange(len(self.popularity)), self.scorer(query.user or 0) if known else self.popularity)

    def _use(self, evidence: Evidence, liked: bool, setting: Any) -> None:
        history = evidence.history
        visits = history.matrix((history.preference == 1 if liked else history.preference >= 0).astype(np.float32))
        visits.eliminate_zeros()
        self.sizes, self.popularity = visits.sum(axis=1), visits.sum(axis=0).astype(float)
        self.setting, self.scorer = setting, self.fit(visits, setting)

    def _trial(self, evidence: Evidence, choice: tuple[bool, Any], cases: list[Case]) -> float:
        self._use(evidence, *choice)
        return sum(self._ndcg(cases))

    def _ndcg(self, cases: list[Case]) -> Iterator[float]:
        for case in cases:
            query = Query(case.evidence, case.request)
            top = self.rank(query).top(query)
            yield ranking(list(map(str, top[:10])), set(map(str, case.truth)), 10)["ndcg"][0]


class EASE(Peer):
    """Steck 2019, over the whole catalogue, by the Woodbury identity: G = (X X' + ridge I)^-1 is users by users."""

    GRID = (30, 100, 300, 1000)

    def fit(self, visits: csr_array, setting: float) -> Scorer:
        gram = inv((visits @ visits.T).toarray() + setting * np.eye(visits.shape[0], dtype=np.float32))
        by_place = visits.T.tocsr()
        blocks = (by_place[start : start + 2000] for start in range(0, by_place.shape[0], 2000))
        leverage = np.concatenate([block.multiply(block @ gram).sum(axis=1) for block in blocks])
        return lambda user: -(by_place @ gram[user]) * setting / (1 - leverage)


class RP3beta(Peer):
    """Paudel et al. 2016: a three-step random walk, divided by a power of popularity."""

    GRID = (0, 0.15, 0.3, 0.5)

    def fit(self, visits: csr_array, setting: float) -> Scorer:
        by_user, by_place = np.maximum(visits.sum(axis=1), 1), np.maximum(visits.sum(axis=0), 1)
        return lambda user: (visits @ (visits[[user]].toarray()[0] / by_place) / by_user) @ visits / by_place**setting


class UserKNN(Peer):
    """The summed cosine of the nearest users."""

    GRID = (50, 200)

    def fit(self, visits: csr_array, setting: int) -> Scorer:
        norms = np.sqrt(np.maximum(visits.sum(axis=1), 1))

        def score(user: int) -> Floats:
            cosine = visits @ visits[[user]].toarray()[0] / norms
            cosine[user] = 0
            nearest = best(np.arange(len(cosine)), cosine.astype(float), setting)
            return cosine[nearest] @ visits[nearest]

        return score


class ALS(Peer):
    """The implicit library's alternating least squares: factors, regularisation and confidence."""

    GRID = ((16, 30, 5), (64, 20, 2), (128, 60, 10))

    def fit(self, visits: csr_array, setting: tuple[int, float, float]) -> Scorer:
        from implicit.als import AlternatingLeastSquares

        model = AlternatingLeastSquares(*setting, random_state=0)
        model.fit(
            csr_matrix((visits.data, visits.indices.astype(np.int32), visits.indptr.astype(np.int32)), visits.shape),
            False,
        )
        return lambda user: model.item_factors @ model.user_factors[user]


class NearAndPopular(Peer):
    """Popularity over a power of the distance."""

    GRID = (1, 1.5, 2, 3)

    def fit(self, visits: csr_array, setting: float) -> Scorer:
        return lambda _: self.popularity

    def rank(self, query: Query) -> Scores:
        if not query.request.at:
            raise Abstain("it needs a position")
        km = distance_km(query.request.at, query.evidence.places.lat, query.evidence.places.lon)
        return Scores(np.arange(len(km)), np.log1p(self.popularity) - self.setting * np.log(km + 0.1))


class SVD(Proposer):
    """The Surprise library's biased matrix factorisation, for predicted stars: factors and regularisation."""

    GRID = ((10, 0.02), (10, 0.1), (100, 0.02), (100, 0.1))

    def learn(self, evidence: Evidence) -> Model:
        replay = Replay(evidence)
        held = replay.held & ~np.isnan(replay.history.stars)
        truth = list(
            zip(replay.history.user[held], replay.history.place[held], replay.history.stars[held], strict=True)
        )

        def error(setting: tuple[int, float]) -> float:
            model = self._fit(replay.evidence, *setting)
            return sum((model.predict(user, place).est - stars) ** 2 for user, place, stars in truth)

        self.model = self._fit(evidence, *min(self.GRID, key=error))
        return {}

    def rank(self, query: Query) -> Scores:
        if query.request.candidates is None:
            raise Abstain("it is here for its stars")
        places = np.flatnonzero(query.eligible)
        stars = np.array([self.model.predict(query.user, place).est for place in places])
        return Scores(places, stars, stars)

    @staticmethod
    def _fit(evidence: Evidence, factors: int, ridge: float) -> Any:
        import surprise

        ratings = evidence.rows["ratings"][["user", "place", "rating"]]
        train = surprise.Dataset.load_from_df(ratings, surprise.Reader(rating_scale=(1, 5))).build_full_trainset()
        return surprise.SVD(n_factors=factors, reg_all=ridge, n_epochs=30, random_state=0).fit(train)
