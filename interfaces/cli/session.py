"""From a command's words to a conversation with the society."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, TypeVar

from ontology.content import Content, Problem, parse_item
from ontology.errors import WaymootError

if TYPE_CHECKING:
    from agents.client import Client

T = TypeVar("T")
C = TypeVar("C", bound=Content)


def given(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def checked(kind: type[C], fields: dict[str, Any]) -> C:
    item: C | Problem = parse_item(fields, kind)
    if isinstance(item, Problem):
        raise WaymootError(item.error)
    return item


def converse(talk: "Callable[[Client], Awaitable[T]]") -> T:
    """Connect a client agent for as long as it takes."""
    from agents.client import connect

    async def connected() -> T:
        async with connect() as client:
            return await talk(client)

    return asyncio.run(connected())
