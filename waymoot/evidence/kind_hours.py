"""How well each kind of place suits each hour of the day: by the table of kinds, until check-ins overrule it."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy

from waymoot.arrays import Floats
from waymoot.evidence import Evidence
from waymoot.evidence.lifts import prior_visits
from waymoot.evidence.privacy import CROWD_AND_ASKER
from waymoot.evidence.visits import local_times
from waymoot.kinds.table import Kind, kind_table

BEST, OPEN, JUST_CLOSED, CLOSED = 1, 0.5, 0.12, 0.025
STRENGTHS, FIRMNESS = np.linspace(0, 1, 11), 10
"""The powers to which the table may be raised. A power s must gain FIRMNESS (1 - s)^2 in log likelihood."""


def curve(kind: Kind) -> Floats:
    """For each hour: BEST, OPEN, JUST_CLOSED within an hour of being open, or else CLOSED."""
    suits, opening = np.full(24, CLOSED), np.array(kind.open, dtype=int)
    suits[(opening + 1) % 24] = suits[opening - 1] = JUST_CLOSED
    suits[opening] = OPEN
    suits[list(set(kind.best).intersection(kind.open))] = BEST
    return suits


@cache
def _curves() -> Floats:
    return np.array(list(map(curve, kind_table().kinds.values())))


def learn_kind_hours(evidence: Evidence) -> dict[str, NDArray[Any]]:
    """A model of how far the table's hours hold in this town, and of what they leave unexplained.

    Visits are expected in proportion to  the kind's * the hour's * curve^strength,  at the likeliest strength. The rest
    is a lift for each kind and hour, (seen + a) / (expected + a), which is 1 unless the misfit exceeds chance.
    """
    if not (seen := _visits_by_hour(evidence)).any():
        return {}

    def fit(strength: float) -> float:
        return xlogy(seen, _expected(seen, strength)).sum() - FIRMNESS * (1 - strength) ** 2

    expected = _expected(seen, strength := max(STRENGTHS, key=fit))
    prior = min(prior_visits(seen.T, expected.T), 1e9)
    lifts = (_smoothed(seen) + prior) / (_smoothed(expected) + prior)
    return {"kinds": np.array(list(kind_table().kinds)), "kind hours": lifts.round(6), "strength": np.array(strength)}


def suitability(model: dict[str, NDArray[Any]], hour: int, in_full: bool = False) -> Floats:
    """For each kind, curve^strength * lift at that hour. `in_full` keeps the strength 1, to tell when it is shut."""
    if "kind hours" not in model or model["kinds"].tolist() != list(kind_table().kinds):
        return _curves()[:, hour]
    return _curves()[:, hour] ** (1 if in_full else model["strength"]) * model["kind hours"][:, hour]


def _visits_by_hour(evidence: Evidence) -> Floats:
    """Kinds by local hours. A regular counts once, and a kind needs four people."""
    kinds, rows = evidence.places.place_kinds, evidence.rows["checkins"].reset_index(drop=True)
    seen = np.zeros((len(kinds.kinds), 24))
    if not kinds.are_known or (times := local_times(evidence.places, rows)).empty:
        return seen
    rows = rows.loc[times.index].assign(hour=times.dt.hour)[times != times.dt.normalize()]
    once = 1 / rows.groupby(["user", "place"])["hour"].transform("size").to_numpy()
    shares = kinds.shares[kinds.profile[rows["place"].to_numpy()]].tocoo()
    np.add.at(seen, (shares.col, rows["hour"].to_numpy()[shares.row]), shares.data * once[shares.row])
    visitors = np.unique(rows["user"].to_numpy(dtype=int)[shares.row] * len(seen) + shares.col) % len(seen)
    return seen * (np.bincount(visitors, minlength=len(seen)) >= CROWD_AND_ASKER)[:, None]


def _expected(seen: Floats, strength: float) -> Floats:
    """The curves to that power, scaled by iterative proportional fitting to the sums of each kind and each hour."""
    expected = _curves() ** strength
    for axis in (1, 0) * 20:
        expected = expected * seen.sum(axis, keepdims=True) / np.maximum(expected.sum(axis, keepdims=True), 1e-12)
    return expected


def _smoothed(by_hour: Floats) -> Floats:
    return by_hour + (np.roll(by_hour, 1, axis=1) + np.roll(by_hour, -1, axis=1)) / 2
