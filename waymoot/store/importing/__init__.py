"""Importing whole tables, in one transaction."""

from collections.abc import Collection, Hashable, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from operator import add
from typing import NamedTuple

import pandas as pd
from sqlalchemy import (
    ColumnElement,
    Connection,
    Table,
    and_,
    bindparam,
    delete,
    exists,
    func,
    literal_column,
    or_,
    select,
    union,
    update,
)

from ontology.errors import WaymootError
from ontology.tables import TABLES
from waymoot.home import Home
from waymoot.progress import Progress, quietly
from waymoot.store import schema, versions
from waymoot.store.database import Store, Upsert, run_for_each, upsert
from waymoot.store.importing import attributes, dependents, extracts, tastes
from waymoot.store.migrations import scratch_store
from waymoot.store.places import offers_unlisted
from waymoot.tables import Tables
from waymoot.towns.extract import Extract
from waymoot.world.clock import daytime_as_written, zone_at

CHUNK = 20_000
LATEST_WINS = schema.ratings, schema.feedback
"""In these tables a row does not replace one that is dated later."""


class Change(NamedTuple):
    """How many rows of one table an import added, changed and removed."""

    new: int
    changed: int
    removed: int


@dataclass(frozen=True)
class Imported:
    version: int
    changes: dict[str, Change]
    unlisted: int
    """How many places are rated or visited, but not listed."""
    offers_unlisted: bool
    """Whether such places are offered."""
    towns: list[tuple[int, int]] = field(default_factory=list)
    """For each extract: how many places keep an operator's edit, and how many it hid as vanished."""

    @property
    def changed(self) -> bool:
        return any(map(any, self.changes.values()))


@dataclass(frozen=True)
class Towns:
    """Extracts to import before the tables. `whole` says that each has every place of its area."""

    extracts: Sequence[Extract] = ()
    whole: bool = False


def import_tables(
    store: Store, tables: Tables, replace: bool = False, progress: Progress = quietly, towns: Towns | None = None
) -> Imported:
    """Store the tables. With `replace`, also remove the stored rows that they do not have.

    The tables are as `waymoot.tables.reader` gives them: plain Python values, and None for what is unknown.
    """
    with store.writing() as connection:
        return _import_all(connection, towns or Towns(), tables, replace, progress)


def dry_run_import(
    home: Home, tables: Tables, replace: bool, progress: Progress, towns: Towns | None = None
) -> Imported:
    """Dry run: import, then roll back. If there is no store yet, a temporary one is used."""
    with (
        nullcontext(Store.open(home)) if Store(home).exists() else scratch_store() as store,
        store.writing() as connection,
    ):
        imported = _import_all(connection, towns or Towns(), tables, replace, progress)
        connection.rollback()
    return imported


def _import_all(connection: Connection, towns: Towns, tables: Tables, replace: bool, progress: Progress) -> Imported:
    if replace and len(towns.extracts) + ("places" in tables) > 1:
        raise WaymootError("--replace would have each file of places drop the others'; import them one after the other")
    steps, updates = [], []
    for extract in towns.extracts:
        town = extracts.update_from(connection, extract, towns.whole, afresh=replace)
        credits = pd.DataFrame([extract.credit.model_dump()], dtype=object)
        steps.append(import_within(connection, {"places": town.places, "credits": credits}, replace, progress))
        updates.append((town.edited, town.vanished))
        if extract.shapes:
            from waymoot.store.shapes import store_shapes  # Shapely is slow to import

            store_shapes(connection, extract.shapes, towns.whole or replace)
    if tables or not steps:
        steps.append(import_within(connection, tables, replace, progress))
    changes: dict[str, Change] = {}
    for name, change in (pair for step in steps for pair in step.changes.items()):
        changes[name] = Change(*map(add, change, changes.get(name, (0, 0, 0))))
    return Imported(steps[-1].version, changes, steps[-1].unlisted, steps[-1].offers_unlisted, updates)


def import_within(
    connection: Connection, tables: Tables, replace: bool = False, progress: Progress = quietly
) -> Imported:
    """Like `import_tables`, but in the caller's transaction, for rows that depend on what the caller read in it."""
    changes, dependent = {}, dependents.find(connection, tables)
    done, total = 0, sum(map(len, tables.values()))
    for name, table in schema.DATA.items():
        if name not in tables:
            continue
        rows = tastes.respelled(connection, tables[name], replace) if table is schema.tastes else tables[name]
        rows = _one_for_each_key(table, _with_stored_keys(connection, name, rows))
        rows = attributes.with_other_keys(connection, rows)
        rows = rows.assign(seq=versions.next_seq(connection, len(rows)))
        removed = _drop_others(connection, table, rows) if replace else 0
        before, written = _count(connection, table), 0
        names = list(map(str, rows))
        put = _upsert_changed(upsert(connection.dialect.name, table), table, names, replace)
        reorder = update(table).where(_has_key(table)).values(seq=bindparam("its_seq"))
        for start in range(0, len(rows), CHUNK):
            chunk = rows.iloc[start : start + CHUNK].to_numpy(dtype=object).tolist()
            written += run_for_each(connection, put, names, chunk)
            if replace and before and table is not schema.places:  # unchanged rows take the file's order too
                run_for_each(connection, reorder, [f"its_{name}" for name in names], chunk)
            progress((done + start + len(chunk)) / total)
        new = _count(connection, table) - before
        changes[name] = Change(new, written - new, removed)
        done += len(tables[name])
    for name, dropped in dependents.drop_orphans(connection, tables, dependent).items():
        new, altered, removed = changes.get(name, Change(0, 0, 0))
        changes[name] = Change(new, altered, removed + dropped)
    changed = replace or any(map(any, changes.values()))
    version = versions.touch_everything(connection) if changed else versions.current(connection)
    return Imported(version, changes, _count_unlisted(connection), offers_unlisted(connection))


