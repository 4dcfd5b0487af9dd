"""Writing whole tables, in one transaction."""

from dataclasses import dataclass
from datetime import UTC

import pandas as pd
from sqlalchemy import Connection, Insert, Table, and_, bindparam, delete, exists, func, or_, select, union
from sqlalchemy.dialects.sqlite import insert

from waymoot.clock import daytime_as_written, in_zone, zone_at
from waymoot.evidence import Tables
from waymoot.progress import Progress, quietly
from waymoot.store import schema, versions
from waymoot.store.database import Store

CHUNK = 20_000


@dataclass(frozen=True)
class Imported:
    version: int
    written: dict[str, int]
    """For each table, the rows that were new or different."""
    unlisted: int
    """How many places are rated or visited, but not listed."""
    lists_places: bool
    """Whether any listed place is public."""


def import_tables(store: Store, tables: Tables, replace: bool = False, progress: Progress = quietly) -> Imported:
    """Take tables as `waymoot.tables.reader` gives them: plain Python values, and None for what is unknown."""
    with store.writing() as connection:
        return import_within(connection, tables, replace, progress)


def import_within(
    connection: Connection, tables: Tables, replace: bool = False, progress: Progress = quietly
) -> Imported:
    """`import_tables`, in the transaction of a caller whose rows depend on what it read there."""
    written = {}
    done, total = 0, sum(map(len, tables.values()))
    for name, table in schema.DATA.items():  # places first, as local times need their positions
        if name not in tables:
            continue
        rows = _one_for_each_key(table, _keyed(connection, name, tables[name]))
        if replace:
            _drop_others(connection, table, rows)
        rows = rows.assign(seq=versions.next_seq(connection, len(rows)))
        columns = list(rows.columns)
        statement = _upsert(table, columns)
        written[name] = 0
        for start in range(0, len(rows), CHUNK):
            chunk = rows.iloc[start : start + CHUNK].to_numpy(dtype=object).tolist()
            written[name] += connection.execute(statement, [dict(zip(columns, r, strict=True)) for r in chunk]).rowcount
            progress((done + start + len(chunk)) / total)
        done += len(tables[name])
    changed = replace or any(written.values())
    version = versions.touch_everything(connection) if changed else versions.current(connection)
    lists_places = bool(connection.scalar(select(exists().where(schema.places.c.private_to.is_(None)))))
    return Imported(version, written, _count_unlisted(connection), lists_places)


def _keyed(connection: Connection, name: str, rows: pd.DataFrame) -> pd.DataFrame:
    """The rows with their keys as they are stored."""
    if name == "friends":
        return rows.assign(pair=list(map(schema.pair, rows["user"], rows["friend"])))
    if "time" not in rows:
        return rows
    times = list(zip(rows["place"], rows["time"], strict=True))
    timed = {place for place, time in times if time}
    located = select(*schema.places.c["id", "lat", "lon"]).where(schema.places.c.lat.is_not(None))
    zones = {place: zone_at(lat, lon) for place, lat, lon in connection.execute(located) if place in timed}
    if timed - zones.keys():  # once in UTC, the time of such a place no longer tells its time of day
        given = rows.get("daytime", [None] * len(rows))
        daytimes = [
            word or (None if p in zones else daytime_as_written(t)) for word, (p, t) in zip(given, times, strict=True)
        ]
        rows = rows.assign(daytime=pd.Series(daytimes, index=rows.index, dtype=object))
    return rows.assign(time=[schema.stamp(in_zone(t, zones.get(p, UTC))) if t else schema.NO_TIME for p, t in times])


def _one_for_each_key(table: Table, rows: pd.DataFrame) -> pd.DataFrame:
    """The last row wins, but ratings go by time where all have one, and check-ins without a time add up."""
    key = [column.name for column in table.primary_key]
    rivals = rows[rows.duplicated(key, keep=False)]
    if table is schema.ratings:
        timed = (rivals["time"] != schema.NO_TIME).groupby([rivals[name] for name in key]).transform("all")
        rivals = rivals.loc[rivals["time"].where(timed, schema.NO_TIME).sort_values(kind="stable").index]
    if table is schema.checkins:
        untimed = rivals[rivals["time"] == schema.NO_TIME].astype({"count": int})
        rows = rows.copy()
        rows.loc[untimed.index, "count"] = untimed.groupby(key)["count"].transform("sum").astype(object)
    return rows.drop(rivals.index[rivals.duplicated(key, keep="last")])


def _drop_others(connection: Connection, table: Table, rows: pd.DataFrame) -> None:
    """A place that stays keeps the columns that the file lacks. Other rows are written afresh, in the file's order.

    A file without `private_to` does not speak of private places, such as those made from photos.
    """
    if table is not schema.places:
        connection.execute(delete(table))
        return
    spoken_for = select(table.c.id) if "private_to" in rows else select(table.c.id).filter_by(private_to=None)
    if gone := set(connection.scalars(spoken_for)).difference(rows["id"]):
        connection.execute(delete(table).where(table.c.id == bindparam("gone")), [{"gone": place} for place in gone])


def _upsert(table: Table, given: list[str]) -> Insert:
    """A row that is the same keeps its place in the order, and a rating never gives way to an older one."""
    statement = insert(table)
    new = statement.excluded
    names = [c.name for c in table.c if not c.primary_key and c.name != "seq"]
    if table is schema.places:
        names = [name for name in names if name in given]
    if not names:
        return statement.on_conflict_do_nothing()
    replaces = or_(*(table.c[name].is_distinct_from(new[name]) for name in names))
    if table is schema.ratings:
        replaces = and_(replaces, or_(new.time == schema.NO_TIME, new.time >= table.c.time))
    values = {name: new[name] for name in (names if table is schema.places else [*names, "seq"])}
    return statement.on_conflict_do_update(index_elements=list(table.primary_key), set_=values, where=replaces)


def _count_unlisted(connection: Connection) -> int:
    mentioned = union(select(schema.ratings.c.place), select(schema.checkins.c.place)).subquery()
    unlisted = mentioned.c.place.not_in(select(schema.places.c.id))
    return connection.execute(select(func.count()).select_from(mentioned).where(unlisted)).scalar_one()
