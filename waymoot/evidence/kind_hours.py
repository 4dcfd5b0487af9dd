"""How well each kind of place suits each hour of the day: by the table of kinds, until check-ins overrule it."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waymoot.arrays import Floats
from waymoot.evidence import Evidence
from waymoot.evidence.privacy import CROWD_AND_ASKER
from waymoot.evidence.visits import local_times
from waymoot.kinds.table import Kind, kind_table

BEST, OPEN, JUST_CLOSED, CLOSED = 1, 0.5, 0.12, 0.025
TABLE_VISITS = 40
"""The table counts for as much as this many people's visits to a kind."""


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
    """A model of the visits to each kind at each local hour. A regular counts once, and a kind needs four people."""
    kinds, rows = evidence.places.place_kinds, evidence.rows["checkins"].reset_index(drop=True)
    if not kinds.are_known or (times := local_times(evidence.places, rows)).empty:
        return {}
    rows = rows.loc[times.index].assign(hour=times.dt.hour)[times != times.dt.normalize()]
    once = 1 / rows.groupby(["user", "place"])["hour"].transform("size").to_numpy()
    shares = kinds.shares[kinds.profile[rows["place"].to_numpy()]].tocoo()
    seen = np.zeros((len(kinds.kinds), 24))
    np.add.at(seen, (shares.col, rows["hour"].to_numpy()[shares.row]), shares.data * once[shares.row])
    visitors = np.unique(rows["user"].to_numpy(dtype=int)[shares.row] * len(seen) + shares.col) % len(seen)
    seen *= (np.bincount(visitors, minlength=len(seen)) >= CROWD_AND_ASKER)[:, None]
    smooth = (2 * seen + np.roll(seen, 1, axis=1) + np.roll(seen, -1, axis=1)) / 4
    return {"kinds": np.array(list(kind_table().kinds)), "kind hours": smooth.round(6)}


def suitability(model: dict[str, NDArray[Any]], hour: int) -> Floats:
    """For each kind: (seen * sum(curve) + A * curve) / (all seen + A) at that hour, with A as TABLE_VISITS."""
    curves = _curves()
    if "kind hours" not in model or model["kinds"].tolist() != list(kind_table().kinds):
        return curves[:, hour]
    seen = model["kind hours"]
    return (seen[:, hour] * curves.sum(axis=1) + TABLE_VISITS * curves[:, hour]) / (seen.sum(axis=1) + TABLE_VISITS)
