"""Merging or refusing rows of places that have the same id, within one import."""

from collections.abc import Hashable, Sequence
from typing import Any

import pandas as pd

from ontology.errors import WaymootError
from ontology.fields import MAX_TEXT
from waymoot.tables.origin import Notify, Origin
from waymoot.world.geo import apart_km

FARTHEST_KM, NEXT_DOOR_KM = 0.5, 0.005
FAULTS_SHOWN = 10
Place = dict[Hashable, Any]
"""A row, with its file and line under the key `where`."""


def joined_places(files: Sequence[tuple[Origin, pd.DataFrame]], notify: Notify) -> pd.DataFrame:
    """Join the files' rows into one table. Different places with one id are refused.

    Rows that differ only in their categories are merged into a place with all of them. Otherwise the last row counts.
    """
    if len({frozenset(rows) for _, rows in files}) > 1:
        raise WaymootError("the files of places have different columns; import them one after the other")
    table = pd.concat([rows for _, rows in files], keys=range(len(files)))
    repeated = table[table.duplicated("id", keep=False)].drop_duplicates(keep="last")
    is_log = table.duplicated().sum() > len(table) / 2
    by_id: dict[str, list[Place]] = {}
    for (file, number), place in zip(repeated.index, repeated.to_dict("records"), strict=True):
        by_id.setdefault(place["id"], []).append(place | {"where": files[file][0].where(number)})
    faults, categories, replaced = [], {}, []
    for key, (*earlier, last) in by_id.items():
        if other := next((place for place in earlier if _are_different(place, last, may_move=is_log)), None):
            faults.append(
                f"{last['where']}, column id: {key!r} is {_named(last)} here, but {_named(other)} in {other['where']}"
            )
        elif any(place[name] != last[name] for place in earlier for name in table if name != "categories"):
            replaced.append(f"{last['where']}, column id: {key!r} is also in {earlier[-1]['where']}; the last counts")
        elif earlier:
            categories[key] = _all_categories([*earlier, last])
    if faults:
        advice = (
            f"Ids that stand for different places: {len(faults):,}. Give each place an id of its own, or map another "
            "column to id. If one row is meant to replace the other, import them one after the other"
        )
        raise WaymootError("\n".join([*faults[:FAULTS_SHOWN], advice]))
    if replaced:
        notify(f"{replaced[0]}. Such ids: {len(replaced):,}")
    if categories:
        first = by_id[next(iter(categories))][-1]
        notify(
            f"{first['where']}, column id: {first['id']!r} has several rows that differ only in categories, "
            f"and all of those count. Such ids: {len(categories):,}"
        )
        merged = [categories.get(key, own) for key, own in zip(table["id"], table["categories"], strict=True)]
        table["categories"] = pd.Series(merged, index=table.index, dtype=object)
    return table.reset_index(drop=True)


def _are_different(one: Place, other: Place, may_move: bool) -> bool:
    """Whether two rows are different places: they lie far apart, or have different names.

    Another name on the same spot is only a renaming. `may_move` is for a file that mostly repeats itself: that is a log
    of visits, and over its years a place may move.
    """
    names = {place["name"].casefold() for place in (one, other) if place.get("name")}
    if one.get("lat") is None or other.get("lat") is None:
        return len(names) > 1
    km = apart_km((one["lat"], one["lon"]), (other["lat"], other["lon"]))
    return km > NEXT_DOOR_KM if len(names) > 1 else km > FARTHEST_KM and not may_move


def _named(place: Place) -> str:
    position = f" at {place['lat']}, {place['lon']}" if place.get("lat") is not None else ""
    return (f"{place['name'][:60]!r}" if place.get("name") else "a place") + position


def _all_categories(places: list[Place]) -> str:
    cells = (place["categories"] for place in places if place["categories"])
    joined = ";".join(dict.fromkeys(";".join(cells).split(";")))
    if len(joined) > MAX_TEXT:
        raise WaymootError(f"{places[-1]['where']}: this id's categories have more than {MAX_TEXT} characters together")
    return joined
