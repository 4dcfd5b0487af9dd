"""Keeping glibc from holding on to freed memory. Other C libraries lack these calls, and they do nothing there."""

import ctypes

M_ARENA_MAX = -8


def share_one_arena() -> None:
    """Let all threads allocate from one pool, so that each can use what another freed. Call it before any starts."""
    _call("mallopt", M_ARENA_MAX, 1)


def release() -> None:
    """Give back to the system what a load, a compaction or a batch has freed: a fifth of an agent's memory."""
    _call("malloc_trim", 0)


def _call(name: str, *arguments: int) -> None:
    if function := getattr(ctypes.CDLL(None), name, None):
        function(*arguments)
