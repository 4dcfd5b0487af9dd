"""What timed check-ins show: when each place is visited, how lately, and how people move between places."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from waymoot.arrays import Floats, Indices
from waymoot.evidence import Evidence
from waymoot.history import History
from waymoot.replay import SAME_OUTING

PRIOR_VISITS = 4
LATELY = {"this season": 60, "this week": 10}
"""The days in which a visit fades to 1/e."""


def phases(seconds: Floats) -> Floats:
    """Cosine and sine of the time within a day, half a day and a week. UTC will do, as neighbours are compared."""
    angles = 2 * np.pi * seconds[:, None] / 86400 * (1, 2, 1 / 7)
    return np.hstack([np.cos(angles), np.sin(angles)])


def _timed(evidence: Evidence) -> pd.DataFrame:
    """With a weight by which a regular does not drown out the rest."""
    history, rows = evidence.derive(History), evidence.rows["checkins"][["user", "place", "time"]].dropna()
    entry = history.entries_of(rows)
    seconds = rows["time"].to_numpy().astype("datetime64[s]").astype(float)
    return rows.assign(seconds=seconds, weight=history.liking[entry] / np.sqrt(history.visits[entry]))


def lately(evidence: Evidence) -> dict[str, Floats]:
    """Each place's recent visits. Recency counts from the newest check-in, never from the clock."""
    place, seconds, weight = (evidence.derive(_timed)[name].to_numpy() for name in ("place", "seconds", "weight"))
    days = (seconds.max(initial=-np.inf) - seconds) / 86400
    return {
        name: np.bincount(place, weight * np.exp(-days / fading), len(evidence.places)).astype(float)
        for name, fading in LATELY.items()
    }


class Timing:
    """What only a request with a position needs. Use `evidence.derive`."""

    def __init__(self, evidence: Evidence) -> None:
        events, count = evidence.derive(_timed).sort_values(["user", "time", "place"]), len(evidence.places)
        user, place, time, seconds, weight = (events[name].to_numpy() for name in events)

        def by_place(values: Floats | float) -> Floats:
            return np.bincount(place, weight * values, count).astype(float)

        self.rhythm = np.column_stack(list(map(by_place, phases(seconds).T))) / (by_place(1) + PRIOR_VISITS)[:, None]
        """The mean phases of each place's visits, shrunk toward none."""

        starts = np.ones(len(user), dtype=bool)
        starts[1:] = (np.diff(user) != 0) | (np.diff(time) > SAME_OUTING)
        outing = starts.cumsum() - 1
        shares = weight / np.sqrt(np.bincount(outing)[outing])
        self.outings_at = csr_array((shares, (place, outing)), (count, int(starts.sum())))

        moved = np.flatnonzero(~starts & (np.diff(place, prepend=-1) != 0))
        origin, goal = place[moved - 1], place[moved]
        self.moves = csr_array((weight[moved], (origin, goal)), shape=(count, count))
        length = np.log(np.linalg.norm(evidence.places.points[goal] - evidence.places.points[origin], axis=1) + 0.05)
        length -= length.sum() / max(len(length), 1)
        self.stride_from = _shrunk_means(origin, length, count)
        """How much farther than usual people go from each place, as a logarithm."""
        self.stride_of = _shrunk_means(user[moved], length, len(evidence.users))


def _shrunk_means(groups: Indices, values: Floats, count: int) -> Floats:
    return np.bincount(groups, values, count) / (np.bincount(groups, minlength=count) + PRIOR_VISITS)
