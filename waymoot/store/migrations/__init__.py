"""Bringing a store up to this release's schema."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError

from ontology.errors import WaymootError
from waymoot.store.database import Store


def migrate(store: Store) -> None:
    """All in one transaction, so a failure leaves the store as it was."""
    config = Config()
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    with store.writing() as connection:
        config.attributes["connection"] = connection
        try:
            command.upgrade(config, "head")
        except CommandError:
            raise WaymootError(f"the store {store.file} comes from a newer release; upgrade Waymoot") from None
