"""Tests wait on conditions, never on sleeps."""

import asyncio
import inspect
import time

import httpx

PATIENCE_S = 90
HTTP_OPTIONS = {"timeout": PATIENCE_S, "trust_env": False, "limits": httpx.Limits(keepalive_expiry=2)}
"""An idle connection is dropped sooner than the server closes it, or a call might meet the closing."""


def until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline, f"never came true: {inspect.getsource(condition).strip()}"
        time.sleep(0.05)
    return result


async def eventually(condition):
    async with asyncio.timeout(PATIENCE_S):
        while True:
            result = condition()
            if result := await result if inspect.isawaitable(result) else result:
                return result
            await asyncio.sleep(0.05)
