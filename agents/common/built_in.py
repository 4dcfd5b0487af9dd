"""The agents that every society starts with."""

from importlib import import_module
from typing import Any

from ontology.accounts import CLUSTERAG, CONTEXTAG, CORAG, RATAG

BUILT_IN_AGENTS = (CORAG, CONTEXTAG, RATAG, "FrAg", "TrAg", CLUSTERAG)
"""The six that answer a lone request."""
GUIDEAG, POOL = "GuideAg", "Delegates"
PROCESSES = (*BUILT_IN_AGENTS, POOL, GUIDEAG)


def agent_class(name: str) -> Any:
    """Import an agent's class. It is not done earlier, so that a command that needs only the names loads no SPADE."""
    return getattr(import_module(f"agents.{name.lower()}"), name)
