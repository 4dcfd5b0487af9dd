"""What commands need in order to send a message: its content built from their options, and a connected client."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, TypeVar

from ontology.content import Content, Problem, parse_item
from ontology.errors import WaymootError

if TYPE_CHECKING:
    from agents.client import Client

T = TypeVar("T")
C = TypeVar("C", bound=Content)


def without_none(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def validated(kind: type[C], fields: dict[str, Any]) -> C:
    """Build a message's content from `fields`, or raise an error that names the wrong field."""
    item: C | Problem = parse_item(fields, kind)
    if isinstance(item, Problem):
        raise WaymootError(item.error)
    return item


def with_client(work: "Callable[[Client], Awaitable[T]]") -> T:
    """Connect a client agent, run `work` with it, and disconnect."""
    from agents.client import connect

    async def connected() -> T:
        async with connect() as client:
            return await work(client)

    return asyncio.run(connected())
