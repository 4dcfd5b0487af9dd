"""The metrics. Each is a ratio of two sums over trials, so one bootstrap gives intervals for them all."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import ttest_rel

from waymoot.arrays import Floats, Indices

Fractions = dict[str, tuple[float, float]]
"""By metric, what one trial adds to its numerator and to its denominator."""
ROOTED = {"rmse"}
RESAMPLES = 1000


def ranking(places: Sequence[str], relevant: Collection[str], k: int) -> Fractions:
    """The ranking metrics of one list at k. An empty list scores zero. With nothing relevant there are none."""
    if not relevant:
        return {}
    ranks = [rank for rank, place in enumerate(places[:k], 1) if place in relevant]
    precision, recall = len(ranks) / k, len(ranks) / len(relevant)
    ideal = sum(1 / math.log2(rank + 1) for rank in range(1, min(k, len(relevant)) + 1))
    of_the_list = len(ranks) / len(places[:k]) if places else 0
    values = {
        "ndcg": sum(1 / math.log2(rank + 1) for rank in ranks) / ideal,
        "precision": precision,
        "recall": recall,
        "f1": 2 * precision * recall / (precision + recall) if ranks else 0,
        "map": sum(hits / rank for hits, rank in enumerate(ranks, 1)) / len(relevant),
        "coverage": bool(places),
        "msrpra_precision": of_the_list,
        "icafcm_mae": 1 - of_the_list,
    }
    return {name: (float(value), 1) for name, value in values.items()}


def rating(predicted: Mapping[str, float], actual: Mapping[str, float]) -> Fractions:
    """The errors over the held-out ratings that were predicted. `rated` is their share."""
    errors = np.array([predicted[place] - stars for place, stars in actual.items() if place in predicted])
    parts: Fractions = {"rated": (len(errors), len(actual))} if actual else {}
    if len(errors):
        parts["rmse"] = errors @ errors, len(errors)
        parts["mae"] = np.abs(errors).sum(), len(errors)
        parts["msrpra_rmse"] = math.sqrt(errors @ errors / len(errors)), 1
    return parts


@dataclass(frozen=True)
class Figure:
    metric: str
    value: float
    low: float
    high: float
    p: float | None
    trials: int


def summarise(trials: Sequence[Fractions], users: Sequence[str], reference: Sequence[Fractions] | None) -> list[Figure]:
    """Each metric's value, its 95% bootstrap interval, and a paired t-test against the reference.

    The interval and the test take a user as the unit.
    """
    user = np.unique(users, return_inverse=True)[1]
    figures = []
    for metric in dict.fromkeys(metric for parts in trials for metric in parts):
        numerator, denominator = _by_user(trials, user, metric)
        p = _paired(numerator, denominator, *_by_user(reference, user, metric)) if reference else None
        numerator, denominator = numerator[denominator > 0], denominator[denominator > 0]
        draws = np.random.default_rng(0).integers(len(numerator), size=(RESAMPLES, len(numerator)))
        ratios = np.array(
            [
                numerator.sum() / denominator.sum(),
                *np.percentile(numerator[draws].sum(1) / denominator[draws].sum(1), (2.5, 97.5)),
            ]
        )
        value, low, high = (np.sqrt(ratios) if metric in ROOTED else ratios).tolist()
        figures.append(Figure(metric, value, low, high, p, sum(metric in parts for parts in trials)))
    return figures


def _by_user(trials: Sequence[Fractions], user: Indices, metric: str) -> tuple[Floats, Floats]:
    numerator, denominator = np.array([parts.get(metric, (0, 0)) for parts in trials], dtype=float).T
    return np.bincount(user, numerator).astype(float), np.bincount(user, denominator).astype(float)


def _paired(numerator: Floats, denominator: Floats, their_numerator: Floats, their_denominator: Floats) -> float | None:
    both = (denominator > 0) & (their_denominator > 0)
    ours, theirs = numerator[both] / denominator[both], their_numerator[both] / their_denominator[both]
    if both.sum() < 2 or np.ptp(ours - theirs) < 1e-12:
        return None
    return float(ttest_rel(ours, theirs).pvalue)
