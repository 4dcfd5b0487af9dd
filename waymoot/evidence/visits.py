"""Every check-in and rating, with the words for its situation."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ontology.records import CONTEXT
from waymoot.arrays import Floats
from waymoot.evidence import Evidence
from waymoot.evidence.catalogue import Catalogue
from waymoot.world.clock import DAYTIME_OF_HOUR, WEEKDAYS, season_of

SEASONS = np.array([[season_of(month, southern) for month in range(13)] for southern in (False, True)], dtype=object)


def visits(evidence: Evidence) -> pd.DataFrame:
    """One table of all ratings and then all check-ins, in the order of the index of `History.events`.

    Where a check-in lacks its time of day, weekday or season, they come from the local time at its place, if that has a
    position. Midnight sharp stands for a date alone. A rating's time is not that of the visit, so a rating has only the
    words given with it, less any column that the user's check-ins at that place have.
    """
    places, checkins = evidence.places, evidence.rows["checkins"].reset_index(drop=True).assign(weekday=None)
    local = local_times(places, checkins)
    lat = places.lat[checkins.loc[local.index, "place"].to_numpy()]
    words = pd.DataFrame(clock_words(pd.DatetimeIndex(local), lat), index=local.index, dtype=object)
    words["daytime"] = words["daytime"].where(local != local.dt.normalize())
    as_words = dict.fromkeys(words, object)
    checkins = checkins.astype(as_words).fillna({column: words[column] for column in words})
    ratings = evidence.rows["ratings"].reset_index(drop=True).assign(count=1, weekday=None).astype(as_words)
    recorded = checkins.groupby(["user", "place"])[[*CONTEXT]].count() > 0
    recorded = recorded.reindex(pd.MultiIndex.from_frame(ratings[["user", "place"]]), fill_value=False)
    ratings[[*CONTEXT]] = ratings[[*CONTEXT]].mask(recorded.to_numpy(dtype=bool))
    return pd.concat([ratings, checkins], ignore_index=True)


def local_times(places: Catalogue, checkins: pd.DataFrame) -> "pd.Series[pd.Timestamp]":
    """The time on its place's clock, for each check-in that has a time and whose place has a position."""
    timed = checkins[checkins["time"].notna() & places.located[checkins["place"]]]
    place, local = timed["place"].to_numpy(), timed["time"].copy()
    zones, zone_of = places.time_zones if len(place) else ([], place)
    for zone in np.unique(zone_of[place]):
        times = timed["time"][zone_of[place] == zone]
        local[times.index] = times.dt.tz_localize("UTC").dt.tz_convert(zones[zone]).dt.tz_localize(None)
    return local


def clock_words(local: pd.DatetimeIndex, lat: Floats) -> dict[str, NDArray[Any]]:
    """The time of day, weekday and season of each of some local times, at its latitude."""
    return {
        "daytime": np.array(DAYTIME_OF_HOUR, dtype=object)[local.hour],
        "weekday": np.array(WEEKDAYS, dtype=object)[local.day_of_week],
        "season": SEASONS[(lat < 0).astype(int), local.month],
    }
