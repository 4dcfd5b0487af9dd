"""Bringing a store up to this release's schema."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from waymoot.store.database import Store


def migrate(store: Store) -> None:
    """Apply the migrations that the store lacks, in one transaction. A store that is up to date is not locked."""
    if store.is_current():
        return
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    with store.writing() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "head")


@contextmanager
def scratch_store() -> Iterator[Store]:
    """An empty, migrated store in a temporary folder."""
    with TemporaryDirectory() as folder:
        store = Store(Path(folder, "store.db"))
        try:
            migrate(store)
            yield store
        finally:
            store.close()
