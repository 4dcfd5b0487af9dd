"""Updating the places from an extract of a town, without undoing what an operator changed.

`origins` keeps what the source last said of each place. A stored cell that differs from that is an edit, however it was
made, and it stays. A place that has an origin and no row was removed, and stays so.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
from pydantic_core import from_json, to_json
from sqlalchemy import Connection, bindparam, delete, insert, select

from ontology.attributes import fitted
from waymoot.store import versions
from waymoot.store.database import run_for_each
from waymoot.store.importing.vanished import Origin, vanished
from waymoot.store.schema import origins, places
from waymoot.towns.extract import Extract, Listed
from waymoot.towns.twins import Neighbourhoods

COLUMNS = ("name", "lat", "lon", "categories", "opening_hours", "attributes", "hidden")
CHUNK = 5000
REDRAWN_KM = 0.05
"""A new object this near to one that is gone, with its name and kind, is the same place."""
Cells = dict[str, Any]


@dataclass(frozen=True)
class Update:
    """What an extract makes of the places."""

    places: pd.DataFrame
    edited: int
    """How many places keep an operator's edit or removal."""
    vanished: int


def update_from(connection: Connection, extract: Extract, whole: bool, afresh: bool) -> Update:
    """Work out the places' new rows, and store their origins. `afresh` drops the edits, but for hiding."""
    query = select(*origins.c["place", "aliases"]).filter_by(source=extract.credit.source)
    known = {id_: place for place, aliases in connection.execute(query) for id_ in (*(aliases or "").split(";"), place)}
    said, new = _by_stored_id(extract.places, known)
    absent = list(_origins(connection, sorted(set(known.values()) - said.keys())))
    said |= _redrawn(new, absent)
    absent = [each for each in absent if each.place.id not in said]
    gone = vanished(extract, absent, _towns(connection, extract, said), whole or afresh)
    said |= {place.id: replace(place, hidden=True) for place in gone if not afresh}
    rows, edited, ids, version = list[Sequence[Any]](), 0, list(said), versions.current(connection) + 1
    for start in range(0, len(ids), CHUNK):
        chunk = {id_: said[id_] for id_ in ids[start : start + CHUNK]}
        cells = _merge(connection, chunk, extract, version, afresh)
        rows += [(id_, *map(own.get, COLUMNS)) for id_, own in cells.items()]
        edited += sum(cells.get(id_) != _cells(place) for id_, place in chunk.items())
    return Update(pd.DataFrame(rows, columns=["id", *COLUMNS], dtype=object), edited, 0 if afresh else len(gone))


def _by_stored_id(listed: list[Listed], known: Mapping[str, str]) -> tuple[dict[str, Listed], list[Listed]]:
    """The places that the store has under any of their ids, and the others."""
    found, new = {place.id: place for place in listed if known.get(place.id) == place.id}, []
    for place in (place for place in listed if found.get(place.id) is not place):
        stored = (known[id_] for id_ in (place.id, *place.aliases) if id_ in known)
        if id_ := next((id_ for id_ in stored if id_ not in found), None):
            found[id_] = place
        else:
            new.append(place)
    return found, new


def _redrawn(new: list[Listed], absent: list[Origin]) -> dict[str, Listed]:
    """New objects by the id that each is stored under: that of a twin which the file has lost, or else its own."""
    near, found = Neighbourhoods(each.place for each in absent), dict[str, Listed]()
    for place in new:
        twins = (twin.id for twin in near.twins_of(place, REDRAWN_KM)) if absent else iter(())
        found[next((id_ for id_ in twins if id_ not in found), place.id)] = place
    return found


def _towns(connection: Connection, extract: Extract, present: Collection[str]) -> Counter[int]:
    """For each earlier extract, how many of the places that it brought are in this one."""
    rows = connection.execute(select(*origins.c["place", "extract"]).filter_by(source=extract.credit.source))
    return Counter(number for place, number in rows if place in present)


def _origins(connection: Connection, ids: list[str]) -> Iterator[Origin]:
    for start in range(0, len(ids), CHUNK):
        for row in connection.execute(select(origins).where(origins.c.place.in_(ids[start : start + CHUNK]))):
            aliases = tuple(row.aliases.split(";")) if row.aliases else ()
            cells = dict(zip(COLUMNS, from_json(row.said), strict=True))
            yield Origin(Listed(row.place, aliases=aliases, **cells), row.extract)


def _merge(
    connection: Connection, listed: Mapping[str, Listed], extract: Extract, version: int, afresh: bool
) -> dict[str, Cells]:
    """The new cells of some places. Their origins are written."""
    before = {each.place.id: each for each in _origins(connection, list(listed))}
    query = select(*places.c[("id", "private_to", *COLUMNS)]).where(places.c.id.in_(listed))
    stored, merged, written = {row.id: row for row in connection.execute(query)}, {}, []
    for id_, place in listed.items():
        said, row, origin = _cells(place), stored.get(id_), before.get(id_)
        if row and row.private_to and not origin:
            continue
        if row:
            ours = _cells(row)
            old = _cells(origin.place) if origin else ours | {"hidden": None}
            merged[id_], said = _with_edits(ours | {"hidden": old["hidden"]} if afresh else old, ours, said)
        elif afresh or not origin:
            merged[id_] = said
        aliases = ";".join(other for other in (place.id, *place.aliases) if other != id_) or None
        number = extract.boundary or (origin.extract if origin else version)
        written.append((id_, extract.credit.source, number, aliases, to_json(list(said.values())).decode()))
    run_for_each(connection, delete(origins).where(origins.c.place == bindparam("id")), ["id"], zip(before))
    run_for_each(connection, insert(origins).inline(), origins.c.keys(), written)
    return merged


def _cells(place: Any) -> Cells:
    return {name: getattr(place, name) for name in COLUMNS} | {"hidden": place.hidden or None}


def _with_edits(old: Cells, ours: Cells, new: Cells) -> tuple[Cells, Cells]:
    """The cells to store, and those to remember as the source's. Attributes are merged key by key."""
    if ours == old:
        return new, new
    kept, remembered = _three_ways(old, ours, new)
    if (old["lat"], old["lon"]) != (ours["lat"], ours["lon"]):
        kept, remembered = (
            cells | {"lat": of["lat"], "lon": of["lon"]} for cells, of in ((kept, ours), (remembered, old))
        )
    by_key = _three_ways(*(from_json(cells["attributes"] or "{}") for cells in (old, ours, new)))
    for cells, attributes in zip((kept, remembered), by_key, strict=True):
        cells["attributes"] = fitted({key: value for key, value in attributes.items() if value is not None})
    if not ours["hidden"] and not new["hidden"]:  # the source has come round, and may close it again
        remembered["hidden"] = None
    return kept, remembered


def _three_ways(old: Cells, ours: Cells, new: Cells) -> tuple[Cells, Cells]:
    """Where ours differs from the old, both stay as they are, so that it is still an edit at the next update."""
    edited = [key for key in old | ours if old.get(key) != ours.get(key)]
    return new | {key: ours.get(key) for key in edited}, new | {key: old.get(key) for key in edited}
