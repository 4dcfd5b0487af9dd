"""The results of tuning, as numbered generations of models, and the lease that lets one tuning run at a time."""

import io
import time
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, delete, exists, func, insert, select, update

from waymoot.store import pseudonyms, schema, versions
from waymoot.store.caching import ttl_cached, wait_for_caches
from waymoot.store.database import Store
from waymoot.store.schema import forgets, generations, lease, models

LEASE_S = 10
FEWEST_WRITES = 20
GROWTH = 0.1
SHARE = 0.1
"""Of all time, tunings for growth or for a `forget` take at most this share."""
FORGET_DELAY_S = 600
"""A `forget` makes a tuning due this much later, so that others can share it."""
_LAST_BEGUN = select(generations).order_by(generations.c.number.desc()).limit(1)


@dataclass(frozen=True)
class Generation:
    """One tuning: the store's version and number of rows when it began, and the proposers that took part."""

    number: int = 0
    version: int = 0
    rows: int = 0
    proposers: frozenset[str] = frozenset()
    began: float | None = None
    ended: float | None = None


@ttl_cached
def current(store: Store) -> Generation:
    """The generation in use; number 0 before the first tuning."""
    committed = select(generations).where(generations.c.proposers.is_not(None))
    with store.reading() as connection:
        row = connection.execute(committed.order_by(generations.c.number.desc()).limit(1)).first()
    if not row:
        return Generation()
    return Generation(row.number, row.version, row.rows, frozenset(row.proposers.split(";")), row.began, row.ended)


def is_due(store: Store, proposers: Collection[str]) -> bool:
    """Whether to tune.

    An import and a new proposer are tuned for at once. Growth by a tenth, a `forget` and the retry of a tuning that
    failed wait for the pause after the last tuning to end.
    """
    latest, now = current(store), time.time()
    with store.reading() as connection:
        version, reloaded = versions.current(connection), versions.last_reload(connection)
        tried = connection.execute(_LAST_BEGUN).first()
        first_forget = connection.scalar(select(forgets.c.time).order_by(forgets.c.version).limit(1))
    is_untuned = version > 0 and (reloaded > latest.version or not latest.proposers.issuperset(proposers))
    if tried and tried.rest_until and now < tried.rest_until:
        has_failed = tried.proposers is None
        return reloaded > tried.version if has_failed else is_untuned
    has_grown = version - latest.version >= max(FEWEST_WRITES, GROWTH * latest.rows)
    return is_untuned or has_grown or (first_forget is not None and now >= first_forget + FORGET_DELAY_S)


def is_unfinished(store: Store) -> bool:
    """Whether the last tuning that began has failed, or is still under way."""
    with store.reading() as connection:
        tried = connection.execute(_LAST_BEGUN).first()
    return tried is not None and tried.proposers is None


def under_way_since(store: Store) -> float | None:
    """When the tuning began that is under way, if one is."""
    with store.reading() as connection:
        tried, is_held = connection.execute(_LAST_BEGUN).first(), exists().where(lease.c.until > time.time())
        return tried.began if tried and tried.proposers is None and connection.scalar(select(is_held)) else None


def begin(store: Store) -> Generation:
    """Start a generation. Its number is never reused, so a model of an abandoned tuning cannot pass for a new one."""
    with store.writing() as connection:
        number = (connection.scalar(select(func.max(generations.c.number))) or 0) + 1
        rows = sum(connection.execute(select(func.count()).select_from(t)).scalar_one() for t in schema.DATA.values())
        version = versions.current(connection)
        connection.execute(insert(generations).values(number=number, version=version, rows=rows, began=time.time()))
    return Generation(number, version, rows)


def commit(store: Store, number: int, proposers: Collection[str]) -> None:
    """Put a generation to use. A proposer that saved no model for it keeps its last."""
    newer = models.alias()
    replaced = exists().where(newer.c.proposer == models.c.proposer, newer.c.generation == number)
    with store.writing() as connection:
        connection.execute(
            update(generations).filter_by(number=number).values(proposers=";".join(proposers), ended=time.time())
        )
        began = select(generations.c.version).filter_by(number=number).scalar_subquery()
        connection.execute(delete(forgets).where(forgets.c.version <= began))
        connection.execute(delete(generations).where(generations.c.number < number))
        connection.execute(delete(models).where(models.c.generation < number, replaced))
    wait_for_caches()


def rest_after(store: Store, number: int, seconds: float) -> None:
    """Note that this tuning has ended or failed after so many seconds, and start the pause that keeps to SHARE."""
    until = time.time() + seconds * (1 - SHARE) / SHARE
    with store.writing() as connection:
        connection.execute(update(generations).filter_by(number=number).values(rest_until=until))


def note_forget(connection: Connection, version: int) -> None:
    """Ask for a tuning that begins at this version or later."""
    connection.execute(insert(forgets).values(version=version, time=time.time()))


def strike(connection: Connection, proposer: str) -> None:
    """Drop a proposer's models, so that whoever takes its name is tuned afresh."""
    connection.execute(delete(models).filter_by(proposer=proposer))
    mark_untuned(connection, proposer)


def mark_untuned(connection: Connection, proposer: str) -> None:
    """Make a tuning due, as for a proposer that is new."""
    for row in connection.execute(select(generations).where(generations.c.proposers.is_not(None))).all():
        others = ";".join(name for name in row.proposers.split(";") if name != proposer)
        connection.execute(update(generations).filter_by(number=row.number).values(proposers=others))


def save_model(
    store: Store, proposer: str, generation: int, model: Mapping[str, NDArray[Any]], private: Iterable[str] = ()
) -> None:
    """Store a model, with pseudonyms for the places that are private now, and for those in `private`.

    `private` are those that were when the model was learned. Some may have been removed or forgotten since.
    """
    with store.reading() as connection:
        private = {*private, *connection.scalars(pseudonyms.PRIVATE_PLACES)}
    np.savez(file := io.BytesIO(), allow_pickle=False, **pseudonyms.hide(model, private))
    with store.writing() as connection:
        connection.execute(delete(models).filter_by(proposer=proposer, generation=generation))  # if a replica died
        connection.execute(insert(models).values(proposer=proposer, generation=generation, arrays=file.getvalue()))


def load_model(store: Store, proposer: str) -> dict[str, NDArray[Any]]:
    """The proposer's model in the generation in use."""
    in_use = select(func.max(generations.c.number)).where(generations.c.proposers.is_not(None)).scalar_subquery()
    saved = select(models.c.arrays).where(models.c.proposer == proposer, models.c.generation <= in_use)
    with store.reading() as connection:
        arrays = connection.scalar(saved.order_by(models.c.generation.desc()).limit(1))
        return pseudonyms.reveal(connection, dict(np.load(io.BytesIO(arrays)))) if arrays else {}


def take_lease(store: Store, holder: str) -> bool:
    """Take or renew the right to tune. False if another holds it. It expires after LEASE_S unless it is renewed."""
    with store.writing() as connection:
        connection.execute(delete(lease).where((lease.c.holder == holder) | (lease.c.until < time.time())))
        if connection.scalar(select(lease.c.holder)):
            return False
        connection.execute(insert(lease).values(holder=holder, until=time.time() + LEASE_S))
    return True


def release_lease(store: Store, holder: str) -> None:
    with store.writing() as connection:
        connection.execute(delete(lease).filter_by(holder=holder))
