"""Backing up and restoring.

A backup is an SQLite store with the tables of data, the accounts and their secrets. It has no models: tuning learns
them again.
"""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Column, Connection, MetaData, Table, Text, delete, func, insert, inspect, select, update

from ontology.errors import WaymootError
from waymoot.store import schema, versions
from waymoot.store.database import Store, upsert
from waymoot.store.migrations import migrate
from waymoot.store.sqlite import Damaged

CHUNK = 20_000
secrets = Table("secrets", MetaData(), Column("name", Text, primary_key=True), Column("text", Text, nullable=False))


def back_up(store: Store, file: Path, kept: Mapping[str, str]) -> None:
    """Write a snapshot of the store to the file, with the secrets in `kept`. The file appears whole or not at all."""
    with TemporaryDirectory(prefix=".waymoot-", dir=file.parent) as folder:
        copy = Store(draft := Path(folder, "backup"))
        migrate(copy)
        with store.reading() as source, copy.writing() as target:
            for table in (*schema.DATA.values(), schema.origins, schema.shapes, schema.former_ids, schema.accounts):
                _copy(table, source, target)
            secrets.create(target)
            for name, text in kept.items():
                target.execute(insert(secrets).values(name=name, text=text))
        copy.backend.scrub()  # closing would empty the write-ahead log too, but says nothing if the disk is full
        copy.close()
        draft.replace(file)


@contextmanager
def opened(file: Path) -> Iterator[Store]:
    """Open a temporary copy of a backup, checked for damage and migrated to this release."""
    with TemporaryDirectory() as folder:
        copy = Store(shutil.copyfile(file, Path(folder, file.name)))
        try:
            copy.backend.check()
            with copy.reading() as connection:
                if not inspect(connection).has_table(secrets.name):
                    raise Damaged(file)
            migrate(copy)
        except Damaged:
            raise WaymootError(f"{file} is damaged, or is no file that `waymoot backup` wrote") from None
        yield copy
        copy.close()


def secrets_of(backup: Store) -> dict[str, str]:
    with backup.reading() as connection:
        return {row.name: row.text for row in connection.execute(select(secrets))}


def restore_tables(backup: Store, store: Store, replace: bool) -> int:
    """Replace the store's tables of data with the backup's, in one transaction.

    Returns the store's new version. It is higher than the old one, so that agents reload.
    """
    with backup.reading() as source, store.writing() as target:
        if not replace and any(target.execute(select(table).limit(1)).first() for table in schema.DATA.values()):
            raise WaymootError("the store holds data, which this would drop; back that up, and add --replace")
        for table in schema.DATA.values():
            target.execute(delete(table))
            _copy(table, source, target)
            latest = source.scalar(select(func.max(table.c.seq))) or 0
            target.execute(update(schema.counter).where(schema.counter.c.seq <= latest).values(seq=latest + 1))
        for table in (schema.origins, schema.shapes):
            target.execute(delete(table))
            _copy(table, source, target)
        for row in source.execute(select(schema.former_ids)).mappings():  # the store's stay, as its log does
            target.execute(upsert(target.dialect.name, schema.former_ids).values(**row).on_conflict_do_nothing())
        target.execute(delete(schema.receipts))
        return versions.touch_everything(target)


def _copy(table: Table, source: Connection, target: Connection) -> None:
    for rows in source.execute(select(table)).mappings().partitions(CHUNK):
        target.execute(insert(table), list(map(dict, rows)))
