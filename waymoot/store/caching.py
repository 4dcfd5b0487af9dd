"""Reads that every message needs, and that seldom change."""

from collections.abc import Callable, Hashable
from functools import wraps
from time import monotonic, sleep
from typing import Concatenate, ParamSpec, TypeVar

from waymoot.store.database import Store

P = ParamSpec("P")
T = TypeVar("T")
LASTS_S = 0.25


def ttl_cached(read: Callable[Concatenate[Store, P], T]) -> Callable[Concatenate[Store, P], T]:
    """What is found is used again for a moment. Whoever changes it waits that moment out, by `wait_for_caches`."""

    @wraps(read)
    def cached(store: Store, /, *arguments: P.args, **named: P.kwargs) -> T:
        moment = int(monotonic() / LASTS_S)
        if store.cache[0] != moment:
            store.cache = moment, {}
        seen: dict[Hashable, T] = store.cache[1]
        key = read, arguments, *named.items()
        if (found := seen.get(key)) is None:
            found = seen[key] = read(store, *arguments, **named)
        return found

    return cached


def wait_for_caches() -> None:
    """After this, no process goes by what it read before."""
    sleep(LASTS_S)
