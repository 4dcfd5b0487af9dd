"""The six agents that every society starts with."""

from importlib import import_module
from typing import Any

from ontology.accounts import CLUSTERAG, CONTEXTAG, CORAG, RATAG

FOUNDERS = (CORAG, CONTEXTAG, RATAG, "FrAg", "TrAg", CLUSTERAG)


def founder(name: str) -> Any:
    """The agent's class, imported only now, so that whoever needs just the names loads no SPADE."""
    return getattr(import_module(f"agents.{name.lower()}"), name)
