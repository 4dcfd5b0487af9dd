"""The peer that a strong team would build, for `waymoot evaluate --proposer scripts/boosted.py:LightGBM`.

It needs the `peers` extra, and is for evaluation only.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from statistics import fmean
from typing import Any, cast

import numpy as np
from scipy.stats import rankdata

from ontology.recommendation import MAX_K
from waymoot.arrays import Floats, Indices, Mask, best
from waymoot.evaluation.collaborative import Peer
from waymoot.evaluation.metrics import ranking
from waymoot.evidence import Evidence
from waymoot.evidence.eligibility import ALL
from waymoot.proposer import Model, Proposer, Query, Scores, load_proposer
from waymoot.tuning.replay import Replay
from waymoot.world.geo import chord_km

PEERS = [
    cast(type[Peer], load_proposer(f"{Path(__file__).with_name('peers.py')}:{name}"))
    for name in ("EASE", "RP3beta", "UserKNN", "ALS", "NearAndPopular")
]
RECENT = 0.2
"""The latest share of all visits, whose places count as popular of late."""
FOLDS = 3
PARAMETERS = {
    "objective": "lambdarank",
    "metric": "ndcg",
    "eval_at": [10],
    "num_leaves": 15,
    "min_data_in_leaf": 100,
    "feature_fraction": 0.5,
    "lambda_l2": 10,
    "max_bin": 63,
    "force_col_wise": True,
    "deterministic": True,
    "verbose": -1,
}
SMALL_STEPS = {"learning_rate": 0.05, "num_iterations": 500, "early_stopping_round": 40}
LARGE_STEPS = {
    "learning_rate": 0.1,
    "num_iterations": 200,
    "early_stopping_round": 20,
    "lambdarank_truncation_level": 13,
}
MANY_ROWS = 500_000
"""From this many candidates in all, it takes the large steps, as the small ones would need many minutes."""

Ranker = Callable[[Floats], Floats]
"""From the candidates' features to their scores."""
Example = tuple[Floats, Mask]
"""The features of one case's candidates, and which of them the user went on to like."""


class LightGBM(Proposer):
    """LightGBM's ranker over the other peers' scores, popularity and distance.

    It learns on the replay, from peers that have not seen the cases' answers, and answers from peers that have seen
    all the evidence. Requests with a position get a ranker of their own. Each is trained when it is first needed.
    """

    def learn(self, evidence: Evidence) -> Model:
        self.trained = cache(partial(self._train, evidence))
        return {}

    def rank(self, query: Query) -> Scores:
        features, ranker = self.trained(bool(query.request.at))
        places, rows = features.of(query)
        return Scores(places, ranker(rows) if len(places) else np.zeros(0))

    @staticmethod
    def _train(evidence: Evidence, positioned: bool) -> "tuple[Features, Ranker]":
        cases = [case for case in Replay(evidence).cases if bool(case.request.at) == positioned]
        examples = []
        if cases:
            replayed = Features(cases[0].evidence, evidence, positioned)
            for case in cases:
                places, rows = replayed.of(Query(case.evidence, case.request, case.situation))
                if (liked := np.isin(places, case.truth)).any():
                    examples.append((rows, liked))
        return Features(evidence, evidence, positioned), fit(examples)


def fit(examples: Sequence[Example]) -> Ranker:
    """The mean of the folds' boosters, which stop when their held-out nDCG@10 does not rise.

    If one feature alone does better, as with a few dozen examples, it ranks by that.
    """
    import lightgbm

    if len(examples) < FOLDS:
        return column(1)
    rows, liked = (np.concatenate(part) for part in zip(*examples, strict=True))
    sizes = [len(own) for _, own in examples]
    fold = np.repeat(np.arange(len(sizes)) % FOLDS, sizes)
    steps = SMALL_STEPS if len(rows) < MANY_ROWS else LARGE_STEPS
    found: dict[str, Any] = lightgbm.cv(
        PARAMETERS | steps | {"monotone_constraints": [0] + [1] * (rows.shape[1] - 1)},
        lightgbm.Dataset(rows, liked, group=sizes),
        folds=[(np.flatnonzero(fold != number), np.flatnonzero(fold == number)) for number in range(FOLDS)],
        return_cvbooster=True,
    )
    alone = {number: ndcg(column(number), examples) for number in range(1, rows.shape[1])}
    if max(alone.values()) > found["valid ndcg@10-mean"][-1]:
        return column(max(alone, key=alone.__getitem__))
    return lambda rows: np.mean(found["cvbooster"].predict(rows), axis=0)


def column(number: int) -> Ranker:
    return lambda rows: rows[:, number]


def ndcg(ranker: Ranker, examples: Sequence[Example]) -> float:
    tops = ((np.argsort(-ranker(rows), kind="stable")[:10], liked.nonzero()[0]) for rows, liked in examples)
    return fmean(ranking(top.tolist(), liked.tolist(), 10)["ndcg"][0] for top, liked in tops)


class Features:
    """The peers fitted to one evidence, and what the ranker knows of each candidate.

    The first column is the size of the user's history. In all others more is better, and the second is the peers' mean.
    """

    def __init__(self, evidence: Evidence, whole: Evidence, positioned: bool) -> None:
        """The peers' settings are those that they pick for `whole`."""
        kinds = [kind for kind in PEERS if positioned or not kind.POSITIONED]
        self.peers = [kind().train(evidence, whole.derive(kind.best_choice)) for kind in kinds]
        history = evidence.history
        totals, times = history.totals, np.sort(history.first_time[~np.isnat(history.first_time)])
        recent = history.first_time >= times[int(len(times) * (1 - RECENT))] if len(times) else slice(0)
        self.popularity = np.array(
            [
                totals.likes,
                totals.visitors,
                totals.visits,
                np.bincount(history.place[recent], minlength=len(evidence.places)),
                (totals.likes + 2) / (totals.visitors + 3),
            ]
        )

    def of(self, query: Query) -> tuple[Indices, Floats]:
        """The candidates, which are the best of each peer, the most liked and the nearest, with a row for each."""
        scores = [*(peer.rank(query).values for peer in self.peers), self.popularity[0]]
        scores += [-query.choices.km(ALL)] if query.request.at else []
        (eligible,) = query.choices.pass_filters(ALL).nonzero()
        if not len(eligible):
            return eligible, np.zeros((0, 0))
        table = np.nan_to_num(np.array(scores)[:, eligible], nan=-1e6)
        chosen = np.unique([best(eligible, row, MAX_K) for row in table])
        places, table = eligible[chosen], table[:, chosen]
        ranks = -np.log(rankdata(-table, axis=1))
        standard = (table - table.mean(axis=1, keepdims=True)) / (table.std(axis=1, keepdims=True) + 1e-12)
        size = np.full(len(places), len(query.evidence.history.place[query.evidence.history.of(query.user)]))
        mean = standard[: len(self.peers)].mean(axis=0)
        columns = [size, mean, *table, *ranks, *standard, *self.popularity[1:, places], *nearness(query, places)]
        return places, np.array(columns, dtype=np.float32).T


def nearness(query: Query, places: Indices) -> Floats:
    """How near each place is to the user's own: to the nearest, the median and the latest, and their density there."""
    catalogue, history = query.evidence.places, query.evidence.history
    own = history.place[history.of(query.user)]
    if not len(own := own[catalogue.located[own]]):
        return np.full((6, len(places)), np.nan)
    km = chord_km(catalogue.points[own], catalogue.points[places])
    density = (np.exp(-km / width).mean(axis=0) for width in (0.3, 3, 30))
    return np.array([-km.min(axis=0), -np.median(km, axis=0), -km[-1], *density])
