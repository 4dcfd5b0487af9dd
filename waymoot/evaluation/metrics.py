"""The metrics. All but `catalogue` are a ratio of two sums over trials, so one bootstrap gives their intervals."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.stats import ttest_rel

from ontology.fields import DISLIKED
from waymoot.arrays import Floats, Indices

Fractions = dict[str, tuple[float, float]]
"""By metric, what one trial adds to its numerator and to its denominator."""
ROOTED = {"rmse"}
LETDOWNS = "letdowns"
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


def letdowns(places: Sequence[str], relevant: Collection[str], stars: Mapping[str, float]) -> Fractions:
    """The places on a list that the user went on to give 2.5 stars or less, over those that they went on to like."""
    if not relevant:
        return {}
    disliked = sum(stars[place] <= DISLIKED for place in places if place in stars)
    return {LETDOWNS: (disliked, sum(place in relevant for place in places))}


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

    The interval and the test take a user as the unit. A metric whose denominator is 0 for everyone has no figure.
    """
    user = np.unique(users, return_inverse=True)[1]
    figures = []
    for metric in _measured(trials):
        sums = _sums(trials, user, metric)
        if not sums.denominator.any():
            continue
        p = _paired(_units(sums, metric), _units(_sums(reference, user, metric), metric)) if reference else None
        numerator, denominator = sums.numerator[sums.trials > 0], sums.denominator[sums.trials > 0]
        draws = np.random.default_rng(0).integers(len(numerator), size=(RESAMPLES, len(numerator)))
        resampled = numerator[draws].sum(1) / np.maximum(denominator[draws].sum(1), 1)
        ratios = np.array([numerator.sum() / denominator.sum(), *np.percentile(resampled, (2.5, 97.5))])
        value, low, high = (np.sqrt(ratios) if metric in ROOTED else ratios).tolist()
        figures.append(Figure(metric, value, low, high, p, int(sums.trials.sum())))
    return figures


def catalogue(lists: Sequence[Sequence[str]], on_offer: set[str]) -> list[Figure]:
    """Coverage of the catalogue: the share of the places on offer that are on at least one list.

    It is a count over these very lists, and grows with their number. So its interval is the value, and it has no test.
    """
    if not any(lists):
        return []
    share = len(on_offer.intersection(chain(*lists))) / len(on_offer)
    return [Figure("catalogue", share, share, share, None, sum(map(bool, lists)))]


def by_user(trials: Sequence[Fractions], users: Sequence[str]) -> dict[str, Floats]:
    """Each metric for each user, in the order of their ids, or NaN. Letdowns come as their two counts."""
    user = np.unique(users, return_inverse=True)[1]
    columns = {}
    for metric in _measured(trials):
        sums = _sums(trials, user, metric)
        if metric == LETDOWNS:
            columns["disliked"], columns["liked"] = np.where(sums.trials, [sums.numerator, sums.denominator], np.nan)
        else:
            columns[metric] = _units(sums, metric) ** (0.5 if metric in ROOTED else 1)
    return columns


class Sums(NamedTuple):
    """One metric's sums over each user's trials."""

    numerator: Floats
    denominator: Floats
    trials: Floats


def _measured(trials: Sequence[Fractions]) -> list[str]:
    return list(dict.fromkeys(chain(*trials)))


def _sums(trials: Sequence[Fractions], user: Indices, metric: str) -> Sums:
    columns = np.array([(*parts[metric], 1) if metric in parts else (0, 0, 0) for parts in trials], dtype=float).T
    return Sums._make(np.bincount(user, column) for column in columns)


def _units(sums: Sums, metric: str) -> Floats:
    """What the paired test compares for each user: their own ratio n / d, or NaN if they have none.

    Many users have letdowns and no liked place, so that ratio R is linearised instead:  R + (n - R d) / mean(d).
    """
    numerator, denominator, trials = sums
    if metric != LETDOWNS or not denominator.any():
        return numerator / np.where(denominator > 0, denominator, np.nan)
    ratio = numerator.sum() / denominator.sum()
    return np.where(trials, ratio + (numerator - ratio * denominator) / denominator[trials > 0].mean(), np.nan)


def _paired(ours: Floats, theirs: Floats) -> float | None:
    both = ~np.isnan(ours - theirs)
    if both.sum() < 2 or np.ptp(ours[both] - theirs[both]) < 1e-12:
        return None
    return float(ttest_rel(ours[both], theirs[both]).pvalue)
