"""Putting ratings and check-ins in the order in which they happened, as far as it can be known."""

import numpy as np
import pandas as pd

from waymoot.arrays import Indices
from waymoot.evidence import Evidence

SAME_OUTING = np.timedelta64(6, "h")
"""Two check-ins of one user that are at most this far apart belong to one outing."""
SORTED = 0.25
"""From this value of `_agreement`, a file counts as sorted by place. Public data in time order has 0.04 to 0.14."""
FEWEST_ROWS, FEWEST_VISITS = 1000, 5


def events(evidence: Evidence) -> pd.DataFrame:
    """All ratings (`table` 0) and check-ins (`table` 1), oldest first.

    The index counts through the ratings and then the check-ins. Rows without a time come first, in their order of
    arrival. But if their file was evidently sorted by place, that order would teach a model to favour the end of the
    alphabet. Then each run of one user's rows is shuffled, or all of them if that is not enough.
    """
    columns = ["user", "place", "time", "seq"]
    ratings, checkins = evidence.rows["ratings"][[*columns, "rating"]], evidence.rows["checkins"][[*columns, "count"]]
    rows = pd.concat([ratings.assign(count=0, table=0), checkins.assign(table=1)], ignore_index=True)
    order = np.lexsort((rows["seq"], rows["table"], rows["time"].to_numpy().view(np.int64)))
    untimed = order[: rows["time"].isna().sum()]
    user, place = rows["user"].to_numpy(), rows["place"].to_numpy()
    for runs in (np.diff(user[untimed], prepend=-1) != 0, np.zeros(len(untimed))):
        if _agreement(user[untimed], place[untimed]) < SORTED:
            break
        by_user, by_place = (
            pd.util.hash_array(np.array(ids, dtype=object)) for ids in (evidence.users, evidence.places.ids)
        )
        hashes = pd.util.hash_array(by_user[user[untimed]] + 3 * by_place[place[untimed]])
        untimed[:] = untimed[np.lexsort((hashes, runs.cumsum()))]
    return rows.iloc[order]


def _agreement(user: Indices, place: Indices) -> float:
    """The correlation between how late a place comes among one user's rows, and how late among other users'."""
    common = np.bincount(place)[place] >= FEWEST_VISITS
    if common.sum() < FEWEST_ROWS:
        return 0
    lateness = (pd.Series(user).groupby(user).cumcount().to_numpy() + 0.5) / np.bincount(user)[user]
    place, lateness = place[common], lateness[common] - 0.5
    elsewhere = (np.bincount(place, lateness)[place] - lateness) / (np.bincount(place)[place] - 1)
    return float(lateness @ elsewhere / (np.linalg.norm(lateness) * np.linalg.norm(elsewhere) + 1e-12))
