"""One row of features a place (ica-fcm, sections 4.1 and 5.2)."""

import pandas as pd

from waymoot.arrays import Indices, Mask
from waymoot.evidence import Evidence
from waymoot.evidence.catalogue import Catalogue
from waymoot.evidence.visits import visits as all_visits

FEWEST_PUBLIC = 10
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
    """Position, number of visits and the usual context of a visit, each scaled to 0..1.

    A feature that nobody recorded, or that never varies, is dropped. A place that lacks one gets the mean. The places
    that shape the clusters set the scale.
    """
    visits = all_visits(evidence)
    features = pd.DataFrame({"lat": evidence.places.lat, "lon": evidence.places.lon, "visits": evidence.popularity})
    for column, codes in CODES.items():
        coded = visits[["place", "count"]].assign(code=visits[column].astype(object).map(codes).astype(float))
        features[column] = _commonest(coded)
    warm = visits.dropna(subset="temperature").sort_values("temperature")
    totals = (warm["temperature"] * warm["count"]).groupby(warm["place"]).sum()
    features["temperature"] = totals / warm.groupby("place")["count"].sum()
    features = features.iloc[places].astype(float)
    shaping = shapes_clusters(evidence.places, places)
    features = features.loc[:, features[shaping].nunique() > 1]
    low, high = features[shaping].min(), features[shaping].max()
    scaled = ((features - low) / (high - low)).clip(0, 1)
    return scaled.fillna(scaled[shaping].mean())


def shapes_clusters(catalogue: Catalogue, places: Indices) -> Mask:
    """Which of some places the clusters are fitted to: the public ones, or all if few are public.

    Otherwise one private place from a holiday abroad would squeeze a whole town into one cluster.
    """
    public = ~catalogue.private[places]
    return public | (public.sum() < FEWEST_PUBLIC)


def _commonest(visits: pd.DataFrame) -> "pd.Series[float]":
    """Each place's commonest code; the smaller in a tie."""
    counts = visits.groupby(["place", "code"], as_index=False).agg(times=("count", "sum"))
    commonest = counts.sort_values("times", ascending=False, kind="stable").drop_duplicates("place")
    return commonest.set_index("place")["code"]
