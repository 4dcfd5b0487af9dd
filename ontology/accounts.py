"""Who may speak, and in what role."""

from collections.abc import Callable
from enum import StrEnum

from ontology.content import Strict

CORAG = "CorAg"
CONTEXTAG = "ContextAg"
RATAG = "RatAg"
CLUSTERAG = "ClusterAg"
OPERATOR = "operator"
WEB = "web"
GUIDE = "guide"
DELEGATES = tuple(f"delegate{number}" for number in range(1, 9))
"""The pool. It has one for each member of the largest group, and each serves many groups at once."""


class Role(StrEnum):
    OPERATOR = "operator"
    PERSON = "person"
    PROPOSER = "proposer"
    COORDINATOR = "coordinator"
    DELEGATE = "delegate"
    """It negotiates for a member of a group. One with a `user` is seated for that user alone."""
    GATEWAY = "gateway"
    """It speaks for operators and persons, under their roles."""


CLIENTS = frozenset({Role.OPERATOR, Role.PERSON})
PERSONS_BYTES = 2**20
BYTES_AS_ONE = 10_000
"""Against a person's rate, this many bytes count as one request."""
PERSONS_RATE, PERSONS_BURST = 20, 300
"""A person's largest message, and their requests a second and at once. Writes have as many again."""


class Account(Strict):
    name: str
    jid: str
    role: Role
    user: str | None = None
    expected: bool = False
    """A proposer that has been seen before, and so is missing whenever it is silent."""


Directory = Callable[[str], Account | None]
"""Finds the account behind a JID, bare or full."""


def jid_of(name: str, domain: str) -> str:
    return f"{name.lower()}@{domain}"


def pointer_to_guide(domain: str) -> str:
    """What the society's other agents say to a person who chats with them."""
    return f"I speak only FIPA-ACL, with programs. To chat, write to {jid_of(GUIDE, domain)}."
