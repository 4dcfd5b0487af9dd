"""What a developer would pick instead, as proposers for `waymoot evaluate --proposer scripts/peers.py:ALS`.

Each picks its settings on the same replay that the society tunes on. They keep their models in memory, users and all,
so they are for evaluation only. ALS and SVD need the `peers` extra. EASE and UserKNN are built into `evaluate`, and
can be named here for `--join`.
"""

from typing import Any

import numpy as np
from scipy.sparse import csr_array, csr_matrix

from waymoot.evaluation.collaborative import EASE, Peer, Scorer, UserKNN
from waymoot.evidence import Evidence
from waymoot.proposer import Abstain, Model, Proposer, Query, Scores
from waymoot.tuning.replay import Replay
from waymoot.world.geo import distance_km

__all__ = ["ALS", "EASE", "SVD", "NearAndPopular", "RP3beta", "UserKNN"]


class RP3beta(Peer):
    """Paudel et al. 2016: a three-step random walk, divided by a power of popularity."""

    GRID = (0, 0.15, 0.3, 0.5)

    def fit(self, visits: csr_array, setting: float) -> Scorer:
        by_user, by_place = np.maximum(visits.sum(axis=1), 1), np.maximum(visits.sum(axis=0), 1)
        return lambda user: (visits @ (visits[[user]].toarray()[0] / by_place) / by_user) @ visits / by_place**setting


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
    POSITIONED = True

    def fit(self, visits: csr_array, setting: float) -> Scorer:
        self.power = setting
        return lambda _: self.popularity

    def rank(self, query: Query) -> Scores:
        if not query.request.at:
            raise Abstain("it needs a position")
        km = distance_km(query.request.at, query.evidence.places.lat, query.evidence.places.lon)
        return Scores(np.arange(len(km)), np.log1p(self.popularity) - self.power * np.log(km + 0.1))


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
