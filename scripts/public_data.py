"""Converts a public data set, as it is published, to Waymoot's tables. `docs/quality.md` says where to get them.

Usage: .venv/bin/python scripts/public_data.py NAME PUBLISHED_FOLDER TABLES_FOLDER
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from waymoot.tables import Tables

FEWEST_RATINGS = 5


def _columns(file: Path, names: str, separator: str = r"\s+") -> pd.DataFrame:
    """Read a file without a header. A column named with a leading underscore is dropped."""
    table = pd.read_csv(file, sep=separator, names=names.split(), dtype=str)
    return table.loc[:, ~table.columns.str.startswith("_")]


def _gowalla_world(folder: Path) -> Tables:
    return {
        "places": _columns(folder / "Gowalla_poi_coos.txt", "id lat lon"),
        "friends": _columns(folder / "Gowalla_social_relations.txt", "user friend"),
    }


def gowalla(folder: Path) -> Tables:
    """Check-ins without times. They come already split, and the test part is the table `held`."""
    train, tune, test = (
        _columns(folder / f"Gowalla_{part}.txt", "user place count") for part in ("train", "tune", "test")
    )
    return _gowalla_world(folder) | {"checkins": pd.concat([train, tune]), "held": test}


def gowalla_timed(folder: Path) -> Tables:
    """Check-ins with times, moved to UTC: the published ones seem to run eight hours behind it."""
    checkins = _columns(folder / "Gowalla_checkins.txt", "user place time")
    return _gowalla_world(folder) | {"checkins": checkins.assign(time=checkins["time"].astype(float) + 8 * 3600)}


def melbourne(folder: Path) -> Tables:
    """An outing's first photo of a sight is a check-in. Stamps outside 2000 to 2014 come from unset clocks."""
    sights = pd.read_csv(folder / "poi-Melb-all.csv")[["poiID", "poiName", "poiTheme", "poiLat", "poiLon"]]
    photos = pd.read_csv(folder / "userVisits-Melb.csv", sep=";").sort_values("dateTaken", kind="stable")
    photos = photos[pd.to_datetime(photos["dateTaken"], unit="s").dt.year.between(2000, 2014)]
    visits = photos.groupby(["userID", "poiID", "seqID"], sort=False).head(1)[["userID", "poiID", "dateTaken"]]
    return {
        "places": sights.set_axis(["id", "name", "categories", "lat", "lon"], axis=1),
        "checkins": visits.set_axis(["user", "place", "time"], axis=1),
    }


def _films(ratings: pd.DataFrame, trust: pd.DataFrame) -> Tables:
    """Films stand in for places, and people who trust each other for friends."""
    active = ratings.groupby("user")["place"].transform("nunique") >= FEWEST_RATINGS
    links = {(user, other) for user, other in trust.itertuples(index=False) if user != other}
    return {
        "places": ratings.loc[active, ["place"]].drop_duplicates().set_axis(["id"], axis=1),
        "ratings": ratings[active],
        "trust": pd.DataFrame(sorted(links), columns=["user", "trusts"]),
        "friends": pd.DataFrame(sorted(link for link in links if link[::-1] in links), columns=["user", "friend"]),
    }


def filmtrust(folder: Path) -> Tables:
    """Its 0.5 to 4 is stretched to 1 to 5. It has no times and is sorted by film, so it is shuffled."""
    ratings = _columns(folder / "ratings.txt", "user place rating").sample(frac=1, random_state=1)
    ratings["rating"] = ((8 * ratings["rating"].astype(float) + 3) / 7).round(3)
    return _films(ratings, _columns(folder / "trust.txt", "user trusts _degree"))


def ciaodvd(folder: Path) -> Tables:
    ratings = _columns(folder / "movie-ratings.txt", "user place _genre _review rating time", ",")
    return _films(ratings, _columns(folder / "trusts.txt", "user trusts _degree", ","))


def south_tyrol(folder: Path) -> Tables:
    """Ratings with context, coded as numbers. Their dates are dropped, as they are not those of the visits."""
    rows = pd.read_csv(folder / "Data_STS.csv", sep="\t", dtype=str).rename(
        columns={"userID": "user", "itemID": "place"}
    )
    words = {
        "weather": ["clear sky", "sunny", "cloudy", "rainy", "thunderstorm", "snowing"],
        "mood": ["happy", "sad", "active", "lazy"],
        "daytime": ["morning", "noon", "afternoon", "evening", "night"],
        "season": ["spring", "summer", "autumn", "winter"],
    }
    context = {name: rows[name].map({str(n): word for n, word in enumerate(words[name], 1)}) for name in words}
    kinds = rows.groupby("place")[["category1", "category2", "category3"]].first().fillna("")
    return {
        "places": pd.DataFrame({"id": kinds.index, "categories": list(map(";".join, kinds.to_numpy()))}),
        "ratings": rows[["user", "place", "rating"]].assign(**context),
    }


def yelp_core(folder: Path) -> Tables:
    """It has no times and is sorted by user, so it is shuffled."""
    ratings = _columns(folder / "ratings.txt", "user place rating").sample(frac=1, random_state=1)
    kinds = _columns(folder / "items.txt", "id categories", "\t").groupby("id", as_index=False).agg(";".join)
    friends = _columns(folder / "friendships.txt", "user friend _always")
    return {"places": kinds, "ratings": ratings, "friends": friends[friends["user"] != friends["friend"]]}


CONVERTERS: dict[str, Callable[[Path], Tables]] = {
    "gowalla": gowalla,
    "gowalla-timed": gowalla_timed,
    "melbourne": melbourne,
    "filmtrust": filmtrust,
    "ciaodvd": ciaodvd,
    "south-tyrol": south_tyrol,
    "yelp-core": yelp_core,
}


def convert(name: str, published: Path, tables: Path) -> None:
    tables.mkdir(parents=True, exist_ok=True)
    for table, rows in CONVERTERS[name](published).items():
        rows.to_csv(tables / f"{table}.csv", index=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=CONVERTERS)
    parser.add_argument("published", type=Path)
    parser.add_argument("tables", type=Path)
    convert(**vars(parser.parse_args()))
