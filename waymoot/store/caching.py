"""A short-lived cache for the reads that every message needs, such as its sender's account."""

from collections.abc import Callable, Hashable
from functools import lru_cache, wraps
from time import monotonic, sleep
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
TTL_S = 0.25


def ttl_cached(read: Callable[P, T]) -> Callable[P, T]:
    """Cache the function's results for at most 250 ms. None is never cached, so a new row is found at once.

    Code that changes or removes what the function reads must then call `wait_for_caches`.
    """

    @wraps(read)
    def cached(*arguments: P.args, **named: P.kwargs) -> T:
        cache = _cache_for(period=int(monotonic() / TTL_S))
        key = read, arguments, *named.items()
        if (result := cache.get(key)) is None:
            result = cache[key] = read(*arguments, **named)
        return result

    return cached


def wait_for_caches() -> None:
    """Sleep until the cache of every process has expired."""
    sleep(TTL_S)


@lru_cache(maxsize=1)
def _cache_for(period: int) -> dict[Hashable, Any]:
    """Each period of TTL_S starts with an empty cache, and drops the one before."""
    return {}
