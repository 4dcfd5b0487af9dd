"""One row of features a place (ica-fcm, sections 4.1 and 5.2)."""

import numpy as np
import pandas as pd

from waymoot.arrays import Indices
from waymoot.catalogue import Catalogue
from waymoot.clock import DAYTIME_OF_HOUR, season_of, zone_at
from waymoot.evidence import Evidence

GROUPS = {
    "weather": ("sunny", "cloudy rainy stormy", "snowy cold", "humid moderate foggy"),
    "daytime": ("morning", "noon afternoon", "evening", "night"),
    "mood": ("normal", "happy", "nervous", "upset", "excited", "tired worried"),
    "traffic": ("light", "moderate", "heavy"),
    "season": ("spring", "summer", "autumn", "winter"),
}
CODES = {
    column: {word: code for code, words in enumerate(groups, 1) for word in words.split()}
    for column, groups in GROUPS.items()
}


def place_features(evidence: Evidence, places: Indices) -> pd.DataFrame:
    """Position, visits and the usual context of a visit, each scaled to 0..1.

    A feature that nobody recorded, or that never varies, is dropped. A place that lacks one gets the mean.
    """
    visits = _visits(evidence)
    features = pd.DataFrame({"lat": evidence.places.lat, "lon": evidence.places.lon, "visits": evidence.popularity})
    for column in CODES:
        features[column] = _commonest(visits, column)
    warm = visits.dropna(subset="temperature").sort_values("temperature")
    totals = (warm["temperature"] * warm["count"]).groupby(warm["place"]).sum()
    features["temperature"] = totals / warm.groupby("place")["count"].sum()
    features = features.iloc[places].astype(float)
    features = features.loc[:, features.nunique() > 1]
    scaled = (features - features.min()) / (features.max() - features.min())
    return scaled.fillna(scaled.mean())


def _visits(evidence: Evidence) -> pd.DataFrame:
    """Check-ins and ratings with their words as codes. Time of day and season come from the clock where unrecorded."""
    visits = pd.concat([evidence.rows["checkins"], evidence.rows["ratings"].assign(count=1)], ignore_index=True)
    for column, codes in CODES.items():
        visits[column] = visits[column].astype(object).map(codes).astype(float)
    local = _local_times(visits, evidence.places)
    southern = evidence.places.lat[visits.loc[local.index, "place"]] < 0
    by_hour = np.array([CODES["daytime"][daytime] for daytime in DAYTIME_OF_HOUR])
    by_month = np.array([[CODES["season"][season_of(month, south)] for month in range(13)] for south in (False, True)])
    daytime = pd.Series(by_hour[local.dt.hour], index=local.index)
    season = pd.Series(by_month[southern.astype(int), local.dt.month], index=local.index)
    return visits.fillna({"daytime": daytime, "season": season})


def _local_times(visits: pd.DataFrame, places: Catalogue) -> "pd.Series[pd.Timestamp]":
    """The wall clock of each visit that has a time, at a place that has a position."""
    timed = visits[visits["time"].notna() & ~np.isnan(places.lat[visits["place"]])]
    zones = {place: str(zone_at(places.lat[place], places.lon[place])) for place in timed["place"].unique()}
    local = timed["time"].copy()
    for zone, times in timed["time"].groupby(timed["place"].map(zones)):
        local[times.index] = times.dt.tz_localize("UTC").dt.tz_convert(str(zone)).dt.tz_localize(None)
    return local


def _commonest(visits: pd.DataFrame, column: str) -> "pd.Series[float]":
    """Each place's commonest code; the smaller in a tie."""
    counts = visits.groupby(["place", column], as_index=False).agg(times=("count", "sum"))
    commonest = counts.sort_values("times", ascending=False, kind="stable").drop_duplicates("place")
    return commonest.set_index("place")[column]
