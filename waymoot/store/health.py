"""Checking that writes would succeed. Agents go on answering when they would not, so presence does not show it."""

from ontology.errors import WaymootError
from waymoot.store.database import Store
from waymoot.store.log import Log


def probe(store: Store, log: Log) -> WaymootError | None:
    """The error that keeps the store or the message log from being written, or None."""
    try:
        store.backend.probe()
        if log.file:  # or else it is in the store's database
            log.backend.probe()
    except WaymootError as error:
        return error
    return None