def stored_zones(home: Home, places: Collection[str]) -> dict[str, tzinfo]:
    """The time zones of those of these places that have a stored position. Empty if there is no store."""
    with closing(Store(home)) as store:
        if not store.exists():
            return {}
        with store.reading() as connection:
            return _zones(connection, places)


def _zones(connection: Connection, places: Collection[str]) -> dict[str, tzinfo]:
    located = select(*schema.places.c["id", "lat", "lon"]).where(schema.places.c.lat.is_not(None))
    return {place: zone_at(lat, lon) for place, lat, lon in connection.execute(located) if place in places}


def _has_key(table: Table) -> ColumnElement[bool]:
    """The condition that a row's key equals the parameters `its_COLUMN`."""
    return and_(*(column == bindparam(f"its_{column.name}") for column in table.primary_key))


def _count(connection: Connection, table: Table) -> int:
    return connection.execute(select(func.count()).select_from(table)).scalar_one()


def _with_stored_keys(connection: Connection, name: str, rows: pd.DataFrame) -> pd.DataFrame:
    """Convert the rows' keys to their stored form: add `pair`, and turn times into UTC text."""
    if TABLES[name].symmetric:
        one, other = TABLES[name].key
        return rows.assign(pair=list(map(schema.pair, rows[one], rows[other])))
    if "time" not in rows:
        return rows
    times = list(zip(rows["place"].tolist(), rows["time"].tolist(), strict=True))
    timed = {place for place, time in times if time}
    zones = _zones(connection, timed)
    if name == "checkins" and timed - zones.keys():  # without a zone, the time of day is lost once the time is UTC
        given = zip(rows.get("daytime", [None] * len(rows)), times, strict=True)
        daytimes = [word or (None if place in zones else daytime_as_written(time)) for word, (place, time) in given]
        rows = rows.assign(daytime=pd.Series(daytimes, index=rows.index, dtype=object))
    stamps = [schema.stamp(time, zones.get(place, UTC)) if time else schema.NO_TIME for place, time in times]
    return rows.assign(time=pd.Series(stamps, index=rows.index, dtype=object))


def _one_for_each_key(table: Table, rows: pd.DataFrame) -> pd.DataFrame:
    """Keep one row for each key: the last.

    But the latest rating or feedback wins where all have a time, and check-ins without a time add up.
    """
    key = [column.name for column in table.primary_key]
    repeated = rows[rows.duplicated(key, keep=False)]
    if table in LATEST_WINS:
        timed = (repeated["time"] != schema.NO_TIME).groupby([repeated[name] for name in key]).transform("all")
        repeated = repeated.loc[repeated["time"].where(timed, schema.NO_TIME).sort_values(kind="stable").index]
    if table is schema.checkins:
        untimed = repeated[repeated["time"] == schema.NO_TIME].astype({"count": int})
        rows = rows.copy()
        rows.loc[untimed.index, "count"] = untimed.groupby(key)["count"].transform("sum").astype(object)
    return rows.drop(repeated.index[repeated.duplicated(key, keep="last")])


def _drop_others(connection: Connection, table: Table, rows: pd.DataFrame) -> int:
    """Delete the stored rows whose keys are not among these, and return how many.

    A file of places without `private_to` leaves private places alone, such as those made from photos.
    """
    key, stored = table.primary_key.columns.keys(), select(*table.primary_key)
    if table is schema.places and "private_to" not in rows:
        stored = stored.where(table.c.private_to.is_(None))
    if gone := set(map(tuple, connection.execute(stored))).difference(rows[key].itertuples(index=False, name=None)):
        run_for_each(connection, delete(table).where(_has_key(table)), [f"its_{name}" for name in key], gone)
        if (
            table is schema.places
        ):  # or they would count as removed by an operator, and a town could not bring them back
            run_for_each(connection, delete(schema.origins).filter_by(place=bindparam("id")), ["id"], gone)
    return len(gone)


def _upsert_changed(statement: Upsert, table: Table, given: Collection[Hashable], replace: bool) -> Upsert:
    """The statement that inserts a row, or updates the stored one if it differs.

    An unchanged row keeps its `seq`. A place changes only in the `given` columns. An older rating or feedback replaces
    a newer one only under `replace`.
    """
    statement = statement.inline()
    new = statement.excluded
    names = [c.name for c in table.c if not c.primary_key and c.name != "seq"]
    if table is schema.places:
        names = [name for name in names if name in given]
    if not names:
        return statement.on_conflict_do_nothing()
    replaces = or_(*(table.c[name].is_distinct_from(new[name]) for name in names))
    if table in LATEST_WINS and not replace:
        replaces = and_(replaces, or_(new.time == literal_column(f"'{schema.NO_TIME}'"), new.time >= table.c.time))
    values = {name: new[name] for name in (names if table is schema.places else [*names, "seq"])}
    return statement.on_conflict_do_update(index_elements=list(table.primary_key), set_=values, where=replaces)


def _count_unlisted(connection: Connection) -> int:
    unlisted = union(
        *(
            select(t.c.place).where(~exists().where(schema.places.c.id == t.c.place))
            for t in (schema.ratings, schema.checkins)
        )
    )
    return connection.execute(select(func.count()).select_from(unlisted.subquery())).scalar_one()
