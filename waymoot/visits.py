"""Every check-in and rating, with the words for its situation."""

import numpy as np
import pandas as pd

from waymoot.arrays import Floats
from waymoot.clock import DAYTIME_OF_HOUR, WEEKDAYS, season_of
from waymoot.evidence import Evidence

SEASONS = np.array([[season_of(month, southern) for month in range(13)] for southern in (False, True)], dtype=object)


def visits(evidence: Evidence) -> pd.DataFrame:
    """Ratings and then check-ins, as `History.events` counts them. The place's clock gives the words not recorded."""
    rows = pd.concat([evidence.rows["ratings"].assign(count=1), evidence.rows["checkins"]], ignore_index=True)
    timed = rows[rows["time"].notna()]
    place = timed["place"].to_numpy()
    local = timed["time"].copy()
    for zone, times in timed["time"].groupby(evidence.places.zone[place]):
        there = evidence.places.zones[int(zone)]  # type: ignore[call-overload]
        local[times.index] = times.dt.tz_localize("UTC").dt.tz_convert(there).dt.tz_localize(None)
    for column, words in clock_words(pd.DatetimeIndex(local), evidence.places.lat[place]).items():
        told = pd.Series(words, index=timed.index, dtype=object)
        rows[column] = rows[column].astype(object).fillna(told) if column in rows else told
    return rows


def clock_words(local: pd.DatetimeIndex, lat: Floats) -> dict[str, np.ndarray]:
    """For a time on each of some clocks, and its latitude. Without one there is no season."""
    return {
        "daytime": np.array(DAYTIME_OF_HOUR, dtype=object)[local.hour],
        "weekday": np.array(WEEKDAYS, dtype=object)[local.day_of_week],
        "season": np.where(np.isnan(lat), None, SEASONS[(lat < 0).astype(int), local.month]),  # type: ignore[call-overload]
    }
